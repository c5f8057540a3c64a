"""Service workers."""

import contextlib
from collections.abc import AsyncIterator

from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.registry import command, one_of
from tabkernel_bridge.page.asking import ask_page


@contextlib.asynccontextmanager
async def _service_workers(call: Call) -> AsyncIterator[dict[str, Params]]:
    """The versions of the page's origin by id, kept up to date while the block runs."""
    session, versions = call.tab.session, dict[str, Params]()
    scripts = await ask_page(call, lambda agent: agent.serviceWorkerScripts())

    def updated(event: Params) -> None:
        versions.update({v["versionId"]: v for v in event["versions"] if v["scriptURL"] in scripts})

    with session.listening("ServiceWorker.workerVersionUpdated", updated):
        try:
            await session.send_raw("ServiceWorker.enable")
            await call.browser.until_polled(
                lambda: {each["scriptURL"] for each in versions.values()} >= set(scripts)
            )
            yield versions
        finally:
            session.post("ServiceWorker.disable")


def _described(version: Params) -> Params:
    return {
        "registration_id": version["registrationId"],
        "script_url": version["scriptURL"],
        "status": version["status"],
        "running": version["runningStatus"] == "running",
    }


@command(
    "list_service_workers",
    effect="none",
    requires="service_workers",
    keywords="pwa registrations offline",
    example='bridge.send("list_service_workers")',
)
async def list_service_workers(call: Call) -> list[Params]:
    """List the origin's service workers: `registration_id`, `script_url`, `status`, `running`."""
    async with _service_workers(call) as versions:
        return [*map(_described, versions.values())]


@command(
    "stop_service_worker",
    shapes_run=True,
    requires="service_workers",
    keywords="pwa terminate kill",
    example='bridge.send("stop_service_worker")',
)
async def stop_service_worker(call: Call, registration_id: str | None = None) -> Params:
    """Stop one of the origin's service workers, or all. The next event starts it again."""
    async with _service_workers(call) as versions:
        if registration_id is not None:
            one_of(
                "registration", registration_id, [v["registrationId"] for v in versions.values()]
            )
        chosen = [k for k, v in versions.items() if registration_id in (None, v["registrationId"])]
        for version_id in chosen:
            await call.tab.session.send_raw("ServiceWorker.stopWorker", {"versionId": version_id})
        await call.browser.until_polled(
            lambda: all(versions[each]["runningStatus"] == "stopped" for each in chosen)
        )
        return {"stopped": [_described(versions[each]) for each in chosen]}


@command(
    "bypass_service_worker",
    recorded=True,
    keywords="pwa skip ignore network",
    example='bridge.send("bypass_service_worker", enabled=True)',
)
async def bypass_service_worker(call: Call, enabled: bool = True) -> Params:
    """Send the tab's requests straight to the network, past any service worker."""
    await call.tab.override("Network.setBypassServiceWorker", {"bypass": enabled})
    return {"enabled": enabled}
