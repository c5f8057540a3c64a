"""Refuses to compile a run that did not do its task, since a replay would accept the same."""

from tabkernel.skills import checks
from tabkernel.skills.markdown import in_words
from tabkernel.skills.planning import is_save
from tabkernel.skills.tidying import same_field
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.recording.format import Step


def refuse_if_failed(steps: list[Step]) -> None:
    last, usual = checks.last_action(steps), set[str]()
    for at, step in enumerate(steps):
        later = steps[at + 1 :]
        if step.differed and not any(same_field(step, e) and not e.differed for e in later):
            raise _refusal(step, "its field did not keep the value")
        trouble = _trouble(step, usual, step is last)
        usual |= {*checks.errors_of(step)}
        if trouble and not any(_makes_up_for(step, each) for each in later):
            raise _refusal(step, trouble)


def _trouble(step: Step, usual: set[str], is_last: bool) -> str | None:
    """`usual` are errors that earlier steps showed too, such as a banner."""
    saves = [each for each in step.writes if is_save(each)]
    if saves and all(each.doubt for each in saves):
        return saves[-1].doubt
    role = step.targets["target"].role if "target" in step.targets else ""
    only_leads_on = step.command == "browser_navigate" or (
        role == "link" and checks.has_moved(step)
    )
    is_an_answer = saves or (is_last and not (only_leads_on or checks.is_quiet(step)))
    errors = [each for each in checks.errors_of(step) if each not in usual]
    if any(each.is_success for each in step.seen):
        return None
    said = step.complaints or (errors if is_an_answer else [])
    return f"the page said {said[0][:200]!r}" if said else None


def _makes_up_for(failed: Step, step: Step) -> bool:
    is_clean = not (step.complaints or {*checks.errors_of(step)} & {*checks.errors_of(failed)})
    has_saved = any(is_save(each) and not each.doubt for each in step.writes)
    return is_clean and (has_saved or same_field(failed, step))


def _refusal(step: Step, why: str) -> BrowserError:
    return BrowserError(
        "invalid_argument",
        f"The run failed at step {step.number} ({in_words(step, [], False)}): {why.rstrip('.')}.",
        "A skill made from it would accept that too. Run it again so that it works, and compile "
        "that. smart.steps() lists the steps.",
    )
