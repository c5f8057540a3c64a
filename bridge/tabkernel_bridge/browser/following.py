"""Subscribes to a tab's CDP events, and keeps its `Tab` up to date from them."""

import time
from functools import partial

from tabkernel_bridge.browser.downloads import Downloads
from tabkernel_bridge.browser.frames import WORLD, Navigation, exception_text
from tabkernel_bridge.browser.printing import print_copy
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.browser.tab_state import FileChooser
from tabkernel_bridge.chromium.connection import CdpError, CdpSession, Params
from tabkernel_bridge.core.errors import denied
from tabkernel_bridge.core.secrets import origin_of
from tabkernel_bridge.network.log import KEPT_BODIES, LARGEST_REQUEST_BODY
from tabkernel_bridge.policy.addresses import UNREACHABLE, is_page_address

BINDING = "reportToSession"
AUTO_ATTACH = {"autoAttach": True, "waitForDebuggerOnStart": True, "flatten": True}


class Follower:
    def __init__(self, tab: Tab, downloads: Downloads) -> None:
        self._tab = tab
        self._downloads = downloads
        self._sent = 0.0, 0.0  # When the page last sent anything, as of the last typed secret.

    def start(self) -> None:
        session = self._tab.session
        self._follow(session, is_running=not self._tab.browser.chromium)
        for event, handler in {
            "Page.frameNavigated": self._navigated,
            "Page.navigatedWithinDocument": self._moved_within,
            "Page.javascriptDialogOpening": self._dialog_opened,
            "Page.javascriptDialogClosed": self._dialog_closed,
            "Inspector.targetCrashed": self._crashed,
        }.items():
            session.on(event, handler)
        session.on("Page.loadEventFired", lambda _: self._tab.feed("load", dict))
        session.on("Page.domContentEventFired", lambda _: self._tab.feed("parsed", dict))

    def _follow(self, session: CdpSession, is_running: bool) -> None:
        tab = self._tab
        tab.sessions.append(session)
        session.on("Network.loadingFailed", self._name_refusal)  # Before those that read it.
        tab.frames.follow(session)
        tab.traffic.follow(session)
        tab.network.follow(session)
        tab.console.follow(session)
        session.on("Target.attachedToTarget", self._attached)
        session.on("Target.detachedFromTarget", self._detached)
        session.on("Runtime.exceptionThrown", self._exception)
        session.on("Runtime.bindingCalled", partial(self._agent_reported, session))
        session.on("Page.fileChooserOpened", partial(self._chooser_opened, session))
        session.on("WebMCP.toolsAdded", partial(self._tools_changed, True))
        session.on("WebMCP.toolsRemoved", partial(self._tools_changed, False))
        session.on("Page.windowOpen", self._expect_tab)
        session.on("Page.frameRequestedNavigation", self._requested_navigation)
        session.post("Page.enable")
        tab.interception.follow(session)
        if is_running:
            session.connection.in_background(self._catch_up(session))
        else:
            self._set_up(session)

    async def _catch_up(self, session: CdpSession) -> None:
        """No event tells of the frames that a running page has already."""
        self._tab.frames.seed(
            session, (await session.send_anyway("Page.getFrameTree"))["frameTree"]
        )
        self._set_up(session)

    def _set_up(self, session: CdpSession) -> None:
        """Sent as one burst, which a new page takes ahead of its first script."""
        tab = self._tab
        agent, tracker = tab.browser.scripts
        script = "Page.addScriptToEvaluateOnNewDocument"
        session.post("Runtime.enable")
        session.post("Runtime.setCustomObjectFormatterEnabled", {"enabled": True})
        session.post("Runtime.addBinding", {"name": BINDING, "executionContextName": WORLD})
        session.post(script, {"source": agent, "worldName": WORLD, "runImmediately": True})
        session.post(script, {"source": tracker, "runImmediately": True})
        session.post("WebMCP.enable")
        session.post("Network.enable", {"maxPostDataSize": LARGEST_REQUEST_BODY})
        session.post("Network.configureDurableMessages", KEPT_BODIES)
        for source in tab.init_scripts:
            session.post(script, {"source": source})
        tab.clock.follow(session)
        for method, (params, in_frames) in tab.overrides.items():
            if in_frames or session is tab.session:
                session.post(method, params)
        session.post("Page.setInterceptFileChooserDialog", {"enabled": not tab.browser.for_person})
        # Without this, a tab in the background ignores input and draws no frames.
        session.post("Emulation.setFocusEmulationEnabled", {"enabled": True})
        session.post("Target.setAutoAttach", AUTO_ATTACH)
        session.post("Runtime.runIfWaitingForDebugger")

    def _follow_worker(self, session: CdpSession) -> None:
        """Only a worker's own session hears of its requests."""
        self._tab.traffic.follow(session)
        session.on("Target.attachedToTarget", self._attached)
        session.on("Target.detachedFromTarget", self._detached)
        session.post("Network.enable", {"maxPostDataSize": LARGEST_REQUEST_BODY})
        session.post("Target.setAutoAttach", AUTO_ATTACH)

        def let_run(_: object = None) -> None:
            session.post("Runtime.runIfWaitingForDebugger")

        session.on("Inspector.targetReloadedAfterCrash", let_run)  # A service worker restarts.
        let_run()

    def _attached(self, event: Params) -> None:
        tab = self._tab
        target = event["targetInfo"]
        session = tab.session.connection.session(event["sessionId"])
        if target["type"] != "iframe":
            self._follow_worker(session)
            return
        tab.frames.add(target["targetId"], target.get("parentFrameId"), session).session = session
        self._follow(session, is_running=not event["waitingForDebugger"])
        if tab.dialog:
            session.refuse(tab.unusable)

    def _detached(self, event: Params) -> None:
        tab = self._tab
        session = tab.session.connection.sessions.pop(event["sessionId"], None)
        if session:
            tab.traffic.forget(session)
        if session in tab.sessions:
            tab.sessions.remove(session)
            tab.frames.forget_documents(session)
            session.refuse(lambda: CdpError("The frame's context is gone"))

    def _navigated(self, event: Params) -> None:
        tab = self._tab
        frame = event["frame"]
        tab.tools = {key: each for key, each in tab.tools.items() if key[0] != frame["id"]}
        if frame["url"].startswith("http"):
            tab.browser.visited[str(tab.context)].add(origin_of(frame["url"]))
        if frame["id"] != tab.main.id:
            return
        tab.prompts.file_chooser = tab.prompts.open_select = tab.chosen_frame = tab.worker = None
        tab.prompts.latest.clear()
        tab.clock.begin_page()
        tab.traffic.begin_page(frame["loaderId"])
        tab.aftermath.put_off = []
        tab.console.begin_page()
        tab.network.begin_page(frame["loaderId"])
        tab.revive()
        if not frame["url"].startswith("http"):
            tab.traffic.status = None if "unreachableUrl" not in frame else tab.traffic.status
        if is_page_address(tab.url):
            tab.emit("navigation", url=tab.url)
            return
        if self._downloads.take_pdf(tab, frame):
            return
        # No request was made that could have been stopped, as for blob: or a browser shortcut.
        (tab.opener or tab).refused(denied(f"Only web pages may be opened, not {tab.url[:60]}."))
        tab.browser.left_the_web(tab)

    def _tools_changed(self, are_added: bool, event: Params) -> None:
        for tool in event["tools"]:
            self._tab.tools.pop(key := (tool["frameId"], tool["name"]), None)
            if are_added:
                self._tab.tools[key] = tool
        self._tab.browser.pulse()

    def _moved_within(self, event: Params) -> None:
        tab = self._tab
        if event["frameId"] == tab.main.id:
            tab.emit("navigation", url=tab.url)

    def _requested_navigation(self, event: Params) -> None:
        if event["disposition"] in ("newTab", "newWindow"):
            self._expect_tab(event)

    def _expect_tab(self, event: Params) -> None:
        tab = self._tab
        if is_page_address(event["url"]):
            tab.watch.expected_tabs = [
                *tab.watch.expected_tabs[-9:],
                Navigation(event["url"], started=False),
            ]
            tab.changed()

    def _dialog_opened(self, event: Params) -> None:
        tab = self._tab
        dialog = {"type": event["type"], "message": event["message"][:2000]}
        if event["type"] == "prompt":
            dialog["default"] = event.get("defaultPrompt", "")
        if answer := tab.prompts.dialog_answer:
            tab.answer_at_once(dialog, answer)
        elif tab.browser.feed.takes_dialogs() and not tab.quiet:
            tab.prompts.handed_dialog = dialog
            tab.feed("dialog", lambda: dialog, is_question=True)
        else:
            tab.block_on(dialog)

    def _dialog_closed(self, event: Params) -> None:
        tab = self._tab
        if tab.dialog and tab.dialog["type"] == "beforeunload":
            leaving = tab.main.navigation or Navigation("the next page", started=False)
            tab.main.navigation = (
                Navigation(leaving.url, leaving.started) if event["result"] else None
            )
        tab.dialog = None
        tab.refuse_calls(False)

    def _crashed(self, _: Params) -> None:
        tab = self._tab
        tab.crashed = True
        tab.dialog = tab.main.navigation = None
        tab.traffic.forget()
        tab.frames.forget_documents(tab.session)
        tab.refuse_calls(True)

    def _exception(self, event: Params) -> None:
        details = event["exceptionDetails"]
        place = (
            f"{details['url'][:200]}:{details['lineNumber'] + 1}" if details.get("url") else None
        )
        self._tab.emit("page_error", message=exception_text(details), source=place)

    def _agent_reported(self, session: CdpSession, event: Params) -> None:
        tab = self._tab
        topic, _, said = event["payload"].partition(" ")
        if topic == "request":
            tab.traffic.note_caused(said)
            return
        if topic == "message":
            tab.traffic.messages.note_caused(said)
            return
        if topic == "submit":
            caption, _, button = said.rpartition("\n")
            tab.writes.note_button(button[:200], caption[:80])
            return
        if topic == "toast":
            tab.aftermath.toasts.append(said)
            return
        if topic == "print":
            print_copy(tab, said)
            return
        if event["payload"].startswith("typed"):
            replaces, text = event["payload"][5] == "+", event["payload"][6:]
            # The page may have sent the earlier value by itself.
            log = tab.network
            sent, self._sent = self._sent, (log.request_sent_at, log.message_sent_at)
            tab.browser.on_secret_typed(text, replaces and sent == self._sent)
            return
        if tab.on_person and event["payload"].startswith("{"):
            main = tab.main.document
            tab.on_person(
                event["payload"],
                bool(
                    main
                    and (main.session, main.context_id) == (session, event["executionContextId"])
                ),
            )
            return
        if event["payload"] == "stirred":
            self._stirred(session, event["executionContextId"])
            return
        if event["payload"] == "clipboard":
            tab.browser.copied_at = time.monotonic()
            tab.emit("clipboard_changed", read_with="get_clipboard")
            return
        if event["payload"] == "download":
            tab.watch.expected_download = Navigation("a download", started=False)
            tab.changed()
            return
        for frame in tab.main.walk():
            document = frame.document
            if document and (document.session, document.context_id) == (
                session,
                event["executionContextId"],
            ):
                tab.emit("permission", permission=event["payload"], origin=frame.origin)

    def _stirred(self, session: CdpSession, context_id: int) -> None:
        tab = self._tab
        for each in filter(None, (frame.document for frame in tab.main.walk())):
            if each.is_dozing and (each.session, each.context_id) == (session, context_id):
                each.is_dozing = False
                if tab.watch.is_on:
                    tab.changed()
                else:
                    each.post("end")

    def _chooser_opened(self, session: CdpSession, event: Params) -> None:
        multiple = event["mode"] == "selectMultiple"
        if "backendNodeId" in event:
            self._tab.prompts.file_chooser = FileChooser(
                session, event["backendNodeId"], multiple, event["frameId"]
            )
        self._tab.emit("file_chooser", multiple=multiple)

    def _name_refusal(self, event: Params) -> None:
        """Chromium reports a request that the policy blocked as a proxy fault or an abort."""
        if exchange := self._tab.network.in_flight.get(event["requestId"]):
            if refusal := self._tab.browser.rules.refusal_of(exchange.url):
                event["errorText"] = f"{refusal.code}: {refusal.message}"
                event["canceled"] = exchange.type == "Document"  # The gate reports those.
            elif "_SOCKS_" in event["errorText"]:
                event["errorText"] = UNREACHABLE
