"""A Windows job object: a group of processes that ends when we do, however that happens."""

import contextlib
import subprocess
import sys
from typing import Any

assert sys.platform == "win32"

import psutil
import win32api
import win32con
import win32job
import win32process

# The clipboard, other programs' windows, the desktop, the system's settings and logging off.
_ALL_UI_RESTRICTIONS = 0xFF


class Job:
    def __init__(self, memory_mb: int | None = None) -> None:
        """With `memory_mb` it confines: one process, that much memory, and no desktop."""
        self._confines = bool(memory_mb)
        self.handle = win32job.CreateJobObject(None, "")
        kind = win32job.JobObjectExtendedLimitInformation
        limits = win32job.QueryInformationJobObject(self.handle, kind)
        basic = limits["BasicLimitInformation"]
        basic["LimitFlags"] = win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        if memory_mb:
            basic["LimitFlags"] |= (
                win32job.JOB_OBJECT_LIMIT_ACTIVE_PROCESS
                | win32job.JOB_OBJECT_LIMIT_PROCESS_MEMORY
                | win32job.JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
            )
            basic["ActiveProcessLimit"] = 1
            limits["ProcessMemoryLimit"] = memory_mb << 20
        win32job.SetInformationJobObject(self.handle, kind, limits)

    def start(self, command: list[str], flags: int, **options: Any) -> "subprocess.Popen[bytes]":
        """It runs no instruction before it is in the job, and so starts no child outside."""
        flags |= win32process.CREATE_SUSPENDED
        process = subprocess.Popen(command, creationflags=flags, **options)
        try:
            rights = win32con.PROCESS_SET_QUOTA | win32con.PROCESS_TERMINATE
            handle = win32api.OpenProcess(rights, False, process.pid)
            win32job.AssignProcessToJobObject(self.handle, handle)
            if self._confines:
                self._restrict_desktop()
            psutil.Process(process.pid).resume()
        except BaseException:
            process.kill()
            raise
        return process

    def _restrict_desktop(self) -> None:
        """Windows may refuse this to a job inside another, as under an MCP client."""
        with contextlib.suppress(win32api.error):
            limits = {"UIRestrictionsClass": _ALL_UI_RESTRICTIONS}
            kind = win32job.JobObjectBasicUIRestrictions
            win32job.SetInformationJobObject(self.handle, kind, limits)

    @property
    def is_empty(self) -> bool:
        kind = win32job.JobObjectBasicAccountingInformation
        return not win32job.QueryInformationJobObject(self.handle, kind)["ActiveProcesses"]

    def kill(self) -> None:
        win32job.TerminateJobObject(self.handle, 1)
