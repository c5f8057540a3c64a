"""Landlock for files and seccomp for everything else. Neither needs privileges."""

import contextlib
import errno
import fcntl
import os
import socket
import stat
import termios
from typing import Any

from landlock import FSAccess, LandlockError, Ruleset

_ALLOWED_CALLS = """
    read write readv writev pread64 pwrite64 recvfrom close lseek dup dup2 dup3 pipe pipe2
    open openat fstat newfstatat stat lstat statx access faccessat faccessat2 readlink readlinkat
    getdents64 getcwd mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 ftruncate
    fsync fdatasync mmap munmap mremap mprotect madvise brk futex rseq set_robust_list
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack setitimer restart_syscall
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time getrusage times
    poll ppoll select pselect6 sched_yield getrandom uname
    getpid gettid getppid getuid geteuid getgid getegid wait4 exit exit_group
"""
# Not F_SETOWN or F_SETLEASE, with which a process can signal or stall others.
_ALLOWED_FCNTL = (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL, fcntl.F_DUPFD_CLOEXEC)
_ALLOWED_IOCTL = (termios.TCGETS, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO)
# The exit signal, CLONE_CHILD_SETTID and CLONE_CHILD_CLEARTID: a plain fork, and so no threads.
_FORK_FLAGS = 0xFF | 0x01000000 | 0x00200000


def confine(workspace: str, readable: list[str]) -> None:
    """Apply whatever this kernel has. The probes then find out what that came to."""
    try:
        import pyseccomp as seccomp  # It looks for libseccomp, so it comes before Landlock.
    except (RuntimeError, OSError):
        seccomp = None  # type: ignore[assignment]
    # While it words an error, the library raises ValueError for a release such as 6.1.0+.
    with contextlib.suppress(LandlockError, ValueError):
        _restrict_files(workspace, readable)
    if seccomp:
        with contextlib.suppress(OSError):
            _ask_session_before_forking(seccomp)
        with contextlib.suppress(OSError):
            _refuse_risky_opens(seccomp)
            _allow_only_known_calls(seccomp)


def _restrict_files(workspace: str, readable: list[str]) -> None:
    reading = FSAccess.READ_FILE | FSAccess.READ_DIR
    writing = FSAccess.WRITE_FILE | FSAccess.TRUNCATE | FSAccess.MAKE_REG | FSAccess.MAKE_DIR
    moving = FSAccess.REMOVE_FILE | FSAccess.REMOVE_DIR | FSAccess.REFER
    ruleset = Ruleset()
    ruleset.allow(*readable, rules=reading)
    ruleset.allow(workspace, rules=(reading | writing | moving) & ruleset.restrict_rules)
    ruleset.allow(os.devnull, rules=FSAccess.READ_FILE | FSAccess.WRITE_FILE)
    try:
        ruleset.apply()  # type: ignore[no-untyped-call]
    finally:
        os.close(ruleset._fd)


def _ask_session_before_forking(seccomp: Any) -> None:
    """The session grants one fork for each standby. RLIMIT_NPROC would not bind root."""
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    rules.add_rule(seccomp.NOTIFY, "clone")
    rules.add_rule(seccomp.NOTIFY, "fork")
    rules.load()
    listener = seccomp._libseccomp.seccomp_notify_fd(rules._filter)
    with socket.socket(fileno=os.dup(0)) as lifeline:
        socket.send_fds(lifeline, [b"x"], [listener])
    os.close(listener)


def _refuse_risky_opens(seccomp: Any) -> None:
    def has(position: int, mask: int, value: int) -> Any:
        return seccomp.Arg(position, seccomp.MASKED_EQ, mask, value)

    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    refuse = seccomp.ERRNO(errno.EPERM)
    for call, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets a read-only open truncate a file.
        rules.add_rule(refuse, call, has(flags, os.O_ACCMODE | os.O_TRUNC, os.O_TRUNC))
        for bit in (stat.S_ISUID, stat.S_ISGID):
            rules.add_rule(
                refuse, call, has(flags, os.O_CREAT, os.O_CREAT), has(flags + 1, bit, bit)
            )
    rules.load()


def _allow_only_known_calls(seccomp: Any) -> None:
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    for call in [*_ALLOWED_CALLS.split(), "fork"]:
        rules.add_rule(seccomp.ALLOW, call)
    for call, commands in (("fcntl", _ALLOWED_FCNTL), ("ioctl", _ALLOWED_IOCTL)):
        for command in commands:
            rules.add_rule(seccomp.ALLOW, call, seccomp.Arg(1, seccomp.EQ, command))
    other_flags = ~_FORK_FLAGS & (2**64 - 1)
    rules.add_rule(seccomp.ALLOW, "clone", seccomp.Arg(0, seccomp.MASKED_EQ, other_flags, 0))
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")  # Its flags cannot be inspected.
    own_limits = seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0)
    rules.add_rule(seccomp.ALLOW, "prlimit64", *own_limits)
    rules.load()
