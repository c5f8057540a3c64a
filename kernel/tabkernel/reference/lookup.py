"""Help and search, made from the commands' own definitions and a few recipes."""

import re
import textwrap

from tabkernel.reference.entries import Entry, entries, saved_skills
from tabkernel.reference.mcp_tools import EXECUTE
from tabkernel.reference.ranking import rank
from tabkernel_bridge.core.registry import commands
from tabkernel_bridge.policy.files import Files

_MOST_HITS = 20
_MOST_SKILLS = 50
_FILLER = "list|show|what|which|all|my|the|saved|available|existing|are|there|do|i|we|have|of|exist"
_ASKS_FOR_SKILLS = re.compile(rf"(({_FILLER})\s+)*skills(\s+({_FILLER}))*", re.IGNORECASE)


def _in_full(entry: Entry) -> str:
    example = textwrap.indent(entry.example, "    ")
    return f"{entry.heading}\n{textwrap.indent(entry.doc, '  ')}\n  Example:\n{example}"


def _listed(skills: list[Entry]) -> str:
    if not skills:
        return "There is no saved skill. compile_recording(fn, name) makes one."
    more = f"\n... and {len(skills) - _MOST_SKILLS} more. Search for the task."
    listed = (f"{each.example}\n{each.doc}" for each in skills[:_MOST_SKILLS])
    return "Saved skills:\n" + "\n".join(listed) + more * (len(skills) > _MOST_SKILLS)


def search(query: str, limit: int, files: Files | None) -> str:
    skills = saved_skills(files) if files else []
    if _ASKS_FOR_SKILLS.fullmatch(query.strip(" ?.")):
        return _listed(skills)
    hits = rank(query, (*entries(), *skills))[: min(limit, _MOST_HITS)]
    if not hits:
        return (
            f"Nothing matches. These are all the commands:\n{explain('smart')}\n{explain('bridge')}"
        )
    return "\n\n".join(map(_in_full, hits))


def explain(topic: str | None, files: Files | None = None) -> str:
    if not topic:
        return EXECUTE
    if topic == "smart":
        lines = sorted(command.signature("smart") for command in commands("smart").values())
        return "\n".join([*lines, "Each also takes timeout=, and each action until= and settle=."])
    if topic == "bridge":
        lines = sorted({command.signature("bridge") for command in commands("bridge").values()})
        return "\n".join(
            [
                *lines,
                "Page commands also take tab_id=. bridge.send_all([...]) runs several at once.",
            ]
        )
    named = [entry for entry in entries() if topic.removeprefix("smart.") in entry.names]
    return _in_full(named[0]) if named else search(topic, 3, files)
