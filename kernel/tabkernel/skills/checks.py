"""Chooses what a replay should see after a step: the part of what was seen that will not vary."""

import calendar
import re
from typing import Any
from urllib.parse import unquote, urlsplit

from tabkernel.skills.values import Values, literal
from tabkernel_bridge.core.errors import letters
from tabkernel_bridge.core.registry import commands
from tabkernel_bridge.recording.format import Step

_MOST_WORDS = 5
_SHORTEST_SHOWN = 4
# Best first. Rows and list items are data.
_MESSAGES, _TITLES = ("message", "status", "alert"), ("heading", "dialog")
_TEXTS = (*_TITLES, "paragraph", "text")
# These change a field, and check it themselves. What else happens meanwhile is chance.
_QUIET = [
    "browser_fill",
    "browser_type",
    "browser_hover",
    "browser_scroll",
    "browser_check",
    "browser_select_option",
    "browser_clear_text",
    "browser_slider",
    "select_text",
    "date_pick",
    "search_select",
    "modal_dismiss",
    "scroll_to",
    "tab_switch",
    "next_page",
    "wait_toast",
]
_FIELDS = ("textbox", "searchbox", "combobox", "spinbutton", "option", "listbox")
_DATE_WORDS = {
    word.lower()
    for names in (calendar.month_name, calendar.month_abbr, calendar.day_name, calendar.day_abbr)
    for word in names
} | {"am", "pm", "today", "tomorrow", "yesterday", "morning", "afternoon", "evening"}
# What a message puts in quotes is a record's name.
_NAMED = re.compile(r"""\[secret \w+\]|["“„«].*?(["”“»]|$)|(?<!\w)['\u2018].*?['\u2019](?!\w)""")
_UNSTABLE = re.compile(r"\d|\[withheld|\[secret|[*…]|^[a-f]{8,}$|^[a-z]+(?:[A-Z][a-z]*){3,}$")


def is_quiet(step: Step) -> bool:
    return step.command in _QUIET and not step.args.get("submit")


def checks_for(step: Step, values: Values, varying: list[str], is_last: bool) -> dict[str, str]:
    """The arguments of `confirm`, as Python. `varying` is every value that may differ next time."""
    kinds = {event.type for event in step.events}
    wanted: dict[str, Any] = {"download": "download" in kinds}
    is_watchable = not (kinds & {"dialog", "tab_closed"} or step.args.get("settle") is False)
    is_elsewhere, opens = has_moved(step), step.command == "browser_navigate"
    if is_watchable and (is_elsewhere or not is_quiet(step)):
        url, sends = _url(step, varying), _sending(step, varying)
        # What a page on the way says, such as "No rows", is about the data of that moment.
        is_passed = opens or (is_elsewhere and not (sends or is_last))
        message = None if is_passed else _text(step, _MESSAGES, varying)
        # On a record's own page the heading is its title.
        is_data = "*" in (url or "") or re.search(r"[?&]\w*id=\d", step.url)
        # A step that another follows is checked by that one, and a write by its answer.
        is_answered = bool(sends and url and urlsplit(step.url).path != urlsplit(step.page).path)
        is_wanted = (is_last or sends) and not (is_data or is_answered)
        roles = _TITLES if is_passed else _TEXTS[: -1 if sends else None]
        heading = _text(step, roles, varying) if is_wanted else None
        # An address that changes without a new page may be the doing of an autosave.
        is_route = is_elsewhere or not (message or sends)
        wanted |= {"text": message or heading, "url": url if is_route else None, "sends": sends}
    errors = [_stable(each, varying) for each in errors_of(step)]
    wanted["errors"] = [*dict.fromkeys(filter(None, errors))]
    wanted["allow"] = " ".join(
        ["error"] * (None in errors or bool(step.complaints)) + ["difference"] * step.differed
    )
    written = {key: literal(value) for key, value in wanted.items() if value}
    return written | (
        _shown(step, values) if is_watchable and not (is_quiet(step) or opens) else {}
    )


def last_action(steps: list[Step]) -> Step | None:
    acts = {name for name, each in commands("bridge").items() if each.acts}
    return next((step for step in reversed(steps) if step.command in acts), None)


def errors_of(step: Step) -> list[str]:
    return [each.text for each in step.seen if each.kind == "error"]


def path_pattern(url: str, varying: list[str]) -> str:
    parts = urlsplit(url)
    route = f"#{parts.fragment.partition('?')[0]}" if parts.fragment.startswith(("/", "!/")) else ""
    slugs = {letters(value) for value in varying} - {""}

    def varies(part: str) -> bool:
        return bool(_UNSTABLE.search(part)) or any(_holds(letters(part), slug) for slug in slugs)

    path = (parts.path + route).split("/")
    return "/".join("*" if varies(unquote(p)) and "#" not in p else unquote(p) for p in path)


def write_pattern(path: str, varying: list[str]) -> str:
    parts = zip(path.split("/"), path_pattern(path, varying).split("/"), strict=False)
    return "/".join("*" if new == "*" else old for old, new in parts)


def _url(step: Step, varying: list[str]) -> str | None:
    has_stayed = step.url == step.page and step.command != "browser_navigate"
    return (
        None if has_stayed or not step.url.startswith("http") else path_pattern(step.url, varying)
    )


def _sending(step: Step, varying: list[str]) -> str | None:
    for each in step.writes[::-1]:
        if each.submits and each.status and each.status < 400 and not (each.refused or each.host):
            path = write_pattern(each.path, varying)
            return f"{each.method} {path} {each.status // 100}xx"
    return None


def _lines(step: Step) -> list[tuple[str, str]]:
    told = (each for each in step.seen if each.kind in ("appeared", "changed", "message"))
    return [(each.role or each.kind, each.text) for each in told]


def has_moved(step: Step) -> bool:
    return any(each.kind == "page" for each in step.seen[:1])


def _text(step: Step, roles: tuple[str, ...], varying: list[str]) -> str | None:
    # A new page without a heading reports its first words, which are menus and labels.
    skipped = "text" if has_moved(step) else ""
    texts = (text for wanted in roles for role, text in _lines(step) if role == wanted != skipped)
    return next(filter(None, (_stable(text, varying) for text in texts)), None)


def _shown(step: Step, values: Values) -> dict[str, str]:
    """The longest parameter that the page showed in answer, outside its fields."""
    shown = " ".join(letters(text) for role, text in _lines(step) if role not in _FIELDS)
    seen = [
        each
        for each in values.known
        if len(letters(each.text)) >= _SHORTEST_SHOWN
        and letters(each.text) in shown
        and not each.is_read
        and not re.search(r"\[\d+\]", each.expression)  # A list may be shorter.
    ]
    return {"shows": max(seen, key=lambda each: len(each.text)).expression} if seen else {}


def _holds(text: str, value: str) -> bool:
    return value in text if len(value) > 2 else value == text


def _stable(text: str, values: list[str]) -> str | None:
    given = {letters(word) for value in values for word in re.split(r"[\s@]", value)} - {""}
    words, counted = [], False
    for word in _NAMED.sub("*", text).split()[:_MOST_WORDS]:
        bare = letters(word)
        if _UNSTABLE.search(word) or bare in _DATE_WORDS or any(_holds(bare, g) for g in given):
            words.append("*")
        else:  # After a number, "item" and "items" are the same word.
            words.append(
                word.rstrip(".,:;!?").removesuffix("s") + "*" if counted and len(bare) > 3 else word
            )
        counted = word.isdigit() and len(word) < 4
    pattern = re.sub(r"\*( ?\*)+", "*", " ".join(words)).strip(" *")
    return pattern if len(letters(pattern)) > 1 else None
