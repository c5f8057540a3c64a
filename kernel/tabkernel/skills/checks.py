"""Chooses the stable URL and text that a replay expects after a step."""

import calendar
import json
import re
from urllib.parse import unquote, urlsplit

from tabkernel_bridge.core.errors import letters
from tabkernel_bridge.recording.format import Step

_MOST_WORDS = 5
# Messages and headings, best first. Rows and list items are data.
_TELLING_ROLES = ("status", "alert", "heading", "dialog", "paragraph", "text")
_LINE = re.compile(r'^(?:appeared|changed): (\w+) ("(?:\\.|[^"\\])*")', re.MULTILINE)
_DATE_WORDS = {
    word.lower()
    for names in (calendar.month_name, calendar.month_abbr, calendar.day_name, calendar.day_abbr)
    for word in names
} | {"am", "pm", "today", "tomorrow", "yesterday", "morning", "afternoon", "evening"}
_UNSTABLE = re.compile(r"\d|\[withheld|\[secret|[*…]|^[a-f]{8,}$|^[a-z]+(?:[A-Z][a-z]*){3,}$")


def expected_url(step: Step, values: list[str]) -> str | None:
    if not step.url.startswith("http") or (
        step.url == step.page and step.command != "browser_navigate"
    ):
        return None
    parts = urlsplit(step.url)
    route = f"#{parts.fragment.partition('?')[0]}" if parts.fragment.startswith(("/", "!/")) else ""
    slugs = {letters(value) for value in values} - {""}

    def varies(part: str) -> bool:
        return bool(_UNSTABLE.search(part)) or any(_holds(letters(part), slug) for slug in slugs)

    return "/".join(
        "*" if varies(p) and "#" not in p else p for p in unquote(parts.path + route).split("/")
    )


def expected_text(step: Step, values: list[str]) -> str | None:
    seen = [(role, _unquoted(text)) for role, text in _LINE.findall(step.changes)]
    # A new page without a heading reports its first words, which are menus and labels.
    roles = _TELLING_ROLES[:-1] if step.changes.startswith("new page:") else _TELLING_ROLES
    patterns = (_stable(text, values) for wanted in roles for role, text in seen if role == wanted)
    return next(filter(None, patterns), None)


def _unquoted(text: str) -> str:
    try:
        return str(json.loads(text))
    except ValueError:
        return ""


def _holds(text: str, value: str) -> bool:
    return value in text if len(value) > 2 else value == text


def _stable(text: str, values: list[str]) -> str | None:
    given = {letters(word) for value in values for word in re.split(r"[\s@]", value)} - {""}
    words, counted = [], False
    for word in re.sub(r"\[secret \w+\]", "*", text).split()[:_MOST_WORDS]:
        bare = letters(word)
        if _UNSTABLE.search(word) or bare in _DATE_WORDS or any(_holds(bare, g) for g in given):
            words.append("*")
        else:  # After a number, "item" and "items" are the same word.
            words.append(word.rstrip(".,:;!?").removesuffix("s") + "*" if counted else word)
        counted = word.isdigit() and len(word) < 4
    pattern = re.sub(r"\*( ?\*)+", "*", " ".join(words)).strip(" *")
    return pattern if len(letters(pattern)) > 1 else None
