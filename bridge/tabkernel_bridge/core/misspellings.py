"""Finds a command by name, or suggests the one that a guessed or foreign name means."""

import re

from tabkernel_bridge.core.errors import BrowserError, closest
from tabkernel_bridge.core.registry import Command, Surface, commands

_ELSEWHERE = {
    "navigate": "goto go_to open visit get load go",
    "back": "go_back",
    "forward": "go_forward",
    "reload": "refresh",
    "click": "dblclick right_click click_element locator get_by_role get_by_text get_by_label "
    "query_selector",
    "type": "send_keys type_text keyboard press_sequentially",
    "fill": "set_value input clear",
    "press": "press_key key",
    "check": "uncheck set_checked",
    "select_option": "select choose",
    "wait_for": "wait wait_for_selector wait_for_element wait_for_load_state is_visible",
    "evaluate": "eval execute execute_script run_js js get_attribute content html",
    "read": "text get_text inner_text text_content input_value",
    "read_all": "query_selector_all find_all find_elements all_text_contents all_inner_texts",
    "drag": "drag_and_drop drag_to",
    "scroll": "scroll_into_view scroll_down",
    "new_tab": "new_page open_tab",
    "file_upload": "upload upload_file set_input_files",
    "get_active_tab": "url title current_url",
    "list_tabs": "tabs pages",
}


def meant(surface: Surface, name: str) -> Command | None:
    known = commands("bridge") | commands("smart")
    spelt = re.sub(r"(?<=[a-z])([A-Z])", r"_\1", name).lower().replace("-", "_")
    bare = spelt.removeprefix("browser_")
    foreign = (ours for ours, theirs in _ELSEWHERE.items() if bare in theirs.split())
    for candidate in (spelt, next(foreign, ""), bare, f"browser_{bare}"):
        if candidate in known:
            return known[candidate]
    return known.get(closest(spelt, commands(surface)) or closest(spelt, known) or "")


def advice(surface: Surface, name: str) -> str:
    if found := meant(surface, name):
        return f"Use {found.signature(surface if found.smart else 'bridge')}."
    return f'help({surface}) lists everything, and help("what you want to do") searches it.'


def lookup(surface: Surface, name: str) -> Command:
    if found := commands(surface).get(name):
        return found
    if not name:
        remedy = 'Write bridge.send("browser_click", selector="#go"). help(bridge) lists the types.'
        raise BrowserError("invalid_argument", "The command has no type.", remedy)
    message = f"There is no command {name[:100]!r}."
    raise BrowserError("unknown_command", message, advice(surface, name[:100]))
