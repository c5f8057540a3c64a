"""Starts and supervises the worker, whose every message is treated as hostile."""

from tabkernel.session.worker.process import Limits
from tabkernel.session.worker.supervisor import Worker

__all__ = ["Limits", "Worker"]
