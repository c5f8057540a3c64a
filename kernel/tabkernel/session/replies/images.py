"""Screenshots on their way into a reply."""

import base64
import hashlib
import io
from collections import OrderedDict, deque

MOST_PER_REPLY = 5
_LONGEST_SIDE = 1568
# With the text, a reply stays under 1 MB.
_BASE64_PER_REPLY = 850_000
_REMEMBERED = 5000
_SIGNATURES = {"/9j/": "image/jpeg", "UklG": "image/webp"}


def _digest(data: str) -> bytes:
    return hashlib.sha256(data.encode(errors="replace")).digest()


class Screenshots:
    """Only pictures that the browser made are shown, so no cell's bytes reach an image decoder."""

    def __init__(self) -> None:
        self._known: OrderedDict[bytes, None] = OrderedDict()
        self._waiting: deque[str] = deque(maxlen=MOST_PER_REPLY)

    def begin_cell(self) -> None:
        self._waiting.clear()

    def taken(self, data: str, wants_showing: bool) -> None:
        self._known[_digest(data)] = None
        if len(self._known) > _REMEMBERED:
            self._known.popitem(last=False)
        if wants_showing and data not in self._waiting:
            self._waiting.append(data)

    def to_show(self, images: list[str]) -> list[str]:
        genuine = [data for data in images if _digest(data) in self._known]
        for data in genuine:
            if data in self._waiting:
                self._waiting.remove(data)
        return genuine

    def unshown(self) -> list[str]:
        return list(self._waiting)


def media_type(data: str) -> str:
    return _SIGNATURES.get(data[:4], "image/png")


def fitted(data: str, shares: int) -> tuple[str, float]:
    """The picture within one share of a reply's limits, and how much it was scaled."""
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = None  # The screenshot command has its own limit.
    budget = _BASE64_PER_REPLY // shares
    picture = Image.open(io.BytesIO(base64.b64decode(data)))
    scale = min(1, _LONGEST_SIDE / max(picture.size))
    if scale == 1 and len(data) <= budget:
        return data, 1
    colours = picture.convert("RGB")
    while True:
        size = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
        output = io.BytesIO()
        colours.resize(size, reducing_gap=2).save(output, "JPEG", quality=80)
        if len(encoded := base64.b64encode(output.getvalue()).decode()) <= budget:
            return encoded, scale
        scale *= 0.8
