"""Makes the manual's pictures from a real run of the cells of `tabkernel demo`.

`python -m tools.record_demo` writes demo.gif, timeline.png and live.png to docs/images.
It needs the font DejaVu Sans Mono.
"""

import contextlib
import io
import os
import re
import secrets
import subprocess
import sys
import tempfile
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from tabkernel import Session
from tabkernel.cli.demo import _STEPS
from tabkernel.demo.shop import Shop

IMAGES = Path(__file__).parents[1] / "docs/images"
TABKERNEL = [sys.executable, "-m", "tabkernel"]
FONT = ImageFont.truetype("DejaVuSansMono.ttf", 14)
BOLD = ImageFont.truetype("DejaVuSansMono-Bold.ttf", 16)
CELL_WIDTH, PAGE_WIDTH, HEIGHT, CAPTION_HEIGHT = 640, 400, 470, 44
MARGIN, LINE_HEIGHT, COLUMNS = 14, 19, 72
VIEWPORT = {"width": 540, "height": 635}


def screenshot(session):
    return Image.open(io.BytesIO(bytes(session.smart.screenshot()))).convert("RGB")


def lines(text, colour):
    return [
        (part, colour)
        for line in text.splitlines()
        for part in textwrap.wrap(line, COLUMNS, subsequent_indent="    ")
    ]


def frame(caption, code, result, page):
    """The caption above, the cell and its reply on the left, and the page on the right."""
    image = Image.new("RGB", (CELL_WIDTH + PAGE_WIDTH, CAPTION_HEIGHT + HEIGHT), "#111827")
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, image.width, CAPTION_HEIGHT - 1), fill="#1d4ed8")
    draw.text((MARGIN, CAPTION_HEIGHT / 2), caption, "white", BOLD, anchor="lm")
    rows = lines(code, "white")
    if result:
        rows += [("", "white"), *lines(result.text, "#86efac" if result.ok else "#fca5a5")]
    room = (HEIGHT - MARGIN) // LINE_HEIGHT
    if len(rows) > room:
        rows[room - 1 :] = [("…", "white")]
    for number, (text, colour) in enumerate(rows):
        draw.text((MARGIN, CAPTION_HEIGHT + MARGIN + number * LINE_HEIGHT), text, colour, FONT)
    size = (PAGE_WIDTH - 2 * MARGIN, (PAGE_WIDTH - 2 * MARGIN) * page.height // page.width)
    draw.rectangle((CELL_WIDTH, CAPTION_HEIGHT, image.width, image.height), fill="white")
    image.paste(page.resize(size, Image.LANCZOS), (CELL_WIDTH + MARGIN, CAPTION_HEIGHT))
    return image


def record_demo(home, url):
    frames, durations = [], []
    with Session(home=home, headless=True, history=False) as session:
        session.smart.navigate(url)
        session.bridge.send("set_viewport", **VIEWPORT)
        page = screenshot(session)
        for number, (caption, cell, succeeds) in enumerate(_STEPS, 1):
            code, caption = textwrap.dedent(cell).strip().format(url=url), f"{number}. {caption}"
            frames.append(frame(caption, code, None, page))
            result = session.execute(code, check=False)
            assert result.ok == succeeds, result.text
            page = screenshot(session)
            frames.append(frame(caption, code, result, page))
            durations += [2000, 3000 if succeeds else 5000]
    first, *rest = (each.quantize(128, dither=Image.Dither.NONE) for each in frames)
    first.save(IMAGES / "demo.gif", save_all=True, append_images=rest, duration=durations, loop=0)


@contextlib.contextmanager
def web_ui(home):
    """Yields the URL that signs in to a `tabkernel serve` of its own."""
    token = secrets.token_hex(16)
    env = os.environ | {"TABKERNEL_HOME": str(home), "TABKERNEL_TOKEN": token}
    command = [*TABKERNEL, "serve", "--port", "0"]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f"{re.search(r'http://.+', server.stdout.readline())[0]}/#token={token}"
        finally:
            server.terminate()
            subprocess.run([*TABKERNEL, "session", "end", "shop"], env=env, capture_output=True)


def photograph_web_ui(home, url):
    log_in, fail, fix, _ = (textwrap.dedent(cell).strip().format(url=url) for _, cell, _ in _STEPS)
    with (
        web_ui(home / "agent") as address,
        Session("shop", home=home / "agent", headless=True) as agent,
        Session(home=home / "viewer", headless=True) as viewer,
        ThreadPoolExecutor() as pool,
    ):
        agent.execute(log_in)
        agent.execute(fail, check=False)
        viewer.smart.navigate(address)
        viewer.bridge.send("set_viewport", width=1280, height=800)
        viewer.smart.click("#running >> text=shop")
        viewer.smart.click("#to-timeline")
        viewer.smart.wait_for("#detail img")
        screenshot(viewer).save(IMAGES / "timeline.png", optimize=True)

        viewer.smart.click("#to-live")
        viewer.smart.click("text=Take over")
        waiting = pool.submit(agent.execute, fix)
        viewer.smart.wait_for("text=on line 1")
        screenshot(viewer).save(IMAGES / "live.png", optimize=True)
        viewer.smart.click("#control")
        waiting.result()


if __name__ == "__main__":
    for make in (record_demo, photograph_web_ui):
        with tempfile.TemporaryDirectory() as folder, Shop() as shop:
            make(Path(folder), shop.url)
