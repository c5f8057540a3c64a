"""Screenshots on their way into a reply."""

import base64
import contextlib
import hashlib
import io
import re
import zlib
from collections import OrderedDict, deque

MOST_PER_REPLY = 5
_LONGEST_SIDE = 1568
# With the text, a reply stays under 1 MB.
_BASE64_PER_REPLY = 850_000
_MOST_PIXELS = 16_000_000
_REMEMBERED = 5000
_SIGNATURES = {"/9j/": "image/jpeg", "UklG": "image/webp"}


def _digest(data: str) -> bytes:
    return hashlib.sha256(data.encode(errors="replace")).digest()


def _from_pixels(data: str) -> str | None:
    """The PNG of a cell's figure."""
    if not (given := re.fullmatch(r"pixels ([1-9]\d{0,3}) ([1-9]\d{0,3}) (.*)", data)):
        return None
    from PIL import Image

    width, height, output = int(given[1]), int(given[2]), io.BytesIO()
    if width * height > _MOST_PIXELS:
        return None
    with contextlib.suppress(ValueError, zlib.error):
        pixels = zlib.decompressobj().decompress(base64.b64decode(given[3]), 4 * width * height)
        Image.frombytes("RGBA", (width, height), pixels).save(output, "PNG")
    return base64.b64encode(output.getvalue()).decode()


class Screenshots:
    """Only the browser's pictures and bare pixels are shown, so a cell feeds no image decoder."""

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
        return [*genuine, *filter(None, map(_from_pixels, images))]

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
