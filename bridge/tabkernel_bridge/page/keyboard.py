"""Trusted key events, for a US layout."""

import asyncio
import re
import string
from dataclasses import dataclass
from typing import Any

from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.core.errors import BrowserError, closest

MODIFIER_BITS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}


@dataclass(frozen=True)
class Key:
    key: str
    code: str = ""
    key_code: int = 0
    text: str = ""
    shifted: bool = False


_NAMED = {
    **dict(Backspace=8, Tab=9, Enter=13, Shift=16, Control=17, Alt=18, Pause=19, CapsLock=20),
    **dict(Escape=27, PageUp=33, PageDown=34, End=35, Home=36, ArrowLeft=37, ArrowUp=38),
    **dict(ArrowRight=39, ArrowDown=40, Insert=45, Delete=46, Meta=91, ContextMenu=93),
    **{f"F{number}": 111 + number for number in range(1, 13)},
}
_CHARACTER_KEYS = [
    *((f"Key{c.upper()}", ord(c.upper()), c + c.upper()) for c in string.ascii_lowercase),
    *((f"Digit{n}", 48 + n, f"{n}{shifted}") for n, shifted in enumerate(")!@#$%^&*(")),
    *[("Semicolon", 186, ";:"), ("Equal", 187, "=+"), ("Comma", 188, ",<"), ("Minus", 189, "-_")],
    *[("Period", 190, ".>"), ("Slash", 191, "/?"), ("Backquote", 192, "`~"), ("Quote", 222, "'\"")],
    *[("BracketLeft", 219, "[{"), ("Backslash", 220, "\\|"), ("BracketRight", 221, "]}")],
    ("Space", 32, " "),
]
_KEYS = {
    name: Key(name, name + "Left" * (name in MODIFIER_BITS), code, "\r" * (name == "Enter"))
    for name, code in _NAMED.items()
} | {
    character: Key(character, code, key_code, character, shifted=position == 1)
    for code, key_code, characters in _CHARACTER_KEYS
    for position, character in enumerate(characters)
}
_SHIFTED = {characters[0]: characters[-1] for _, _, characters in _CHARACTER_KEYS}
_SPELLINGS = {
    **{name.lower(): name for name in _NAMED},
    **{code.lower(): characters[0] for code, _, characters in _CHARACTER_KEYS},
    **{side.lower(): f"Arrow{side}" for side in ("Up", "Down", "Left", "Right")},
    **dict(ctrl="Control", cmd="Meta", command="Meta", option="Alt", esc="Escape", plus="+"),
    "return": "Enter",
    "del": "Delete",
    "\n": "Enter",
    "\t": "Tab",
    **dict.fromkeys(["controlormeta", "commandorcontrol", "cmdorctrl", "mod"], "ControlOrMeta"),
}
_KEYS["ControlOrMeta"] = Key("ControlOrMeta")  # The browser's system decides, not ours.
# On macOS the menu bar and the text system, not the page, turn these chords into edits.
_EDITS = {"a": "selectAll", "c": "copy", "v": "paste", "x": "cut", "z": "undo", "y": "redo"}
_META_MOVES = {
    "ArrowLeft": "moveToLeftEndOfLine",
    "ArrowRight": "moveToRightEndOfLine",
    "ArrowUp": "moveToBeginningOfDocument",
    "ArrowDown": "moveToEndOfDocument",
}


def key_named(name: str) -> Key:
    name = _SPELLINGS.get(name.lower(), name)
    if name in _KEYS or len(name) == 1:
        return _KEYS.get(name) or Key(name, text=name)
    nearest = closest(name.title(), _NAMED)
    raise BrowserError(
        "invalid_argument",
        f"{name[:40]!r} is not a key.",
        f"Did you mean {nearest}?"
        if nearest
        else 'Keys are such as "Enter", "ArrowDown" and "Control+a". For text, use smart.type.',
    )


def chord(text: str) -> list[Key]:
    return [key_named(name) for name in re.split(r"(?<=[^+])\+(?=.)", text)]


def editing_commands(key: str, modifiers: int, is_mac: bool) -> list[str]:
    """Control edits on a Mac too, and Meta elsewhere, so that a skill runs on any system."""
    is_shifted, held = modifiers & MODIFIER_BITS["Shift"], modifiers & ~MODIFIER_BITS["Shift"]
    if held == MODIFIER_BITS["Meta"] and key in _META_MOVES:
        return [_META_MOVES[key] + "AndModifySelection" * bool(is_shifted)] * is_mac
    if held == MODIFIER_BITS["Meta"] or (is_mac and held == MODIFIER_BITS["Control"]):
        edit = {"z": "redo"}.get(key.lower()) if is_shifted else _EDITS.get(key.lower())
        return [edit] if edit else []
    return []


def _for_system(tab: Tab, key: Key) -> Key:
    if key.key != "ControlOrMeta":
        return key
    return _KEYS["Meta" if tab.browser.is_mac else "Control"]


def modifier_bits(tab: Tab, names: list[str]) -> int:
    keys = {_for_system(tab, key_named(name)).key for name in names}
    if not keys <= MODIFIER_BITS.keys():
        raise BrowserError(
            "invalid_argument",
            f"{names} are not all modifiers.",
            "Use Alt, Control, Meta, ControlOrMeta or Shift.",
        )
    return sum(MODIFIER_BITS[key] for key in keys)


async def key_down(tab: Tab, key: Key) -> None:
    key = _for_system(tab, key)
    tab.input.held_modifiers |= MODIFIER_BITS.get(key.key, 0)
    shortcut = tab.input.held_modifiers & ~MODIFIER_BITS["Shift"]
    event = _event(tab, key)
    # A key-down with text types it. A char event as well would type it twice.
    text = "" if shortcut or not key.text else event["key"] if key.key != "Enter" else key.text
    event |= {
        "type": "keyDown" if text else "rawKeyDown",
        "text": text,
        "commands": editing_commands(key.key, tab.input.held_modifiers, tab.browser.is_mac),
    }
    await tab.session.send_raw("Input.dispatchKeyEvent", event)


async def key_up(tab: Tab, key: Key) -> None:
    await tab.session.send_raw("Input.dispatchKeyEvent", _release(tab, key))


def _event(tab: Tab, key: Key) -> dict[str, object]:
    modifiers = tab.input.held_modifiers
    name = _SHIFTED.get(key.key, key.key) if modifiers & MODIFIER_BITS["Shift"] else key.key
    if modifiers and key.shifted and not modifiers & MODIFIER_BITS["Shift"] and name.isalpha():
        name = name.lower()  # Control+A means Control+a, not Control+Shift+a.
    elif key.shifted:
        modifiers |= MODIFIER_BITS["Shift"]
    return {
        "key": name,
        "code": key.code,
        "windowsVirtualKeyCode": key.key_code,
        "modifiers": modifiers,
    }


async def press(tab: Tab, *keys: Key) -> None:
    """Hold the keys down in order, and let go in reverse."""
    down: list[Key] = []
    try:
        for key in keys:
            down.append(key)
            await key_down(tab, key)
        while down:
            await key_up(tab, down.pop())
    finally:  # A dialog or a stop must not leave a key held.
        for key in reversed(down):
            tab.session.post("Input.dispatchKeyEvent", _release(tab, key))


async def select_all(tab: Tab) -> None:
    """By the chord of the browser's own system, which is the one that editors listen for."""
    await press(tab, *chord("ControlOrMeta+a"))


async def insert(tab: Tab, text: str, last: str | None = None) -> None:
    """Insert text in one edit. With `last`, between key events that type nothing."""
    events = [("Input.insertText", {"text": text})] if text else []
    if last:
        # With no code, since pages ignore the one that stands for composing.
        down: dict[str, Any] = {"type": "rawKeyDown", "key": "Unidentified"}
        # The release of Enter or Tab would be taken for a command.
        key = key_named(last if last.isprintable() else " ")
        up = _event(tab, key) | {"type": "keyUp"}
        events = [("Input.dispatchKeyEvent", down), *events, ("Input.dispatchKeyEvent", up)]
    await asyncio.gather(*(tab.session.send_raw(*event) for event in events))


def _release(tab: Tab, key: Key) -> dict[str, object]:
    key = _for_system(tab, key)
    tab.input.held_modifiers &= ~MODIFIER_BITS.get(key.key, 0)
    return _event(tab, key) | {"type": "keyUp"}
