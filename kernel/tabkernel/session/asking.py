"""Takes a question about a write to the person: by the running request's client, or the web UI."""

import asyncio
import contextlib
import json
from collections.abc import Iterator

from tabkernel.errors import SessionError
from tabkernel.framing import Notice
from tabkernel.questions import CHOICES, decision_from, in_words
from tabkernel.session.queue import Turn
from tabkernel.state import servers
from tabkernel_bridge.writes.questions import Question, Questions

_STRICTNESS = ("allow", "ask", "deny")


def check_mode(own: str, wanted: str) -> None:
    """A session that was started with other settings must not pass for a restricted one."""
    if _STRICTNESS.index(own) < _STRICTNESS.index(wanted):
        raise SessionError(
            "policy_denied",
            f'This client has writes = "{wanted}", but the session was started with "{own}".',
            "End that session or use another. On a gateway, set writes there.",
        )


def _has_web_ui() -> bool:
    return bool(servers.ports())


@contextlib.contextmanager
def asking_through(questions: Questions, turn: Turn) -> Iterator[None]:
    """A question that its request leaves open has lost its asker, and counts as refused."""
    prompting: asyncio.Task[None] | None = None

    async def prompt(question: Question) -> None:
        assert turn.output
        answer = await turn.output.ask_person(f"{in_words(question.shown)}\n{CHOICES} ", False)
        if answer is not None or not _has_web_ui():
            questions.decide(question.id, decision_from(answer or ""))

    def announce(question: Question | None) -> bool:
        nonlocal prompting
        if prompting:
            prompting.cancel()
        can_answer = turn.can_ask or turn.is_from_notebook or _has_web_ui()
        if not question:
            turn.tell(Notice("answered", ""))
        elif turn.is_from_notebook and turn.output:
            prompting = asyncio.create_task(prompt(question))
        elif can_answer:
            turn.tell(Notice("question", json.dumps(question.shown | {"id": question.id})))
        return can_answer

    questions.announce = announce
    try:
        yield
    finally:
        questions.decide(None, "refuse")
        questions.announce = lambda question: False
