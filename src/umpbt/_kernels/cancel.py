"""Stopping the kernels on a thread other than the main one, which alone is told of Ctrl-C."""

from concurrent.futures import CancelledError
from contextvars import ContextVar
from threading import Event

STOP: ContextVar[Event | None] = ContextVar("stop", default=None)  # set once this thread's work is no longer wanted


def check_cancelled() -> None:
    """Raise if this thread has been told to stop. Running kernels call this ten times a second."""
    stop = STOP.get()
    if stop is not None and stop.is_set():
        raise CancelledError
