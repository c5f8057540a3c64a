"""Calls the dispatcher the way a cell would."""

import contextlib

import pytest

from tabkernel_bridge.calls.call import Remarks
from tabkernel_bridge.calls.shared import Shared
from tabkernel_bridge.chromium.launch import LaunchOptions
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.dispatcher import Dispatcher
from tabkernel_bridge.policy.rules import Policy


class Driver:
    def __init__(self, dispatcher, site):
        self.dispatcher = dispatcher
        self.site = site
        self.module = None  # That of the test which had it last.
        self.remarks = Remarks()
        self.shared = dispatcher.shared
        self.workspace = self.shared.files.workspace

    def __getattr__(self, name):
        return lambda *args, **kwargs: self.dispatcher.run(
            "smart", name, [*args], kwargs, self.remarks
        )

    def send(self, type, **params):
        return self.dispatcher.run("bridge", type, [], params, self.remarks)

    async def waits_of(self, action):
        """What the action waited for, once it has settled."""
        self.remarks.waited.clear()
        outcome = await action
        assert outcome["settled"], outcome["warnings"]
        return {*self.remarks.waited}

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
