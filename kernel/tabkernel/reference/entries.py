"""What can be looked up: the commands, and recipes for tasks that take more than one."""

import functools
import tomllib
from dataclasses import dataclass
from pathlib import Path

import tabkernel.reference.commands  # noqa: F401 - defining them registers them
from tabkernel.reference.synonyms import other_words_for
from tabkernel.skills import folder
from tabkernel.skills.offering import call_of
from tabkernel.untrusted_text import fenced, printable
from tabkernel_bridge.commands.frameworks import NAMESPACES
from tabkernel_bridge.core.registry import Command, distinct_commands
from tabkernel_bridge.policy.files import Files


@dataclass(frozen=True)
class Entry:
    heading: str
    names: tuple[str, ...]
    keywords: str
    doc: str
    example: str


def _for_command(command: Command) -> Entry:
    heading = command.signature("smart" if command.smart else "bridge")
    also = f'\nIts bridge type is "{command.type}".' if command.smart else ""
    return Entry(
        heading, tuple(command.names), command.keywords, command.doc + also, command.example
    )


def _for_namespace(name: str) -> Entry:
    methods = NAMESPACES[name]
    lines = [
        f"{method}({'target' * (method == 'get_state')}): {gives}."
        for method, gives in methods.items()
    ]
    example = f'if hasattr(smart, "{name}"):\n    print(smart.{name}.{next(iter(methods))}())'
    doc = "\n".join([f"Present while the page uses {name}.", *lines])
    return Entry(f"smart.{name}", (*(f"{name}.{m}" for m in methods), name), "", doc, example)


def saved_skills(files: Files) -> list[Entry]:
    """A cell wrote each description, perhaps at a page's bidding, so it is fenced."""
    found = []
    for skill in folder.saved(files):
        words = " ".join([skill.name, skill.description, *skill.steps[:100], *skill.parameters])
        doc = fenced(printable(skill.description))
        found.append(
            Entry(
                f"Saved skill: {skill.name}",
                (skill.name,),
                f"skill {words} {' '.join(skill.sites)} {other_words_for(words)}",
                doc,
                call_of(skill, 30),
            )
        )
    return found


@functools.cache
def entries() -> tuple[Entry, ...]:
    recipes = tomllib.loads(Path(__file__).with_name("recipes.toml").read_text(encoding="utf-8"))
    return (
        *map(_for_command, distinct_commands()),
        *map(_for_namespace, NAMESPACES),
        *(
            Entry(
                f"Recipe: {title}", (title,), each["keywords"], each["doc"], each["example"].strip()
            )
            for title, each in recipes.items()
        ),
    )
