"""The command line. Each command imports what it needs only when it is run."""

import importlib
import io
import os
import sys
from dataclasses import fields

from tabkernel.cli.arguments import as_run, main_parser
from tabkernel.errors import SessionError
from tabkernel.settings import Settings, variable
from tabkernel_bridge.core.errors import CodedError


def main() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Whatever the console's code page.
            stream.reconfigure(encoding="utf-8", errors="replace")
    arguments = as_run(sys.argv[1:]) or main_parser().parse_args()
    if arguments.version:
        from importlib.metadata import version

        print(f"tabkernel {version('tabkernel')}")
        return
    if not arguments.command:
        main_parser().print_help(sys.stderr)
        sys.exit(2)
    for setting in fields(Settings):
        if setting.name in arguments:
            os.environ[variable(setting.name)] = str(getattr(arguments, setting.name))
    module = importlib.import_module(f"{__name__}.{arguments.command.replace('-', '_')}")
    try:
        sys.exit(module.run(arguments))
    except SessionError as error:
        sys.exit(str(error))
    except CodedError as error:
        sys.exit(f"{error.code}: {error.message} {error.suggestion}")
    except BrokenPipeError:  # As in `| head`. Python would report it again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except KeyboardInterrupt:
        sys.exit(130)
