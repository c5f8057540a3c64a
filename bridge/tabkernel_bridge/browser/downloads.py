"""Downloads. The browser saves them in its own folder, and we bring each to the workspace."""

import asyncio
import shutil
import time
from dataclasses import dataclass, field
from pathlib import Path

from tabkernel_bridge.browser.frames import Navigation, if_possible
from tabkernel_bridge.browser.host import Host
from tabkernel_bridge.browser.remote_files import fetch_file
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.chromium.connection import CdpError, Params
from tabkernel_bridge.core.atomic import replacing
from tabkernel_bridge.core.errors import BrowserError, denied


@dataclass
class Download:
    tab: Tab | None
    data: Params
    began_at: float = field(default_factory=time.monotonic)


class Downloads:
    def __init__(self, browser: Host[Tab], folder: Path | None) -> None:
        """Without `folder`, the browser is a person's and saves where it always does."""
        self.by_id: dict[str, Download] = {}
        self._browser = browser
        self._folder = folder
        browser.root.on("Browser.downloadWillBegin", self._began)
        browser.root.on("Browser.downloadProgress", self._progressed)

    def follow(self, context: Params) -> None:
        behaviour = {"behavior": "allowAndName", "downloadPath": str(self._folder)}
        behaviour = behaviour if self._folder else {"behavior": "default"}
        self._browser.root.post(
            "Browser.setDownloadBehavior", behaviour | context | {"eventsEnabled": True}
        )

    async def cancel(self, download_id: str) -> None:
        tab = self.by_id[download_id].tab
        context = tab.context if tab else {}
        await self._browser.root.send_raw("Browser.cancelDownload", {"guid": download_id} | context)

    def take_pdf(self, tab: Tab, frame: Params) -> bool:
        """Close a pop-up that was sent to a PDF at a blob: address, and have its maker save that.

        A page's other ways to open one are caught in the page, before there is a tab.
        """
        is_pdf = frame["url"].startswith("blob:") and frame["mimeType"] == "application/pdf"
        if not is_pdf or not (opener := tab.opener) or opener.closed:
            return False
        opener.watch.expected_download = Navigation("a download", started=False)
        self._browser.left_the_web(tab)
        self._browser.connection.in_background(self._save_pdf(opener, tab, frame["url"]))
        return True

    async def _save_pdf(self, opener: Tab, popup: Tab, url: str) -> None:
        for document in [frame.document for frame in opener.main.walk() if frame.document]:
            if await if_possible(document.agent.savePdf(url), 1):
                self._browser.root.post("Target.closeTarget", {"targetId": popup.target_id})
                return
        opener.refused(denied(f"Only web pages may be opened, not {url[:60]}."))

    def _began(self, event: Params) -> None:
        tab = self._browser.tab_of_frame(event["frameId"])
        if tab:
            tab.frames.end_navigation(event["frameId"])
            tab.watch.expected_download = None
            tab = tab.opener if tab.opener and not tab.main.url.startswith("http") else tab
        elif not self._folder:
            return
        tab = tab or self._browser.active
        data = {
            "id": event["guid"],
            "url": event["url"][:300],
            "filename": event["suggestedFilename"],
            "state": "in_progress",
            "path": None,
            "bytes": 0,
        }
        # The event and the download share this dict, so an outcome shows the latest state.
        self.by_id[event["guid"]] = Download(tab, tab.emit("download", **data) if tab else data)

    def _progressed(self, event: Params) -> None:
        if not (download := self.by_id.get(event["guid"])):
            return
        download.data["bytes"] = int(event["receivedBytes"])
        if event["state"] == "completed":
            self._browser.connection.in_background(self._keep(download, event.get("filePath")))
        elif event["state"] == "canceled":
            download.data["state"] = "canceled"
            self._browser.pulse()

    async def _keep(self, download: Download, saved_at: str | None) -> None:
        browser, path = self._browser, None
        try:
            download.data["filename"] = download.data["filename"] or Path(str(saved_at)).name
            path = browser.files.reserve("downloads", download.data["filename"])
            source = self._folder / download.data["id"] if self._folder else Path(str(saved_at))
            if await browser.can_open(source):
                await asyncio.to_thread(_place, source, path, keep_source=not self._folder)
            else:
                await fetch_file(browser.connection, str(saved_at), path)
            download.data.update(state="completed", path=str(path))
        except (OSError, BrowserError, CdpError) as error:
            if path:
                path.unlink(missing_ok=True)
            download.data.update(state="failed", error=str(error))
        browser.pulse()


def _place(source: Path, target: Path, keep_source: bool) -> None:
    with source.open("rb") as original, replacing(target) as copy:
        shutil.copyfileobj(original, copy)
    if not keep_source:
        source.unlink()
