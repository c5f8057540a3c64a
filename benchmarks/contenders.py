"""Each tool, driven the best way that it offers. Peers attach to a browser that we start."""

import contextlib
import json
import os
import re
import subprocess

import psutil
from mcp import Client, StdioServerParameters
from playwright.async_api import async_playwright

from benchmarks.peers import AGENT_BROWSER, PLAYWRIGHT_MCP, playwright_mcp
from tabkernel_bridge.chromium.discovery import find_browser
from tabkernel_bridge.chromium.launch import Chromium, LaunchOptions
from tests.support.servers import environment, mcp_client, text_of, until


@contextlib.asynccontextmanager
async def _debuggable_browser():
    chromium = Chromium(LaunchOptions(headless=True, arguments=("--remote-debugging-port=0",)), [])
    address = chromium.folder / "profile/DevToolsActivePort"
    try:
        await until(lambda: address.exists() and address.read_text())
        yield int(address.read_text().split()[0])
    finally:
        chromium.end()


class _OverMcp:
    def __init__(self, client):
        self._client = client

    async def call(self, tool, **arguments):
        result = await self._client.call_tool(tool, arguments)
        assert not result.is_error, text_of(result)
        return text_of(result)


class Tabkernel(_OverMcp):
    name = "tabkernel"

    @classmethod
    @contextlib.asynccontextmanager
    async def start(cls, folder):
        before = set(psutil.Process().children())
        async with mcp_client(environment(folder)) as client:
            started = cls(client)
            (started.process,) = set(psutil.Process().children()) - before
            yield started

    async def cell(self, code):
        reply = await self.call("execute", code=code, timeout_ms=600_000)
        return re.sub(r"\n?\[/?PAGE_CONTENT.*\n?", "", reply)

    async def open(self, url):
        return await self.cell(f"smart.navigate({url!r})")

    async def click(self, css):
        await self.cell(f"smart.click({css!r})")

    async def fill(self, css, text):
        await self.cell(f"smart.fill({css!r}, {text!r})")

    async def evaluate(self, js):
        return await self.cell(f"smart.evaluate({js!r})")

    async def submit_form(self, url, fields):
        await self.cell(
            f"smart.navigate({url!r})\nfor css, text in {fields!r}.items(): smart.fill(css, text)\nsmart.click('#send')"
        )

    async def snapshot(self):
        await self.cell("(snapshot := smart.snapshot(full=True, timeout=120_000))")

    async def read_pages(self, count):
        loop = f"rows = []\nfor _ in range({count}):\n    rows += smart.read_all('li')\n    smart.click('#next')"
        return (await self.cell(f"{loop}\n' '.join(rows)")).split()


class PlaywrightLibrary:
    name = "Playwright library"

    def __init__(self, page):
        self._page = page
        self.open, self.click, self.fill = page.goto, page.click, page.fill

    @classmethod
    @contextlib.asynccontextmanager
    async def start(cls, folder):
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(executable_path=find_browser())
            yield cls(await browser.new_page())
            await browser.close()

    async def evaluate(self, js):
        return str(await self._page.evaluate(js))

    async def submit_form(self, url, fields):
        await self.open(url)
        for css, text in fields.items():
            await self._page.fill(css, text)
        await self.click("#send")

    async def snapshot(self):
        self.last_snapshot = await self._page.aria_snapshot(mode="ai")

    async def read_pages(self, count):
        rows = []
        for _ in range(count):
            rows += await self._page.locator("li").all_inner_texts()
            await self.click("#next")
        return rows


class _PeerOverMcp(_OverMcp):
    async def read_pages(self, count):
        rows = []
        for _ in range(count):
            rows += re.findall(
                r"row\d+", await self.evaluate("document.querySelector('ul').innerText")
            )
            await self.click("#next")
        return rows


class PlaywrightMcp(_PeerOverMcp):
    name = "@playwright/mcp"

    @classmethod
    @contextlib.asynccontextmanager
    async def start(cls, folder):
        async with playwright_mcp(folder) as client:
            yield cls(client)

    async def open(self, url):
        return await self.call("browser_navigate", url=url)

    async def click(self, css):
        await self.call("browser_click", target=css)

    async def evaluate(self, js):
        reply = await self.call("browser_evaluate", function=f"() => {js}")
        return str(json.loads(reply.splitlines()[1]))

    async def submit_form(self, url, fields):
        fills = "".join(f"await page.fill('{css}', '{text}');" for css, text in fields.items())
        code = f"async (page) => {{ await page.goto('{url}'); {fills} await page.click('#send') }}"
        await self.call("browser_run_code_unsafe", code=code)

    async def snapshot(self):
        await self.call("browser_snapshot")


class AgentBrowser(_PeerOverMcp):
    name = "agent-browser"

    @classmethod
    @contextlib.asynccontextmanager
    async def start(cls, folder):
        AGENT_BROWSER.chmod(0o755)
        async with _debuggable_browser() as port:
            env = os.environ | {
                "HOME": folder,
                "AGENT_BROWSER_NO_VERSION_CHECK": "1",
                "AGENT_BROWSER_CDP": str(port),
            }
            try:
                async with Client(
                    StdioServerParameters(command=str(AGENT_BROWSER), args=["mcp"], env=env),
                    mode="legacy",
                ) as client:
                    yield cls(client)
            finally:  # It leaves a daemon behind otherwise.
                subprocess.run([AGENT_BROWSER, "close"], env=env, capture_output=True)

    async def open(self, url):
        await self.call("agent_browser_open", url=url)

    async def click(self, css):
        await self.call("agent_browser_click", selector=css)

    async def fill(self, css, text):
        await self.call("agent_browser_fill", selector=css, text=text)

    async def evaluate(self, js):
        return (await self.call("agent_browser_eval", script=js)).strip().strip('"')

    async def submit_form(self, url, fields):
        await self.open(url)
        for css, text in fields.items():
            await self.fill(css, text)
        await self.click("#send")

    async def snapshot(self):
        await self.call("agent_browser_snapshot", interactive=False)


def installed():
    optional = {PlaywrightMcp: PLAYWRIGHT_MCP, AgentBrowser: AGENT_BROWSER}
    return [
        Tabkernel,
        PlaywrightLibrary,
        *(peer for peer, path in optional.items() if path.exists()),
    ]
