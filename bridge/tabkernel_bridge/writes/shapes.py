"""What a skill remembers of a write, and how another write differs from that."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field

from tabkernel_bridge.scripts.conventions import words
from tabkernel_bridge.writes.entered import Entry, SentField
from tabkernel_bridge.writes.log import Write

_ACTION_FIELD = words("ACTION_FIELD")
_KEYWORD = re.compile(r"[a-z_.-]{1,24}|DELETE|PUT|PATCH")
_MOST_KEYWORDS = 40


class Carried(BaseModel):
    model_config = ConfigDict(defer_build=True)
    fields: list[str]  # Any one of them will do.
    name: str  # For messages: the parameter, or else the field's label.


class Shape(BaseModel):
    model_config = ConfigDict(defer_build=True)
    method: str
    path: str  # With * for each part that may vary.
    host: str = ""  # Unless it is the page's own site.
    operation: str | None = None
    is_form: bool = False
    saves: bool = False  # The step is there to send it, so its content is compared.
    button: str = ""  # What the submit button adds to the form.
    carries: Annotated[dict[str, Carried], Field(max_length=500)] = {}  # By the key of an entry.
    keywords: dict[str, str] = {}  # Fields whose value is a word of the app's, and not entered.
    answer: dict[str, str] = {}

    @property
    def name(self) -> str:
        operation = f" ({self.operation})" if self.operation else ""
        return f"{self.method} {self.host}{self.path}{operation}"

    def has_address_of(self, write: Write) -> bool:
        url = urlsplit(write.url)
        found, wanted = (each.rstrip("/").split("/") for each in (url.path, self.path))
        return (
            (self.method, self.host) == (write.method, "" if write.is_same_site else url.hostname)
            and len(found) == len(wanted)
            and all(w in ("*", f) for f, w in zip(found, wanted, strict=True))
        )

    def is_like(self, write: Write) -> bool:
        is_same_call = (self.operation, self.is_form) == (write.operation, write.kind == "form")
        return is_same_call and self.has_address_of(write)

    def fault_in(
        self, write: Write, sent: list[SentField], entries: dict[str, Entry], is_strict: bool
    ) -> str | None:
        """Unless `is_strict`, a keyword counts only if its field says what is to be done."""
        if write.button != self.button:
            now, then = (repr(each) if each else "none" for each in (write.button, self.button))
            return f"its submit button sends {now}, and in the recording {then}"
        for path, word in keywords_in(sent).items():
            if self.keywords.get(path, word) != word and (is_strict or _ACTION_FIELD.search(path)):
                return f"it has {path}={word}, and in the recording {path}={self.keywords[path]}"
            if (
                _ACTION_FIELD.search(path)
                and word.lower() == "delete"
                and path not in self.keywords
            ):
                return f"it has {path}={word}, which the recording did not"
        faults = (
            _fault_in_value(carried, entries[key], sent)
            for key, carried in self.carries.items()
            if key in entries and entries[key].texts
        )
        return next(filter(None, faults), None)

    def fault_in_answer(self, answer: dict[str, str]) -> str | None:
        for key, then in self.answer.items():
            if (now := answer.get(key, then)) != then:
                return f"{key} is {now}, and in the recording it was {then}"
        return None


def _fault_in_value(carried: Carried, entry: Entry, sent: list[SentField]) -> str | None:
    own = [each for each in sent if each.path in carried.fields]

    def has_it(field: SentField) -> bool:
        return any(field.is_(each) or (len(each) > 2 and field.holds(each)) for each in entry.texts)

    if any(map(has_it, own)) or not (own or entry.has_changed):
        return None
    recorded = carried.fields[0]
    if other := next((each for each in sent if any(map(each.is_, entry.texts))), None):
        return f"{carried.name} is in the field {other.path}, and in the recording in {recorded}"
    state = "missing" if not own else "another value" if own[0].text.strip() else "empty"
    return f"it lacks {carried.name}: the field {recorded} is {state}"


def keywords_in(sent: list[SentField]) -> dict[str, str]:
    """A field that is sent several times says no one thing."""
    values: dict[str, set[str]] = {}
    for each in sent:
        values.setdefault(each.path, set()).add(each.text)
    single = {path: texts.pop() for path, texts in values.items() if len(texts) == 1}
    found = [each for each in single.items() if _KEYWORD.fullmatch(each[1])]
    return dict(sorted(found, key=lambda each: not _ACTION_FIELD.search(each[0]))[:_MOST_KEYWORDS])
