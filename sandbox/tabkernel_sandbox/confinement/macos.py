"""A Seatbelt profile."""

import ctypes


def profile(readable_count: int) -> str:
    """Paths are parameters, so that no folder name can become part of the profile."""
    readable = " ".join(f'(subpath (param "READ{n}"))' for n in range(readable_count))
    return f"""
        (version 1)
        (deny default)
        (allow process-fork sysctl-read file-read-metadata)
        (allow signal (target self))
        (allow file-read* {readable} (subpath "/usr/lib") (subpath "/System/Library"))
        (allow file-read* file-write-data (literal "/dev/null") (literal "/dev/urandom"))
        (allow file-read* file-write* (subpath (param "WORKSPACE")))
        (deny file-write-create (vnode-type SYMLINK))
        (deny file-link file-write-setugid)
    """


def confine(workspace: str, readable: list[str]) -> None:
    """If the system rejects the profile, the probes will say so."""
    parameters = ["WORKSPACE", workspace]
    for number, folder in enumerate(readable):
        parameters += [f"READ{number}", folder]
    array = (ctypes.c_char_p * (len(parameters) + 1))(*(each.encode() for each in parameters))
    error = ctypes.c_char_p()
    ctypes.CDLL("/usr/lib/libSystem.dylib").sandbox_init_with_parameters(
        profile(len(readable)).encode(), ctypes.c_uint64(0), array, ctypes.byref(error)
    )
