"""The command line. Each command imports what it needs only when it is run."""

import gc
import importlib
import io
import os
import sys

from tabkernel.environment import variable
from tabkernel.errors import SessionError
from tabkernel_bridge.core.errors import CodedError


def _dispatch(words: list[str]) -> int | str | None:
    if words[:1] == ["run"] and not any(word.startswith("-") for word in words):
        from tabkernel.cli.run import run_words

        return run_words(words[1:])  # With no flag it needs no parser, which is slow to build.
    from dataclasses import fields

    from tabkernel.cli.arguments import as_run, main_parser
    from tabkernel.settings import Settings

    arguments = as_run(words) or main_parser().parse_args(words)
    if arguments.version:
        from importlib.metadata import version

        print(f"tabkernel {version('tabkernel')}")
        return 0
    if not arguments.command:
        main_parser().print_help(sys.stderr)
        return 2
    for setting in fields(Settings):
        if setting.name in arguments:
            os.environ[variable(setting.name)] = str(getattr(arguments, setting.name))
    module = importlib.import_module(f"{__name__}.{arguments.command.replace('-', '_')}")
    status: int | str | None = module.run(arguments)
    return status


def main() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Whatever the console's code page.
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        status = _dispatch(sys.argv[1:])
    except SessionError as error:
        status = str(error)
    except CodedError as error:
        status = f"{error.code}: {error.message} {error.suggestion}"
    except BrokenPipeError:  # As in `| head`. Python would report it again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 141
    except KeyboardInterrupt:
        status = 130
    gc.freeze()  # Or Python would walk every object as it exits.
    sys.exit(status)
