"""The page scripts: ES modules, joined into one source each so that they need no build step."""

import functools
import json
import os
import re
from pathlib import Path

_IMPORT = re.compile(r'\nimport \{[^}]*\} from "([^"]+)";')
_COMMENT = re.compile(r"\n *(?://.*|/\*\*(?:[^*]++|\*(?!/))*+\*/(?=\n))")


@functools.cache
def bundle(entry: str) -> str:
    """The module and all that it imports, in one scope. Top-level names must not clash."""
    sources: dict[str, str] = {}

    def add(path: str) -> None:
        if path not in sources:
            source = "\n" + Path(path).read_text(encoding="utf-8")
            for imported in _IMPORT.findall(source):
                add(os.path.normpath(f"{path}/../{imported}"))
            sources[path] = _COMMENT.sub("", _IMPORT.sub("", source).replace("\nexport ", "\n"))

    add(str(Path(__file__).parent / entry))
    return "".join(sources.values())


def installer(entry: str, settings: dict[str, object]) -> str:
    """Scripts for new documents take no arguments, so our own settings go in as a literal."""
    return f'(() => {{"use strict";\n{bundle(entry)}\ninstall({json.dumps(settings)});\n}})()'
