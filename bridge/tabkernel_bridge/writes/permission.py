"""The setting `writes`: which writes may leave the browser, and who decides."""

import re
from collections.abc import Callable
from typing import Literal
from urllib.parse import urlsplit

from tabkernel_bridge.core.errors import BrowserError, denied
from tabkernel_bridge.core.secrets import Secrets, origin_of
from tabkernel_bridge.network.analytics import ANALYTICS
from tabkernel_bridge.policy.addresses import is_login_address
from tabkernel_bridge.policy.write_rules import SOCKET, allows, line_for, rule_for
from tabkernel_bridge.scripts.conventions import words
from tabkernel_bridge.writes.account import fields_shown
from tabkernel_bridge.writes.entered import flattened
from tabkernel_bridge.writes.log import Write
from tabkernel_bridge.writes.questions import Questions

Mode = Literal["allow", "ask", "deny"]
_LOGIN_WORDS, _LOGIN_ADDRESS = words("LOGIN_WORDS"), words("LOGIN_ADDRESS")
_GRAPHQL_PATH = re.compile(r"graphql|\bgql\b", re.IGNORECASE)
_READ_ONLY = "writes are denied"
_ASK_USER = "Tell the user. Only they can change the setting `writes`, or the policy file."
_NO_WAY_TO_ASK = (
    "Tell the user. They are asked by an MCP client with elicitation, in a terminal or a notebook, "
    "or in the web UI while `tabkernel serve` runs."
)


def kind_of(write: Write) -> str:
    return rule_for(write.method, write.url, write.operation, write.fields, write.button)


class Permission:
    def __init__(
        self, mode: Mode, rules: list[str], secrets: Secrets, is_persons: Callable[[], bool]
    ) -> None:
        self.mode = mode
        self.questions = Questions()
        # Since then a page's requests may be a cell's own work, whatever they look like.
        self.scripted_at = float("-inf")
        self._rules = [*rules]
        self._secrets = secrets
        self._is_persons = is_persons
        self._refused_kinds: set[str] = set()

    def passes_as_query(self, url: str, page_loaded_at: float) -> bool:
        """For a GraphQL query. Any other address might act, whatever the body says."""
        return bool(_GRAPHQL_PATH.search(urlsplit(url).path)) or self.scripted_at < page_loaded_at

    async def refusal(self, write: Write, page_loaded_at: float) -> BrowserError | None:
        if self._is_allowed(write) or self._is_persons() or self._logs_in(write, page_loaded_at):
            return None
        rule = kind_of(write)
        is_incidental = write.kind == "beacon" or write.is_background or ANALYTICS.search(write.url)
        if self.mode == "deny" or is_incidental:
            return self._refused(write, _READ_ONLY, rule)
        write.is_held = True
        try:
            async with self.questions.turn:
                return None if self._is_allowed(write) else await self._ask(write, rule)
        finally:
            write.is_held = False

    async def _ask(self, write: Write, rule: str) -> BrowserError | None:
        decision: str = "refuse"
        if write.is_asked_for or rule not in self._refused_kinds:
            decision = await self.questions.ask(
                self._shown(write, rule), lambda: write.state == "pending"
            )
        if decision == "kind":
            self._rules.append(rule)
        if decision in ("once", "kind"):
            return None
        self._refused_kinds.add(rule)
        return self._refused(
            write, "the user refused it" if decision == "refuse" else decision, rule
        )

    def _is_allowed(self, write: Write) -> bool:
        sent = write.method, write.url, write.operation, write.fields
        return any(allows(each, *sent) for each in self._rules)

    def _logs_in(self, write: Write, page_loaded_at: float) -> bool:
        """A form that sets a password has it twice, or says nothing of logging in."""
        says_login = is_login_address(write.url) or _LOGIN_ADDRESS.search(write.operation or "")
        passwords = [e for e in flattened(write.fields) if self._secrets.is_password(e.text)]
        if len(passwords) == 1:
            is_login = bool(says_login or _LOGIN_WORDS.search(write.caption))
        else:  # The first page of a login takes only the user's name.
            is_login = bool(says_login) and write.step == "login" and not passwords
        return is_login and self.scripted_at < page_loaded_at

    def _shown(self, write: Write, rule: str) -> dict[str, object]:
        redact = self._secrets.redact_stored
        return {
            "site": origin_of(write.url),
            "button": redact(write.caption),
            "request": redact(write.name),
            "kind": redact(rule),
            "fields": fields_shown(write, redact) if write.is_readable else {"…": "cannot be read"},
        }

    def _refused(self, write: Write, why: str, rule: str) -> BrowserError:
        write.error = why
        message = f"{write.name} was not sent: {why}."
        if why == _READ_ONLY:
            what = "If it may be used" if write.method == SOCKET else "If it only reads"
            message += (
                f" {what}, the user can add this under [writes] in the policy: {line_for(rule)}"
            )
        error = denied(message, _NO_WAY_TO_ASK if why.startswith("nobody") else _ASK_USER)
        error.details["write"] = self._shown(write, rule)
        return error
