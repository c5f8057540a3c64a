"""The kernel process, from its start to its exit."""

import asyncio
import contextlib
import json
import logging
import os
import signal
import sys
import threading
import time
from pathlib import Path
from typing import Any

import zmq
from ipykernel.kernelapp import IPKernelApp
from jupyter_client.connect import port_names

from tabkernel.errors import SettingsError
from tabkernel.framing import SIGNATURES_REMEMBERED
from tabkernel.session.jupyter.kernel import SessionKernel
from tabkernel.session.queue import is_running
from tabkernel.state import directory
from tabkernel.state.files import SOCKET_FOLDER_PREFIX
from tabkernel_bridge.chromium.launch import Chromium

_PARENT_CHECK_SECONDS = 0.2


class SessionApp(IPKernelApp):
    name = "tabkernel"
    kernel: SessionKernel
    profile_dir = None

    def _skip(self, *_: Any, **__: Any) -> None:
        """IPython's set-up, which would read profiles and import from the current folder."""

    init_pdb = init_path = init_profile_dir = init_config_files = load_config_file = _skip
    init_poller = init_crash_handler = _skip

    def init_control(self, context: Any) -> None:
        super().init_control(context)  # type: ignore[no-untyped-call]
        self.shell_channel_thread = None  # Subshells would run two cells at once.

    def configure_tornado_logger(self) -> None:
        """The last call of `init_iopub` before the socket passes to its thread."""
        # Welcome each client, not only the first.
        self.iopub_socket.setsockopt(zmq.XPUB_VERBOSE, 1)
        super().configure_tornado_logger()  # type: ignore[no-untyped-call]

    def begin(self, early_browser: Chromium | None) -> None:
        self.initialize()  # type: ignore[no-untyped-call]
        self.session.digest_history_size = SIGNATURES_REMEMBERED
        own_ports = [getattr(self, name) for name in port_names]
        ports = frozenset(own_ports if self.transport == "tcp" else ())
        self.log.setLevel(logging.WARNING)  # Otherwise debug records are made, only to be dropped.
        self.kernel.begin_session(ports, asyncio.get_event_loop(), early_browser)

    def start(self) -> None:
        signal.signal(signal.SIGINT, self._interrupt)
        # In a thread, because leaving a person's browser needs the event loop to go on.
        signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=self._exit).start())
        if parent := os.getenv("JPY_PARENT_PID"):
            threading.Thread(target=self._exit_with, args=(int(parent),), daemon=True).start()
        self._listed_as = self.kernel.name or f"_{os.getpid()}"
        with contextlib.suppress(
            OSError, SettingsError
        ):  # A private session can do without being found.
            directory.announce(
                self._listed_as, json.loads(Path(self.abs_connection_file).read_bytes())
            )
        super().start()  # type: ignore[no-untyped-call]
        self._exit()

    def _interrupt(self, *_: object) -> None:
        self.kernel.main_loop.call_soon_threadsafe(self.kernel.interrupt)

    def _exit_with(self, parent: int) -> None:
        if sys.platform == "win32":  # Jupyter gives a handle there, not a process id.
            import _winapi

            _winapi.WaitForSingleObject(parent, _winapi.INFINITE)
        else:
            while is_running(parent):
                time.sleep(_PARENT_CHECK_SECONDS)
        self._exit()

    def _exit(self) -> None:
        self.kernel.end_session()
        with contextlib.suppress(OSError):
            directory.connection_file(self._listed_as).unlink()
        folder = Path(self.abs_connection_file).parent
        if folder.name.startswith(SOCKET_FOLDER_PREFIX):  # Its client may have been killed.
            with contextlib.suppress(OSError):
                for file in folder.glob("kernel*"):
                    file.unlink()
                folder.rmdir()
        self.iopub_thread.stop()
        os._exit(0)
