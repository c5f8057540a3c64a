"""A person at the server's page, in the tests' own browser."""

import os
from pathlib import Path

from tests.support.axe import AXE

PATIENCE = 60_000
_PLACE = "async () => { const s = document.querySelector('#screen'); await s.decode(); const {x, y, width} = s.getBoundingClientRect(); return [x, y, width / s.naturalWidth] }"


class Person:
    def __init__(self, page, api):
        self.page, self.api = page, api

    async def open(self, link):
        await self.page.navigate(f"{self.api.origin}/health")
        await self.page.evaluate("(token) => void (sessionStorage.token = token)", self.api.token)
        await self.page.navigate(f"{self.api.origin}/#{link}")

    def sees(self, target):
        return self.page.wait_for(target, timeout=PATIENCE)

    def sees_no(self, target):
        return self.page.wait_for(target, state="hidden", timeout=PATIENCE)

    def clicks(self, target, **options):
        return self.page.click(target, timeout=PATIENCE, **options)

    async def clicks_in_tab(self, x, y):
        await self.sees("#screen")
        left, top, scale = await self.page.evaluate(_PLACE)
        await self.page.click((left + x * scale, top + y * scale), settle=False)

    async def takes_over(self):
        await self.clicks("role=button[name='Take over']")
        await self.sees("text=You have control")

    async def presses(self, *keys):
        for key in keys:
            await self.page.press(key, settle=False)

    async def finds_it_accessible(self, name):
        """On a laptop in the light and on a phone in the dark. TEST_PICTURES keeps what was seen."""
        page = self.page
        for width, height, scheme in (390, 844, "dark"), (1440, 900, "light"):
            await page.send("set_viewport", width=width, height=height)
            await page.send("emulate_media", color_scheme=scheme)
            if await page.evaluate("typeof axe") == "undefined":
                await page.send(
                    "cdp", method="Runtime.evaluate", params={"expression": AXE.read_text()}
                )
            faults = await page.evaluate(
                "async () => (await axe.run()).violations.map(v => [v.id, v.nodes.map(n => n.html)])",
                timeout=PATIENCE,
            )
            sideways = await page.evaluate(
                "[...document.querySelectorAll('html, main, dialog')].some(e => e.scrollWidth > e.clientWidth)"
            )
            if folder := os.getenv("TEST_PICTURES"):
                shot = await page.screenshot(path="shot.png")
                Path(shot["path"]).replace(f"{folder}/{name}-{width}.png")
            assert (faults, sideways) == ([], False), width
