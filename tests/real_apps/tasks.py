"""What a task is, and ways to compare an answer with an app's data."""

import re
from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class Task:
    name: str
    prompt: str
    check: Callable

    def failure(self, app, answer=""):
        """Why the task is not done, or None."""
        try:
            self.check(app, answer)
        except AssertionError as error:
            return str(error) or "The app's data is not as the task asks."
        return None


class Tasks(dict):
    def add(self, prompt):
        """Decorates a check, which gives the task its name."""

        def register(check):
            self[check.__name__] = Task(check.__name__, prompt, check)
            return check

        return register


@dataclass
class Batch:
    """A task that changes data, for rows. Its cell is `_batch.py`, which defines `task`."""

    row: Callable  # From a number, a name and a note that may be empty, to the task's arguments.
    rejected: list[tuple[dict, str]]  # What spoils a row, and words of the app's answer to it.
    saved: Callable  # The app's records, as rows.
    prepare: Callable = lambda app: None


def same(found, wanted, what):
    assert found == wanted, f"{what}: found {found!r}, wanted {wanted!r}"


def one(found, what):
    found = list(found)
    assert len(found) == 1, f"{what}: found {len(found)}, wanted one"
    return found[0]


# These do not say what they wanted, which would give the answer away.


def gives_number(answer, wanted):
    numbers = re.findall(r"\d+(?:\.\d+)?", re.sub(r"(?<=\d),(?=\d{3})", "", answer))
    assert any(abs(float(each) - wanted) < 1e-6 for each in numbers), "The number is not right."


def names(answer, wanted, among=()):
    """All of `wanted` and no other of `among`, so that a dump of the page does not pass."""
    assert wanted, "The app no longer has the data that the task asks for."
    named = {each for each in {*wanted, *among} if re.search(rf"\b{re.escape(each)}\b", answer)}
    assert named >= set(wanted), "The answer lacks something."
    assert named == set(wanted), f"The answer should not have {sorted(named - set(wanted))[:3]}."
