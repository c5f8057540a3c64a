"""The page scripts: ES modules, joined into one source each so that they need no build step."""

import functools
import json
import os
import re
from pathlib import Path

_IMPORT = re.compile(r'\nimport \{([^}]*)\} from "([^"]+)";')
_COMMENT = re.compile(r"\n *(?://.*|/\*\*(?:[^*]++|\*(?!/))*+\*/(?=\n))")


@functools.cache
def _modules(entry: str) -> dict[str, str]:
    """The module and all that it imports, by path, in the order in which they have to run."""
    sources: dict[str, str] = {}

    def add(path: str) -> None:
        if path not in sources:
            source = "\n" + Path(path).read_text(encoding="utf-8")
            for _, imported in _IMPORT.findall(source):
                add(os.path.normpath(f"{path}/../{imported}"))
            sources[path] = source

    add(str(Path(__file__).parent / entry))
    return sources


def _joined(sources: list[str]) -> str:
    return _COMMENT.sub("", _IMPORT.sub("", "".join(sources)).replace("\nexport ", "\n"))


@functools.cache
def bundle(entry: str) -> str:
    """In one scope, so top-level names must not clash."""
    return _joined([*_modules(entry).values()])


def _later_modules() -> dict[str, str]:
    return {k: v for k, v in _modules("on_demand.js").items() if k not in _modules("agent.js")}


@functools.cache
def _shared_names() -> str:
    """What the later modules import from those that are always loaded."""
    names = {
        name
        for path, source in _later_modules().items()
        for listed, imported in _IMPORT.findall(source)
        if os.path.normpath(f"{path}/../{imported}") in _modules("agent.js")
        for name in re.findall(r"\w+", listed)
    }
    return f"{{{', '.join(sorted(names))}}}"


@functools.cache
def on_demand() -> str:
    """A function that gives the agent the rest of its methods."""
    source = _joined([*_later_modules().values()])
    body = f'"use strict"; const {_shared_names()} = shared;\n{source}\nreturn ON_DEMAND;'
    return f"() => agent.extend((shared) => {{{body}}})"


def installer(entry: str, settings: dict[str, object]) -> str:
    """Scripts for new documents take no arguments, so our own settings go in as a literal."""
    shared = f", () => ({_shared_names()})" * (entry == "agent.js")
    call = f"install({json.dumps(settings)}{shared});"
    return f'(() => {{"use strict";\n{bundle(entry)}\n{call}\n}})()'
