"""Calls the dispatcher the way a cell would."""

import asyncio
import contextlib
import inspect
import re
from unittest import mock

import pytest

from tabkernel_bridge.calls.call import Remarks
from tabkernel_bridge.calls.shared import Shared
from tabkernel_bridge.chromium.launch import LaunchOptions
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.dispatcher import Dispatcher
from tabkernel_bridge.policy.rules import Policy

_RUNS_COMMANDS = re.compile(r"tabkernel_bridge\.(dispatcher|calls|commands|fields|macros|page)")


class Driver:
    def __init__(self, dispatcher, site):
        self.dispatcher = dispatcher
        self.site = site
        self.module = None  # That of the test which had it last.
        self.remarks = Remarks()
        self.outcome = None  # That of the last `waits_of`.
        self.shared = dispatcher.shared
        self.workspace = self.shared.files.workspace

    def __getattr__(self, name):
        return lambda *args, **kwargs: self.dispatcher.run(
            "smart", name, [*args], kwargs, self.remarks
        )

    def send(self, type, **params):
        return self.dispatcher.run("bridge", type, [], params, self.remarks)

    async def waits_of(self, action):
        """What the action waited for, once it has settled. A fixed pause is named by its length."""
        real_sleep, pauses = asyncio.sleep, set()

        def sleep(seconds):
            caller = inspect.currentframe().f_back.f_globals["__name__"]
            if seconds >= 0.1 and _RUNS_COMMANDS.match(caller):
                pauses.add(f"a pause of {seconds} s")
            return real_sleep(seconds)

        self.remarks.waited.clear()
        with mock.patch.object(asyncio, "sleep", sleep):
            outcome = await action
        assert outcome["settled"], outcome["warnings"]
        self.outcome = outcome
        return {*self.remarks.waited, *pauses}

    def needs(self, *capabilities):
        if lacking := self.shared.browsers.browser.lacks & {*capabilities}:
            pytest.skip(f"This transport lacks {min(lacking)}.")

    def framework(self, name, target=None):
        framework, method = name.split(".")
        return self.send("query_framework", framework=framework, method=method, target=target)

    async def show(self, html, **options):
        return await self.navigate(self.site.add(html, **options))


@contextlib.asynccontextmanager
async def own_browser(workspace, site, policy=None, own_ports=(), **launch):
    launch = LaunchOptions(**({"headless": True} | launch))
    shared = Shared(launch, workspace, Policy(**(policy or {})), frozenset(own_ports))
    try:
        yield Driver(Dispatcher(shared), site)
    finally:
        await shared.browsers.close()


async def failure(call, code):
    with pytest.raises(BrowserError) as caught:
        await call
    assert caught.value.code == code, caught.value.message
    assert caught.value.suggestion
    return caught.value


def events(outcome, kind):
    return [event["data"] for event in outcome["events"] if event["type"] == kind]
