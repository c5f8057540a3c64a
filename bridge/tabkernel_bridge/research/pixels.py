"""Where two pictures differ, apart from the smoothing of edges."""

import io
from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageStat

Box = tuple[int, int, int, int]

# An edge that moves by half a pixel changes the mean of 3 by 3 pixels by a sixth of its contrast.
_SHARE_OF_CONTRAST = 0.18
_NOISE = 3
_ONE_WAY = 0.9
_CELL = 16
_CARET_WIDTH = 2
_CARET_HEIGHT = 8


class Difference(NamedTuple):
    pixels: int
    ratio: float
    regions: list[Box]  # The largest first.
    sizes: tuple[tuple[int, int], tuple[int, int]]
    picture: bytes


def _spread(
    picture: Image.Image,
    pick: Callable[[Image.Image, Image.Image], Image.Image] = ImageChops.lighter,
) -> Image.Image:
    """Each pixel as the pick of its 3 by 3. Pillow's rank filters take ten times as long."""
    for dx, dy in (1, 0), (0, 1):
        shifted = (ImageChops.offset(picture, n * dx, n * dy) for n in (-1, 1))
        picture = reduce(pick, shifted, picture)
    return picture


def _any_channel(picture: Image.Image) -> Image.Image:
    return reduce(ImageChops.lighter, picture.split()).point(lambda value: 255 * bool(value))


def _changed(saved: Image.Image, now: Image.Image) -> Image.Image:
    unequal = _any_channel(ImageChops.difference(saved, now))
    if not unequal.getbbox():
        return unequal
    contrasts = (
        ImageChops.subtract(_spread(each), _spread(each, ImageChops.darker))
        for each in (saved, now)
    )
    allowed = ImageChops.lighter(*contrasts).point(lambda c: _NOISE + round(_SHARE_OF_CONTRAST * c))
    means = (each.filter(ImageFilter.BoxBlur(1)) for each in (saved, now))
    beyond = _any_channel(ImageChops.subtract(ImageChops.difference(*means), allowed))
    changed = ImageChops.darker(unequal, _spread(beyond))
    for box in _regions(unequal):
        if _is_tinted(saved.crop(box), now.crop(box), unequal.crop(box)):
            changed.paste(unequal.crop(box), box)
    return changed


def _is_tinted(saved: Image.Image, now: Image.Image, unequal: Image.Image) -> bool:
    """Other smoothing makes some pixels lighter and some darker. A new colour moves all one way."""
    lighter, darker = (
        ImageStat.Stat(ImageChops.subtract(*pair), unequal).mean
        for pair in ((now, saved), (saved, now))
    )
    return any(
        abs(a - b) > max(_NOISE, _ONE_WAY * (a + b)) for a, b in zip(lighter, darker, strict=True)
    )


def _regions(changed: Image.Image) -> list[Box]:
    coarse = changed.convert("F").reduce(_CELL)
    cells = {
        (x, y) for y in range(coarse.height) for x in range(coarse.width) if coarse.getpixel((x, y))
    }
    regions = []
    while cells:
        group = [cells.pop()]
        for x, y in group:
            near = cells & {(x + dx, y + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)}
            cells -= near
            group += near
        xs, ys = zip(*group, strict=True)
        left, top = min(xs) * _CELL, min(ys) * _CELL
        part = changed.crop((left, top, (max(xs) + 1) * _CELL, (max(ys) + 1) * _CELL))
        if box := part.getbbox():
            regions.append((left + box[0], top + box[1], left + box[2], top + box[3]))
    return sorted(regions, key=lambda box: ((box[0] - box[2]) * (box[3] - box[1]), box))


def _erase_caret(changed: Image.Image, field: Box) -> None:
    """It may be in either picture, or at another place in each."""
    for left, top, right, bottom in _regions(changed.crop(field)):
        if right - left <= _CARET_WIDTH and bottom - top >= _CARET_HEIGHT:
            changed.paste(0, (field[0] + left, field[1] + top, field[0] + right, field[1] + bottom))


def compare(saved_png: bytes, now_png: bytes, masks: list[Box], fields: list[Box]) -> Difference:
    """Both come from the browser. What only one of them covers counts as different."""
    saved, now = (Image.open(io.BytesIO(each)).convert("RGB") for each in (saved_png, now_png))
    size = max(saved.width, now.width), max(saved.height, now.height)
    shared = 0, 0, min(saved.width, now.width), min(saved.height, now.height)
    changed = Image.new("L", size, 255)
    changed.paste(_changed(saved.crop(shared), now.crop(shared)))

    def inside(box: Box) -> Box:
        left, top, right, bottom = (min(max(edge, 0), size[n % 2]) for n, edge in enumerate(box))
        return left, top, right, bottom

    for box in masks:
        changed.paste(0, inside(box))
    for box in map(inside, fields):
        if changed.crop(box).getbbox():
            _erase_caret(changed, box)
    pixels, regions, output = changed.histogram()[255], _regions(changed), io.BytesIO()
    if pixels:
        picture = Image.new("RGB", size, "white")
        picture.paste(now.convert("L").point(lambda value: 190 + value // 4))
        picture.paste("#d00000", mask=changed)
        for left, top, right, bottom in regions:
            ImageDraw.Draw(picture).rectangle(
                (left - 4, top - 4, right + 3, bottom + 3), None, "blue"
            )
        picture.save(output, "PNG")
    ratio = pixels / (size[0] * size[1])
    return Difference(pixels, ratio, regions, (saved.size, now.size), output.getvalue())
