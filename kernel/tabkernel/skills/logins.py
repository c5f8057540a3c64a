"""Finds the login that a recording begins with, which a replay skips when it is logged in."""

from tabkernel_bridge.policy.addresses import is_login_address
from tabkernel_bridge.recording.format import Step
from tabkernel_bridge.scripts.conventions import words

_LOGIN_WORDS = words("LOGIN_WORDS")
_ENTERING = ("browser_fill", "browser_type", "browser_check", "browser_select_option")


def login_steps(steps: list[Step]) -> list[Step]:
    """From the first one that has a target to the one that sends the password."""
    for end, step in enumerate(steps[:10]):
        before = [
            each
            for each in steps[:end]
            if each.command != "browser_navigate" or each is not steps[0]
        ]
        if step.command == "login" or _sends_password(step, before):
            found = [*before, step]
            is_plain = all(each.command in _ENTERING or _says_login(each) for each in before)
            has_target = "target" in found[0].targets and steps[0].command == "browser_navigate"
            return found if is_plain and has_target else []
    return []


def is_only_a_login(steps: list[Step]) -> bool:
    """It sends a password, and after that enters nothing."""
    typed = [at for at, step in enumerate(steps) if step.secret_origins]
    is_asked = any(
        each.command == "login" or is_login_address(each.page) or _says_login(each)
        for each in steps
    )
    later = steps[typed[0] + 1 :] if typed else []
    forms = sum(each.is_form for step in steps for each in step.writes)
    return (
        bool(typed and is_asked)
        and sum(bool(each.entry) for each in later) <= 1
        and forms <= len(typed)
    )


def _says_login(step: Step) -> bool:
    locators = step.targets["target"].locators if "target" in step.targets else []
    return any(_LOGIN_WORDS.search(each) for each in locators)


def _sends_password(step: Step, before: list[Step]) -> bool:
    passwords = sum(bool(each.secrets) for each in [*before, step] if _is_sensitive(each))
    sends = step.command not in _ENTERING or step.args.get("submit")
    return bool(passwords == 1 and sends and (is_login_address(step.page) or _says_login(step)))


def _is_sensitive(step: Step) -> bool:
    return "target" in step.targets and step.targets["target"].sensitive
