# Made by `make docs`.
from collections.abc import Mapping, Sequence
from datetime import date, time
from os import PathLike
from typing import Any, Literal, TypeAlias

from tabkernel.api.values import Image, Secret

Command: TypeAlias = Literal[
    "add_finding",
    "add_init_script",
    "add_virtual_authenticator",
    "answer_dialog",
    "answer_route",
    "attach_to_target",
    "audit_accessibility",
    "audit_mobile_readiness",
    "browser_back",
    "browser_check",
    "browser_clear_text",
    "browser_click",
    "browser_close_tab",
    "browser_double_click",
    "browser_drag",
    "browser_evaluate",
    "browser_file_upload",
    "browser_fill",
    "browser_fill_form",
    "browser_focus",
    "browser_forward",
    "browser_hover",
    "browser_intercept",
    "browser_mouse",
    "browser_navigate",
    "browser_press_key",
    "browser_reload",
    "browser_scroll",
    "browser_select_option",
    "browser_slider",
    "browser_snapshot",
    "browser_stop",
    "browser_tap",
    "browser_type",
    "browser_wait",
    "bypass_service_worker",
    "call_page_tool",
    "cancel_download",
    "capture_page",
    "cdp",
    "checkpoint",
    "clear_database",
    "clear_findings",
    "clear_storage",
    "close_tab",
    "compare_pages",
    "compare_screenshot",
    "compile_recording",
    "connect_tab",
    "create_browser_context",
    "create_tab",
    "date_pick",
    "delete_cookies",
    "describe_tab",
    "detect_fonts",
    "detect_framework",
    "detect_tables",
    "diagnose",
    "diff_snapshot",
    "disconnect_tab",
    "emulate_device",
    "emulate_media",
    "emulate_network",
    "evaluate_on",
    "expect_page",
    "export_har",
    "export_storage_state",
    "extract",
    "extract_data",
    "extract_page",
    "extract_table",
    "file_upload",
    "find_in_snapshot",
    "force_gc",
    "force_pseudo_state",
    "form_fill",
    "get_accessibility_tree",
    "get_active_tab",
    "get_all_text",
    "get_capabilities",
    "get_clipboard",
    "get_computed_style",
    "get_connection_status",
    "get_console_logs",
    "get_cookies",
    "get_databases",
    "get_dialog",
    "get_dom_counters",
    "get_dom_snapshot",
    "get_download",
    "get_exchange",
    "get_execution",
    "get_frame_tree",
    "get_html",
    "get_markdown",
    "get_network_request",
    "get_network_requests",
    "get_overview",
    "get_page_meta",
    "get_performance_metrics",
    "get_property",
    "get_recording_status",
    "get_response_body",
    "get_security_state",
    "get_storage",
    "get_tab",
    "get_targets",
    "get_text",
    "get_websocket_connections",
    "get_websocket_messages",
    "handle_dialog",
    "handle_file_chooser",
    "handle_select",
    "highlight_element",
    "hover_reveal",
    "iframe_action",
    "ignore_certificate_errors",
    "import_storage_state",
    "list_downloads",
    "list_findings",
    "list_page_tools",
    "list_prompts",
    "list_service_workers",
    "list_steps",
    "list_tabs",
    "list_writes",
    "listen",
    "load_skill",
    "login",
    "modal_dismiss",
    "new_tab",
    "next_events",
    "next_page",
    "paginate",
    "ping",
    "print_to_pdf",
    "query_framework",
    "query_object_store",
    "reconnect_tab",
    "remove_attribute",
    "remove_node",
    "repair_skill",
    "replay_request",
    "respond_to_permission",
    "scroll_capture",
    "scroll_to",
    "search_select",
    "select_text",
    "serve_demo",
    "set_attribute",
    "set_cache_disabled",
    "set_clipboard",
    "set_content",
    "set_cookie",
    "set_execution",
    "set_extra_headers",
    "set_geolocation",
    "set_http_credentials",
    "set_locale",
    "set_outer_html",
    "set_storage",
    "set_timezone",
    "set_user_agent",
    "set_viewport",
    "show_layout_shifts",
    "show_paint_rects",
    "start_css_coverage",
    "start_js_coverage",
    "start_network_capture",
    "start_recording",
    "start_trace",
    "start_video",
    "stop_css_coverage",
    "stop_js_coverage",
    "stop_network_capture",
    "stop_recording",
    "stop_service_worker",
    "stop_trace",
    "stop_video",
    "switch_tab",
    "switch_to_frame",
    "switch_to_main_frame",
    "tab_switch",
    "take_heap_snapshot",
    "take_screenshot",
    "wait_for_idle",
    "wait_for_network_idle",
    "wait_for_response",
    "wait_for_selector",
    "wait_toast",
    "watch_property",
]

class Bridge:
    def send(
        self, command: Command | Mapping[str, Any], timeout: float | None = ..., **params: Any
    ) -> Any:
        """Run a command, given by its type or as a dict with a `type`."""
    def send_all(
        self, commands: Sequence[Mapping[str, Any]], timeout: float | None = ...
    ) -> list[Any]:
        """Run commands in turn."""

class _React:
    def get_version(self) -> Any: ...
    def get_root_count(self) -> Any: ...
    def has_profiler(self) -> Any: ...
    def get_tree(self) -> Any: ...
    def get_state(self, target: str = ...) -> Any: ...

class _Vue:
    def get_version(self) -> Any: ...
    def get_app_count(self) -> Any: ...
    def get_config(self) -> Any: ...
    def get_state(self, target: str = ...) -> Any: ...

class _Angular:
    def get_version(self) -> Any: ...
    def get_root_count(self) -> Any: ...
    def get_state(self, target: str = ...) -> Any: ...

class _Svelte:
    def get_version(self) -> Any: ...
    def get_meta(self) -> Any: ...

class _Redux:
    def get_store_state(self) -> Any: ...

class _Alpine:
    def get_version(self) -> Any: ...
    def get_store_keys(self) -> Any: ...
    def get_component_count(self) -> Any: ...

class _Nextjs:
    def get_data(self) -> Any: ...
    def get_router(self) -> Any: ...
    def get_ssr_mode(self) -> Any: ...
    def get_route_manifest(self) -> Any: ...

class _Nuxt:
    def get_data(self) -> Any: ...
    def get_config(self) -> Any: ...
    def is_ssr(self) -> Any: ...

class _Remix:
    def get_context(self) -> Any: ...
    def get_route_data(self) -> Any: ...

class _Gatsby:
    def get_data(self) -> Any: ...
    def get_page_data(self) -> Any: ...

class _Shopify:
    def get_shop(self) -> Any: ...
    def get_cart(self) -> Any: ...

class _Wordpress:
    def is_wp(self) -> Any: ...
    def get_rest_url(self) -> Any: ...
    def get_plugins(self) -> Any: ...

class _Woocommerce:
    def get_params(self) -> Any: ...

class _Laravel:
    def get_csrf(self) -> Any: ...

class _Django:
    def get_csrf(self) -> Any: ...

class _Drupal:
    def get_settings(self) -> Any: ...

class _Jquery:
    def get_version(self) -> Any: ...

class Smart:
    tab_id: str | None
    react: _React
    vue: _Vue
    angular: _Angular
    svelte: _Svelte
    redux: _Redux
    alpine: _Alpine
    nextjs: _Nextjs
    nuxt: _Nuxt
    remix: _Remix
    gatsby: _Gatsby
    shopify: _Shopify
    wordpress: _Wordpress
    woocommerce: _Woocommerce
    laravel: _Laravel
    django: _Django
    drupal: _Drupal
    jquery: _Jquery
    def back(self, *, timeout: float = 30000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Go back one page in the tab's history."
    def check(self, target: str | Sequence[float], checked: bool = True, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Set a checkbox, radio button or switch. It is clicked only if it needs to change."
    def checkpoint(self, url: str | None = None, selector: str | None = None, cookie: str | None = None, message: str = '', cancel: bool = False, *, timeout: float = 45000) -> dict[str, Any]:
        "Show the browser to the user, for a login or a CAPTCHA, and wait for them."
    def clear_findings(self, *, timeout: float = 5000) -> dict[str, Any]:
        "Forget the session's findings, and say how many were `cleared`."
    def click(self, target: str | Sequence[float], button: Literal["left", "right", "middle"] = 'left', click_count: int = 1, modifiers: Sequence[str] | None = None, position: Sequence[float] | None = None, force: bool = False, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Click an element or a point, and wait for what the click causes."
    def compare_pages(self, url_a: str, url_b: str, *, timeout: float = 30000, tab_id: str | None = None) -> dict[str, Any]:
        "Load two pages in turn, beside the active tab and without the cache."
    def compare_screenshot(self, path: str | PathLike[str], target: str | Sequence[float] | None = None, mask: str | Sequence[str] = (), full_page: bool = False, *, timeout: float = 30000, tab_id: str | None = None) -> dict[str, Any]:
        "Compare the viewport, the full page or one element with a picture in the workspace."
    def compile_recording(self, recording: Mapping[str, Any] | None, name: str, description: str | None = None, first: int | None = None, last: int | None = None, parameters: Mapping[str, Any] | None = None, done: Mapping[str, Any] | None = None, login: str | None = None, *, timeout: float = 5000) -> dict[str, Any]:
        "Write skills/NAME in the workspace, for `smart.run_skill` to replay without a model."
    def date_pick(self, target: str | Sequence[float], date: str | float | date | time, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Set a native date field or a calendar widget to YYYY-MM-DD. `value` is what it then shows."
    def detect_framework(self, wanted: str | None = None, *, timeout: float = 5000, tab_id: str | None = None) -> dict[str, Any]:
        "List the page's `frameworks`. Each is then a namespace, as in `smart.react.get_version()`."
    def detect_tables(self, *, timeout: float = 30000, tab_id: str | None = None) -> list[dict[str, Any]]:
        "List tables, ARIA grids and repeated cards: `selector`, `row_count`, `columns`, `sample`."
    def diagnose(self, *, timeout: float = 10000, tab_id: str | None = None) -> str:
        "Say why the last action or load did not work, in a dozen lines at most."
    def drag(self, source: str | Sequence[float], target: str | Sequence[float], steps: int = 10, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Drag from one element or point to another. HTML5 and pointer dragging both work."
    def evaluate(self, js: str, *args: Any, timeout: float = 10000, tab_id: str | None = None) -> Any:
        "Run JavaScript in the page and return its value as plain data. Promises are awaited."
    def evaluate_on(self, target: str | None, js: str, arg: Any = None, every: bool = False, frame_id: str | None = None, handles: Sequence[str] | None = None, wanted: Literal["value", "handle", "truthy"] = 'value', *, timeout: float = 10000, tab_id: str | None = None) -> Any:
        "Call a JavaScript function with an element, or with a list of `every` match, and `arg`."
    def expect(self, url: str | None = None, text: str | None = None, shows: str | None = None, *, timeout: float = 5000, tab_id: str | None = None) -> dict[str, Any]:
        "Wait until the URL's path is `url` and the page shows `text`, or raise `timeout`."
    def extract(self, selector: str | None = None, fields: Sequence[str] | None = None, auto: bool = False, max_items: int = 100, max_field_length: int = 500, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Read each match of `selector` as one of `items`, or with `auto` the page's repeated group."
    def extract_data(self, schema: Mapping[str, Any] | None = None, *, timeout: float = 30000, tab_id: str | None = None) -> dict[str, Any]:
        "Return the fields that `schema` maps to selectors, or else `tables` and `structured_data`."
    def extract_page(self, *, timeout: float = 15000, tab_id: str | None = None) -> dict[str, Any]:
        "Return `capture`, `performance`, `security`, `fonts`, `meta`, `accessibility` and `mobile_readiness` at once. A part that fails is None, and `gaps` says why."
    def extract_table(self, selector: str = 'table', path: str | PathLike[str] | None = None, max_rows: int = 1000000, *, timeout: float = 5000, tab_id: str | None = None) -> dict[str, Any]:
        "Return the `columns` and `rows` of a table, grid or card list, each row a dict of text."
    def file_upload(self, target: str | Sequence[float], path: str | Sequence[str] | PathLike[str], wait_for: str | None = None, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Upload from the workspace to a file input, button or drop zone; then await `wait_for`."
    def fill(self, target: str | Sequence[float], value: Secret | str | float | date | time, submit: bool = False, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Replace the value of a field, an editor or a grid's cell. Dates are ISO text."
    def find(self, query: str | Sequence[str], *, timeout: float = 15000, tab_id: str | None = None) -> str:
        "Return the full snapshot's lines that hold the phrase, or one of several."
    def finding(self, claim: str, evidence: str | Sequence[Any] | Mapping[str, Any], source_url: str, confidence: Literal["high", "medium", "low"], method: str, dimension: str | None = None, *, timeout: float = 5000) -> dict[str, Any]:
        "Keep a finding. Its confidence is lowered if `gaps` named that page and dimension."
    def findings(self, *, timeout: float = 5000) -> list[dict[str, Any]]:
        "List the session's findings."
    def focus(self, target: str | Sequence[float], state: Literal["focused", "blurred", "selected"] = 'focused', *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Give an element the focus without a click, take it away, or select all of its text."
    def form_fill(self, fields: Mapping[str, Any], submit: bool = False, submit_text: str | None = None, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Fill fields by their labels: text, editors, lists, checkboxes, radios, sliders, dates, files."
    def forward(self, *, timeout: float = 30000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Go forward one page in the tab's history."
    def handle_dialog(self, accept: bool = True, prompt_text: str | float | date | time | None = None, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Accept or dismiss an alert, confirm, prompt or beforeunload dialog."
    def hover(self, target: str | Sequence[float], position: Sequence[float] | None = None, force: bool = False, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Move the pointer over an element or a point, as for a tooltip or a hover menu."
    def hover_reveal(self, target: str | Sequence[float], click: str, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Hover over a trigger, and `click` an item that this reveals."
    def iframe_action(self, frame: str, action: Literal["click", "fill", "read"], selector: str = 'body', value: Secret | str | None = None, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Click, fill or read inside the one frame that the selector or name `frame` means."
    def login(self, user: Secret | str | float | date | time, password: Secret | str | float | date | time, success_selector: str | None = None, *, timeout: float = 10000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Log in on a one-page or two-step form, and check that it worked."
    def modal_dismiss(self, accept: bool = False, target: str | Sequence[float] | None = None, *, timeout: float = 2000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Close the topmost dialog, product tour or cookie banner. It declines unless told to `accept`."
    def mouse(self, action: Literal["move", "down", "up"], to: Sequence[float] | None = None, button: Literal["left", "right", "middle"] = 'left', click_count: int = 1, steps: int = 1, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Move the pointer `to` a point, and then press or release a button."
    def navigate(self, url: str, referrer: str | None = None, wait_loaded: bool = False, *, timeout: float = 30000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Open an address, and wait until the page has loaded and fetched its first data."
    def new_tab(self, url: str | None = None, tab_id: str | None = None, *, timeout: float = 30000) -> Smart:
        "Open a tab and return a `smart` bound to it. The plain `smart` stays where it is."
    def next_page(self, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Go to the next page of a list. `next_page_detected` says by what its control was known."
    def overview(self, selector: str | None = None, characters: int = 2500, *, timeout: float = 15000, tab_id: str | None = None) -> str:
        "Return what can be done on the page, or in one part of it, in about that many characters."
    def paginate(self, selector: str, max_pages: int | None = None, max_items: int | None = None, table: bool = False, fields: Mapping[str, Any] | Sequence[str] | None = None, columns: Sequence[str] | None = None, path: str | PathLike[str] | None = None, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Collect a list's `items` through Next, \"load more\" and endless scrolling."
    def press(self, key: str, modifiers: Sequence[str] | None = None, action: Literal["press", "down", "up"] = 'press', target: str | None = None, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Press a key or a chord, such as \"Enter\" or \"ControlOrMeta+a\", on `target` or at the focus."
    def read(self, target: str | Sequence[float] | None = None, *, timeout: float = 5000, tab_id: str | None = None) -> str:
        "Return the visible text of an element or of the page. For a field, return its value."
    def read_all(self, target: str, *, timeout: float = 5000, tab_id: str | None = None) -> list[str]:
        "Return the text of every visible match, in page order. It does not wait for any."
    def read_property(self, target: str, name: Literal["text", "text_content", "inner_text", "inner_html", "attribute", "css", "value", "values", "options", "empty", "checked", "visible", "enabled", "editable", "focused", "role", "accessible_name", "accessible_description", "accessible_error_message", "box", "ref", "frame", "viewport_ratio", "outline", "content_frame", "title", "url", "ready_state", "viewport", "content", "was_toast"], argument: str | None = None, every: bool = False, *, timeout: float = 5000, tab_id: str | None = None) -> Any:
        "Return one fact about an element, such as its \"value\", \"checked\", \"enabled\" or \"box\"."
    def reload(self, *, timeout: float = 30000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Reload the page. This also brings back a tab that has crashed."
    def repair_skill(self, skill: str, damage: Mapping[str, Any] | None = None, *, timeout: float = 5000) -> dict[str, Any]:
        "Save into a skill what its last replay in this session has shown."
    def run_skill(self, skill: str, params: Mapping[str, Any] | None = None, start_at: int | None = None, partial: bool = False, look: bool = False, *, timeout: float = 5000) -> dict[str, Any]:
        "Replay a skill, and return its final `url`, its `data` or `result`, and its `downloads`."
    def screenshot(self, target: str | Sequence[float] | None = None, full_page: bool = False, markup: bool | Literal["clickable", "typeable", "scrollable", "grid", "selected"] | Sequence[Literal["clickable", "typeable", "scrollable", "grid", "selected"]] | None = None, path: str | PathLike[str] | None = None, format: Literal["png", "jpeg", "webp"] | None = None, cursor: bool = False, *, timeout: float = 15000, tab_id: str | None = None) -> Image:
        "Take a picture of the viewport, the full page or one element, and show it in the reply."
    def scroll(self, target: str | Sequence[float] | None = None, dx: float = 0, dy: float = 0, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Turn the wheel by `dx` and `dy` pixels over the target or the middle of the page."
    def scroll_capture(self, max_sections: int = 10, *, timeout: float = 15000, tab_id: str | None = None) -> dict[str, Any]:
        "Take a screenshot of each screenful from the top, letting lazy content load, and scroll back."
    def scroll_to(self, target: str, container: str | None = None, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Scroll the page or `container` until an element exists, and bring it into view."
    def search_select(self, target: str | Sequence[float], query: str | float | date | time, pick: str | float | date | time, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Type `query` into a field, and click the suggestion that says `pick`."
    def select_option(self, target: str | Sequence[float], option: str | Sequence[str] | float | date | time, exact: bool = False, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Choose from a native or custom drop-down by text or value; a list chooses just those."
    def select_text(self, target: str | Sequence[float], text: str | float | date | time, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Select `text` inside a field or an editor, ready for a key chord or a toolbar button."
    def snapshot(self, selector: str | None = None, full: bool = False, interactive: bool = False, depth: int | None = None, compact: bool = False, collapse: bool = False, text_only: bool = False, max_lines: int | None = None, *, timeout: float = 15000, tab_id: str | None = None) -> str:
        "Return an outline with lines like `- button \"Pay\" [ref=e3]`. Act on one with \"ref=e3\"."
    def steps(self, limit: int = 50, *, timeout: float = 5000) -> str:
        "List the session's latest steps by number, to choose a range for `compile_recording`."
    def tab(self, tab_id: str, *, timeout: float = 5000) -> Smart:
        "Return a `smart` bound to a tab, such as the pop-up of a `tab_created` event."
    def tab_switch(self, name: str, wait_for: str | None = None, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Select a tab within the page by its name, then wait for the selector `wait_for`."
    def tap(self, target: str | Sequence[float], position: Sequence[float] | None = None, force: bool = False, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Touch an element or a point, as on a phone."
    def type(self, target: str | Sequence[float] | None = None, text: Secret | str | float | date | time | None = None, delay: float = 0, clear: bool = False, submit: bool = False, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Type with real key events, after what the field holds. `submit` then presses Enter."
    def wait_for(self, target: str, timeout: float = 5000, state: Literal["visible", "hidden", "attached", "detached"] = 'visible', *, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Wait until any match is visible or attached, or until none is (\"hidden\", \"detached\")."
    def wait_for_idle(self, timeout: float = 5000, target: str | None = None, quiet: float = 500, *, tab_id: str | None = None) -> dict[str, Any]:
        "Wait until the page, or the element `target`, has not changed for `quiet` ms."
    def wait_for_network_idle(self, timeout: float = 15000, idle_time: float = 500, *, tab_id: str | None = None) -> dict[str, Any]:
        "Wait until no request has been open for `idle_time`. `status` is idle or timeout."
    def wait_for_response(self, url: str, timeout: float = 5000, *, tab_id: str | None = None) -> dict[str, Any]:
        "Return the `status` and `body` of a response whose URL holds `url`, with * for anything."
    def wait_toast(self, dismiss: bool = False, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Return the `toast` that the last action raised, even if it has gone, or wait for one."
    def writes(self, limit: int = 50, *, timeout: float = 5000) -> list[dict[str, Any]]:
        "List the latest writes of the session, oldest first: what may have changed a site's data."

class AsyncBridge:
    async def send(
        self, command: Command | Mapping[str, Any], timeout: float | None = ..., **params: Any
    ) -> Any:
        """Run a command, given by its type or as a dict with a `type`."""
    async def send_all(
        self, commands: Sequence[Mapping[str, Any]], timeout: float | None = ...
    ) -> list[Any]:
        """Run commands in turn."""

class _AsyncReact:
    async def get_version(self) -> Any: ...
    async def get_root_count(self) -> Any: ...
    async def has_profiler(self) -> Any: ...
    async def get_tree(self) -> Any: ...
    async def get_state(self, target: str = ...) -> Any: ...

class _AsyncVue:
    async def get_version(self) -> Any: ...
    async def get_app_count(self) -> Any: ...
    async def get_config(self) -> Any: ...
    async def get_state(self, target: str = ...) -> Any: ...

class _AsyncAngular:
    async def get_version(self) -> Any: ...
    async def get_root_count(self) -> Any: ...
    async def get_state(self, target: str = ...) -> Any: ...

class _AsyncSvelte:
    async def get_version(self) -> Any: ...
    async def get_meta(self) -> Any: ...

class _AsyncRedux:
    async def get_store_state(self) -> Any: ...

class _AsyncAlpine:
    async def get_version(self) -> Any: ...
    async def get_store_keys(self) -> Any: ...
    async def get_component_count(self) -> Any: ...

class _AsyncNextjs:
    async def get_data(self) -> Any: ...
    async def get_router(self) -> Any: ...
    async def get_ssr_mode(self) -> Any: ...
    async def get_route_manifest(self) -> Any: ...

class _AsyncNuxt:
    async def get_data(self) -> Any: ...
    async def get_config(self) -> Any: ...
    async def is_ssr(self) -> Any: ...

class _AsyncRemix:
    async def get_context(self) -> Any: ...
    async def get_route_data(self) -> Any: ...

class _AsyncGatsby:
    async def get_data(self) -> Any: ...
    async def get_page_data(self) -> Any: ...

class _AsyncShopify:
    async def get_shop(self) -> Any: ...
    async def get_cart(self) -> Any: ...

class _AsyncWordpress:
    async def is_wp(self) -> Any: ...
    async def get_rest_url(self) -> Any: ...
    async def get_plugins(self) -> Any: ...

class _AsyncWoocommerce:
    async def get_params(self) -> Any: ...

class _AsyncLaravel:
    async def get_csrf(self) -> Any: ...

class _AsyncDjango:
    async def get_csrf(self) -> Any: ...

class _AsyncDrupal:
    async def get_settings(self) -> Any: ...

class _AsyncJquery:
    async def get_version(self) -> Any: ...

class AsyncSmart:
    tab_id: str | None
    react: _AsyncReact
    vue: _AsyncVue
    angular: _AsyncAngular
    svelte: _AsyncSvelte
    redux: _AsyncRedux
    alpine: _AsyncAlpine
    nextjs: _AsyncNextjs
    nuxt: _AsyncNuxt
    remix: _AsyncRemix
    gatsby: _AsyncGatsby
    shopify: _AsyncShopify
    wordpress: _AsyncWordpress
    woocommerce: _AsyncWoocommerce
    laravel: _AsyncLaravel
    django: _AsyncDjango
    drupal: _AsyncDrupal
    jquery: _AsyncJquery
    async def back(self, *, timeout: float = 30000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Go back one page in the tab's history."
    async def check(self, target: str | Sequence[float], checked: bool = True, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Set a checkbox, radio button or switch. It is clicked only if it needs to change."
    async def checkpoint(self, url: str | None = None, selector: str | None = None, cookie: str | None = None, message: str = '', cancel: bool = False, *, timeout: float = 45000) -> dict[str, Any]:
        "Show the browser to the user, for a login or a CAPTCHA, and wait for them."
    async def clear_findings(self, *, timeout: float = 5000) -> dict[str, Any]:
        "Forget the session's findings, and say how many were `cleared`."
    async def click(self, target: str | Sequence[float], button: Literal["left", "right", "middle"] = 'left', click_count: int = 1, modifiers: Sequence[str] | None = None, position: Sequence[float] | None = None, force: bool = False, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Click an element or a point, and wait for what the click causes."
    async def compare_pages(self, url_a: str, url_b: str, *, timeout: float = 30000, tab_id: str | None = None) -> dict[str, Any]:
        "Load two pages in turn, beside the active tab and without the cache."
    async def compare_screenshot(self, path: str | PathLike[str], target: str | Sequence[float] | None = None, mask: str | Sequence[str] = (), full_page: bool = False, *, timeout: float = 30000, tab_id: str | None = None) -> dict[str, Any]:
        "Compare the viewport, the full page or one element with a picture in the workspace."
    async def compile_recording(self, recording: Mapping[str, Any] | None, name: str, description: str | None = None, first: int | None = None, last: int | None = None, parameters: Mapping[str, Any] | None = None, done: Mapping[str, Any] | None = None, login: str | None = None, *, timeout: float = 5000) -> dict[str, Any]:
        "Write skills/NAME in the workspace, for `smart.run_skill` to replay without a model."
    async def date_pick(self, target: str | Sequence[float], date: str | float | date | time, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Set a native date field or a calendar widget to YYYY-MM-DD. `value` is what it then shows."
    async def detect_framework(self, wanted: str | None = None, *, timeout: float = 5000, tab_id: str | None = None) -> dict[str, Any]:
        "List the page's `frameworks`. Each is then a namespace, as in `smart.react.get_version()`."
    async def detect_tables(self, *, timeout: float = 30000, tab_id: str | None = None) -> list[dict[str, Any]]:
        "List tables, ARIA grids and repeated cards: `selector`, `row_count`, `columns`, `sample`."
    async def diagnose(self, *, timeout: float = 10000, tab_id: str | None = None) -> str:
        "Say why the last action or load did not work, in a dozen lines at most."
    async def drag(self, source: str | Sequence[float], target: str | Sequence[float], steps: int = 10, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Drag from one element or point to another. HTML5 and pointer dragging both work."
    async def evaluate(self, js: str, *args: Any, timeout: float = 10000, tab_id: str | None = None) -> Any:
        "Run JavaScript in the page and return its value as plain data. Promises are awaited."
    async def evaluate_on(self, target: str | None, js: str, arg: Any = None, every: bool = False, frame_id: str | None = None, handles: Sequence[str] | None = None, wanted: Literal["value", "handle", "truthy"] = 'value', *, timeout: float = 10000, tab_id: str | None = None) -> Any:
        "Call a JavaScript function with an element, or with a list of `every` match, and `arg`."
    async def expect(self, url: str | None = None, text: str | None = None, shows: str | None = None, *, timeout: float = 5000, tab_id: str | None = None) -> dict[str, Any]:
        "Wait until the URL's path is `url` and the page shows `text`, or raise `timeout`."
    async def extract(self, selector: str | None = None, fields: Sequence[str] | None = None, auto: bool = False, max_items: int = 100, max_field_length: int = 500, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Read each match of `selector` as one of `items`, or with `auto` the page's repeated group."
    async def extract_data(self, schema: Mapping[str, Any] | None = None, *, timeout: float = 30000, tab_id: str | None = None) -> dict[str, Any]:
        "Return the fields that `schema` maps to selectors, or else `tables` and `structured_data`."
    async def extract_page(self, *, timeout: float = 15000, tab_id: str | None = None) -> dict[str, Any]:
        "Return `capture`, `performance`, `security`, `fonts`, `meta`, `accessibility` and `mobile_readiness` at once. A part that fails is None, and `gaps` says why."
    async def extract_table(self, selector: str = 'table', path: str | PathLike[str] | None = None, max_rows: int = 1000000, *, timeout: float = 5000, tab_id: str | None = None) -> dict[str, Any]:
        "Return the `columns` and `rows` of a table, grid or card list, each row a dict of text."
    async def file_upload(self, target: str | Sequence[float], path: str | Sequence[str] | PathLike[str], wait_for: str | None = None, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Upload from the workspace to a file input, button or drop zone; then await `wait_for`."
    async def fill(self, target: str | Sequence[float], value: Secret | str | float | date | time, submit: bool = False, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Replace the value of a field, an editor or a grid's cell. Dates are ISO text."
    async def find(self, query: str | Sequence[str], *, timeout: float = 15000, tab_id: str | None = None) -> str:
        "Return the full snapshot's lines that hold the phrase, or one of several."
    async def finding(self, claim: str, evidence: str | Sequence[Any] | Mapping[str, Any], source_url: str, confidence: Literal["high", "medium", "low"], method: str, dimension: str | None = None, *, timeout: float = 5000) -> dict[str, Any]:
        "Keep a finding. Its confidence is lowered if `gaps` named that page and dimension."
    async def findings(self, *, timeout: float = 5000) -> list[dict[str, Any]]:
        "List the session's findings."
    async def focus(self, target: str | Sequence[float], state: Literal["focused", "blurred", "selected"] = 'focused', *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Give an element the focus without a click, take it away, or select all of its text."
    async def form_fill(self, fields: Mapping[str, Any], submit: bool = False, submit_text: str | None = None, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Fill fields by their labels: text, editors, lists, checkboxes, radios, sliders, dates, files."
    async def forward(self, *, timeout: float = 30000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Go forward one page in the tab's history."
    async def handle_dialog(self, accept: bool = True, prompt_text: str | float | date | time | None = None, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Accept or dismiss an alert, confirm, prompt or beforeunload dialog."
    async def hover(self, target: str | Sequence[float], position: Sequence[float] | None = None, force: bool = False, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Move the pointer over an element or a point, as for a tooltip or a hover menu."
    async def hover_reveal(self, target: str | Sequence[float], click: str, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Hover over a trigger, and `click` an item that this reveals."
    async def iframe_action(self, frame: str, action: Literal["click", "fill", "read"], selector: str = 'body', value: Secret | str | None = None, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Click, fill or read inside the one frame that the selector or name `frame` means."
    async def login(self, user: Secret | str | float | date | time, password: Secret | str | float | date | time, success_selector: str | None = None, *, timeout: float = 10000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Log in on a one-page or two-step form, and check that it worked."
    async def modal_dismiss(self, accept: bool = False, target: str | Sequence[float] | None = None, *, timeout: float = 2000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Close the topmost dialog, product tour or cookie banner. It declines unless told to `accept`."
    async def mouse(self, action: Literal["move", "down", "up"], to: Sequence[float] | None = None, button: Literal["left", "right", "middle"] = 'left', click_count: int = 1, steps: int = 1, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Move the pointer `to` a point, and then press or release a button."
    async def navigate(self, url: str, referrer: str | None = None, wait_loaded: bool = False, *, timeout: float = 30000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Open an address, and wait until the page has loaded and fetched its first data."
    async def new_tab(self, url: str | None = None, tab_id: str | None = None, *, timeout: float = 30000) -> AsyncSmart:
        "Open a tab and return a `smart` bound to it. The plain `smart` stays where it is."
    async def next_page(self, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Go to the next page of a list. `next_page_detected` says by what its control was known."
    async def overview(self, selector: str | None = None, characters: int = 2500, *, timeout: float = 15000, tab_id: str | None = None) -> str:
        "Return what can be done on the page, or in one part of it, in about that many characters."
    async def paginate(self, selector: str, max_pages: int | None = None, max_items: int | None = None, table: bool = False, fields: Mapping[str, Any] | Sequence[str] | None = None, columns: Sequence[str] | None = None, path: str | PathLike[str] | None = None, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Collect a list's `items` through Next, \"load more\" and endless scrolling."
    async def press(self, key: str, modifiers: Sequence[str] | None = None, action: Literal["press", "down", "up"] = 'press', target: str | None = None, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Press a key or a chord, such as \"Enter\" or \"ControlOrMeta+a\", on `target` or at the focus."
    async def read(self, target: str | Sequence[float] | None = None, *, timeout: float = 5000, tab_id: str | None = None) -> str:
        "Return the visible text of an element or of the page. For a field, return its value."
    async def read_all(self, target: str, *, timeout: float = 5000, tab_id: str | None = None) -> list[str]:
        "Return the text of every visible match, in page order. It does not wait for any."
    async def read_property(self, target: str, name: Literal["text", "text_content", "inner_text", "inner_html", "attribute", "css", "value", "values", "options", "empty", "checked", "visible", "enabled", "editable", "focused", "role", "accessible_name", "accessible_description", "accessible_error_message", "box", "ref", "frame", "viewport_ratio", "outline", "content_frame", "title", "url", "ready_state", "viewport", "content", "was_toast"], argument: str | None = None, every: bool = False, *, timeout: float = 5000, tab_id: str | None = None) -> Any:
        "Return one fact about an element, such as its \"value\", \"checked\", \"enabled\" or \"box\"."
    async def reload(self, *, timeout: float = 30000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Reload the page. This also brings back a tab that has crashed."
    async def repair_skill(self, skill: str, damage: Mapping[str, Any] | None = None, *, timeout: float = 5000) -> dict[str, Any]:
        "Save into a skill what its last replay in this session has shown."
    async def run_skill(self, skill: str, params: Mapping[str, Any] | None = None, start_at: int | None = None, partial: bool = False, look: bool = False, *, timeout: float = 5000) -> dict[str, Any]:
        "Replay a skill, and return its final `url`, its `data` or `result`, and its `downloads`."
    async def screenshot(self, target: str | Sequence[float] | None = None, full_page: bool = False, markup: bool | Literal["clickable", "typeable", "scrollable", "grid", "selected"] | Sequence[Literal["clickable", "typeable", "scrollable", "grid", "selected"]] | None = None, path: str | PathLike[str] | None = None, format: Literal["png", "jpeg", "webp"] | None = None, cursor: bool = False, *, timeout: float = 15000, tab_id: str | None = None) -> Image:
        "Take a picture of the viewport, the full page or one element, and show it in the reply."
    async def scroll(self, target: str | Sequence[float] | None = None, dx: float = 0, dy: float = 0, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Turn the wheel by `dx` and `dy` pixels over the target or the middle of the page."
    async def scroll_capture(self, max_sections: int = 10, *, timeout: float = 15000, tab_id: str | None = None) -> dict[str, Any]:
        "Take a screenshot of each screenful from the top, letting lazy content load, and scroll back."
    async def scroll_to(self, target: str, container: str | None = None, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Scroll the page or `container` until an element exists, and bring it into view."
    async def search_select(self, target: str | Sequence[float], query: str | float | date | time, pick: str | float | date | time, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Type `query` into a field, and click the suggestion that says `pick`."
    async def select_option(self, target: str | Sequence[float], option: str | Sequence[str] | float | date | time, exact: bool = False, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Choose from a native or custom drop-down by text or value; a list chooses just those."
    async def select_text(self, target: str | Sequence[float], text: str | float | date | time, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Select `text` inside a field or an editor, ready for a key chord or a toolbar button."
    async def snapshot(self, selector: str | None = None, full: bool = False, interactive: bool = False, depth: int | None = None, compact: bool = False, collapse: bool = False, text_only: bool = False, max_lines: int | None = None, *, timeout: float = 15000, tab_id: str | None = None) -> str:
        "Return an outline with lines like `- button \"Pay\" [ref=e3]`. Act on one with \"ref=e3\"."
    async def steps(self, limit: int = 50, *, timeout: float = 5000) -> str:
        "List the session's latest steps by number, to choose a range for `compile_recording`."
    async def tab(self, tab_id: str, *, timeout: float = 5000) -> AsyncSmart:
        "Return a `smart` bound to a tab, such as the pop-up of a `tab_created` event."
    async def tab_switch(self, name: str, wait_for: str | None = None, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Select a tab within the page by its name, then wait for the selector `wait_for`."
    async def tap(self, target: str | Sequence[float], position: Sequence[float] | None = None, force: bool = False, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Touch an element or a point, as on a phone."
    async def type(self, target: str | Sequence[float] | None = None, text: Secret | str | float | date | time | None = None, delay: float = 0, clear: bool = False, submit: bool = False, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Type with real key events, after what the field holds. `submit` then presses Enter."
    async def wait_for(self, target: str, timeout: float = 5000, state: Literal["visible", "hidden", "attached", "detached"] = 'visible', *, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Wait until any match is visible or attached, or until none is (\"hidden\", \"detached\")."
    async def wait_for_idle(self, timeout: float = 5000, target: str | None = None, quiet: float = 500, *, tab_id: str | None = None) -> dict[str, Any]:
        "Wait until the page, or the element `target`, has not changed for `quiet` ms."
    async def wait_for_network_idle(self, timeout: float = 15000, idle_time: float = 500, *, tab_id: str | None = None) -> dict[str, Any]:
        "Wait until no request has been open for `idle_time`. `status` is idle or timeout."
    async def wait_for_response(self, url: str, timeout: float = 5000, *, tab_id: str | None = None) -> dict[str, Any]:
        "Return the `status` and `body` of a response whose URL holds `url`, with * for anything."
    async def wait_toast(self, dismiss: bool = False, *, timeout: float = 5000, tab_id: str | None = None, settle: bool = True, until: str | None = None) -> dict[str, Any]:
        "Return the `toast` that the last action raised, even if it has gone, or wait for one."
    async def writes(self, limit: int = 50, *, timeout: float = 5000) -> list[dict[str, Any]]:
        "List the latest writes of the session, oldest first: what may have changed a site's data."
