"""The OS sandbox, which holds even if a cell gets past the language rules."""

import sys

from tabkernel_sandbox.confinement import probes, runtime


def build(workspace: str, memory_mb: int, file_size_mb: int) -> list[str]:
    """Confine this process, and return what it is then still able to do but should not be."""
    runtime.load_native_libraries()
    if sys.platform == "win32":
        return probes.gaps_in_job(memory_mb)
    from tabkernel_sandbox.confinement import limits

    limits.apply(memory_mb, file_size_mb)
    if sys.platform == "linux":
        from tabkernel_sandbox.confinement import linux

        linux.confine(workspace, runtime.readable_folders())
    elif sys.platform == "darwin":
        from tabkernel_sandbox.confinement import macos

        macos.confine(workspace, runtime.readable_folders())
    return probes.gaps(memory_mb)
