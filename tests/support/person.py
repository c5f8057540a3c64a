"""A person's own browser, which tabkernel did not start, and what they do in it."""

import asyncio
import contextlib
import json
import os
from pathlib import Path

from tabkernel_bridge.browser.attached.pairing import EXTENSION_FOLDER, Pairing, extension_origin
from tabkernel_bridge.browser.attached.ports import ActivePort
from tabkernel_bridge.browser.attached.relay import Extension
from tabkernel_bridge.chromium.connection import Connection
from tabkernel_bridge.chromium.discovery import find_browser
from tests.support.driver import own_browser
from tests.support.programs import free_port, running
from tests.support.servers import until

# Nothing but what keeps it off the network. It throttles and caches as a person's browser does.
FLAGS = """--no-first-run --no-default-browser-check --disable-background-networking --disable-sync
    --disable-component-update --disable-quic --disable-breakpad --disable-domain-reliability
    --password-store=basic --window-size=1280,860 --remote-debugging-port=0
    --disable-features=DisableLoadExtensionCommandLineSwitch,NetworkTimeServiceQuerying,OptimizationHints,AutofillServerCommunication"""


class Person:
    def __init__(self, profile, connection):
        self.profile = profile
        self.port = int((profile / "DevToolsActivePort").read_text().split()[0])
        self.connection = connection
        self.send = connection.root.send_raw
        self.pairing = Pairing(free_port(), "ab" * 16)
        self.popup = None

    async def open(self, url, **options):
        target = (await self.send("Target.createTarget", {"url": url, **options}))["targetId"]
        await self.until(
            target, "location.href != 'about:blank' && document.readyState == 'complete'"
        )
        return target

    async def tabs(self):
        found = (await self.send("Target.getTargets"))["targetInfos"]
        return {each["targetId"]: each for each in found if each["type"] == "page"}

    async def call(self, target, method, params=None):
        attached = await self.send("Target.attachToTarget", {"targetId": target, "flatten": True})
        try:
            return await self.connection.session(attached["sessionId"]).send_raw(method, params)
        finally:
            await self.send("Target.detachFromTarget", attached)

    async def evaluate(self, target, script):
        options = {"expression": script, "awaitPromise": True, "returnByValue": True}
        answer = await self.call(target, "Runtime.evaluate", options)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    async def until(self, target, script):
        async with asyncio.timeout(60):
            while not await self.evaluate(target, script):
                await asyncio.sleep(0.05)

    async def pair(self, code=None):
        if not self.popup:
            await self.worker()
            self.popup = await self.open(f"{extension_origin()}/popup.html", background=True)
        await self.evaluate(
            self.popup,
            f"code.value = {json.dumps(code or self.pairing.code)}; pair.requestSubmit()",
        )

    async def tick(self, title):
        box = f"[...document.querySelectorAll('label')].find(l => l.textContent.startsWith({json.dumps(title)}))?.firstChild"
        await self.until(self.popup, f"!!{box}")
        await self.evaluate(self.popup, f"box = {box}; box.click()")
        await self.until(self.popup, "!box.isConnected")

    async def worker(self):
        async with asyncio.timeout(60):
            while True:
                for each in (await self.send("Target.getTargets"))["targetInfos"]:
                    if each["url"] == f"{extension_origin()}/worker.js":
                        return each["targetId"]
                await asyncio.sleep(0.05)

    def connector(self, transport):
        return Extension(self.pairing) if transport == "extension" else ActivePort([self.profile])


@contextlib.asynccontextmanager
async def persons_browser(folder, display=None):
    profile = Path(folder, "profile")
    (profile / "Default").mkdir(parents=True)
    preferences = {"download": {"default_directory": str(Path(folder, "Downloads"))}}
    (profile / "Default/Preferences").write_text(json.dumps(preferences))
    flags = [*FLAGS.split(), f"--user-data-dir={profile}", f"--load-extension={EXTENSION_FOLDER}"]
    flags += ["--headless"] * (not display) + ["--no-sandbox"] * (os.geteuid() == 0)
    with running(
        [find_browser(), *flags, "about:blank"], env=os.environ | {"DISPLAY": display or ""}
    ):
        address = profile / "DevToolsActivePort"
        await until(lambda: address.exists() and len(address.read_text().split()) == 2)
        connection = Connection(await ActivePort([profile]).open(), lambda: None)
        try:
            yield Person(profile, connection)
        finally:
            connection.abort()


@contextlib.asynccontextmanager
async def attached(person, transport, workspace, site, policy=None):
    if transport == "extension" and not person.popup:
        await person.pair()
    async with own_browser(
        workspace, site, policy, connector=person.connector(transport)
    ) as driver:
        yield driver
