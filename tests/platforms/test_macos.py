"""Our decisions for macOS. A Chromium that says it is a Mac's carries out the same key commands."""

from pathlib import Path

import pytest

from tabkernel_bridge.browser.attached.ports import ActivePort
from tabkernel_bridge.chromium.discovery import candidates
from tabkernel_bridge.page.keyboard import MODIFIER_BITS, editing_commands
from tests.support.driver import failure

MAC = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/537.36 Chrome/156.0.0.0"
FIELDS = "<input id=a><input id=b><script>keys = []; onkeydown = onclick = e => keys.push(e.metaKey ? 'Meta' : e.ctrlKey ? 'Control' : '')</script>"


@pytest.fixture
async def mac(page, monkeypatch):
    await page.show(FIELDS)
    monkeypatch.setattr(page.shared.browsers.browser, "user_agent", MAC)
    return page


# The names are those of Blink's editor_command_names.h.
@pytest.mark.parametrize(
    ("chord", "command"),
    {
        "Meta+a": "selectAll",
        "Control+c": "copy",
        "Meta+v": "paste",
        "Meta+x": "cut",
        "Meta+z": "undo",
        "Meta+Shift+Z": "redo",
        "Meta+ArrowLeft": "moveToLeftEndOfLine",
        "Meta+Shift+ArrowDown": "moveToEndOfDocumentAndModifySelection",
        "Meta+Shift+A": None,
        "Meta+Alt+c": None,
    }.items(),
)
def test_the_editing_command_of_a_chord(chord, command):
    *held, key = chord.split("+")
    bits = sum(MODIFIER_BITS[each] for each in held)
    assert editing_commands(key, bits, is_mac=True) == ([command] if command else [])


@pytest.mark.parametrize("held", ["Meta", "ControlOrMeta", "Control"])
async def test_select_all_copy_paste_undo_and_redo(mac, held):
    await mac.fill("#a", "lamp")
    for chord in ("+a", "+c", "Tab", "+v"):
        await mac.press(held + chord if chord[0] == "+" else chord)
    assert await mac.read("#b") == "lamp"
    await mac.press(f"{held}+z")
    assert await mac.read("#b") == ""
    await mac.press(f"{held}+Shift+z")
    assert await mac.read("#b") == "lamp"
    assert await mac.evaluate("keys.at(-1)") == held.removeprefix("ControlOr")


async def test_control_or_meta_goes_by_the_browsers_system_in_a_click_too(mac, monkeypatch):
    await mac.click("#a", modifiers=["ControlOrMeta"])
    monkeypatch.setattr(mac.shared.browsers.browser, "user_agent", "Windows NT 10.0")
    await mac.click("#a", modifiers=["ControlOrMeta"])
    assert await mac.evaluate("keys") == ["Meta", "Control"]


def test_chrome_is_looked_for_where_it_is_installed():
    assert "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" in candidates("darwin")


async def test_a_profile_that_the_system_guards_is_named(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(1, "Operation not permitted")

    (tmp_path / "DevToolsActivePort").touch()
    monkeypatch.setattr(Path, "read_text", refuse)
    error = await failure(ActivePort([tmp_path]).open(), "browser_not_found")
    assert (str(tmp_path) in error.message, "Full Disk Access" in error.suggestion) == (True, True)
