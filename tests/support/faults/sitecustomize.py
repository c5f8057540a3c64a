"""On PYTHONPATH, it makes a stage of the session fail once for each file that names the stage."""

import functools
import os
import pkgutil
import sys
from pathlib import Path


def _failing(original, trigger):
    @functools.wraps(original)
    def stage(*args, **kwargs):
        if trigger.exists():
            trigger.unlink()
            raise RuntimeError("injected")
        return original(*args, **kwargs)

    return stage


if "tabkernel.session" in sys.orig_argv:
    for name in os.environ["FAULT_STAGES"].split():
        path, _, attribute = name.rpartition(".")
        owner, trigger = pkgutil.resolve_name(path), Path(os.environ["FAULT_FOLDER"], name)
        setattr(owner, attribute, _failing(getattr(owner, attribute), trigger))
