"""`tabkernel install-kernel`, for when Jupyter lives in another environment, as with pipx."""

import argparse
import json
import sys
from pathlib import Path

from jupyter_client.kernelspec import KernelSpecManager

from tabkernel.connect.local import KERNELSPEC
from tabkernel_bridge.core.atomic import write_atomically


def run(arguments: argparse.Namespace) -> int | str:
    try:
        folder = KernelSpecManager().install_kernel_spec(
            str(KERNELSPEC), "tabkernel", user=not arguments.prefix, prefix=arguments.prefix
        )
    except OSError as error:
        return f"The kernel cannot be installed: {error}. Choose a folder of yours with --prefix."
    file = Path(folder, "kernel.json")
    spec = json.loads(file.read_text(encoding="utf-8"))
    spec["argv"][0] = sys.executable
    write_atomically(file, json.dumps(spec, indent=2).encode())
    print(f"Installed the kernel tabkernel in {folder}")
    return 0
