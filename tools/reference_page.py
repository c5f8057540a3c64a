"""docs/reference.md, which `make docs` writes."""

import itertools
import sys

import tabkernel.reference.commands  # noqa: F401 - defining them registers them
from tabkernel_bridge.commands.frameworks import NAMESPACES
from tabkernel_bridge.core.registry import Command, distinct_commands

_OPENING = """\
# Reference

Made from the commands' definitions by `make docs`. Every command takes `timeout`, in milliseconds.
Those that use a page take `tab_id`, and actions take `until` and `settle`.
A `smart` method is also a `bridge`
type, named after it."""


def _described(command: Command) -> str:
    also = f" · `{command.type}`" if command.smart else ""
    words = " ".join(command.doc.split()).replace("*", r"\*").replace("<", r"\<")
    return f"- `{command.signature('smart' if command.smart else 'bridge')}`{also}\\\n  {words}"


def reference_page() -> str:
    parts = [_OPENING]
    by_topic = sorted(distinct_commands(), key=lambda command: command.topic)
    for topic, commands in itertools.groupby(by_topic, lambda command: command.topic):
        title = (sys.modules[topic].__doc__ or topic).partition(".")[0]
        parts += [f"## {title}", "\n".join(map(_described, commands))]
    rows = [
        f"| `smart.{name}.{method}` | {gives} |"
        for name, methods in NAMESPACES.items()
        for method, gives in methods.items()
    ]
    parts += ["## Framework namespaces", "\n".join(["| Method | Returns |", "|---|---|", *rows])]
    return "\n\n".join(parts) + "\n"
