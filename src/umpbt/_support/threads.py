"""Sharing work among Python threads, which the kernels allow by releasing the GIL.

A public function's `workers` is read once, by `threaded`, and then holds for everything that the call does.
"""

import functools
import operator
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

from umpbt._kernels.cancel import STOP, check_cancelled

T = TypeVar("T")
P = ParamSpec("P")

LEAST_PER_THREAD = 2**15  # elements; starting a thread costs about as much as the cheapest kernel on these

WORKERS = ContextVar("workers", default=1)


def check_workers(workers: Any) -> int:
    """The number of threads that `workers` asks for."""
    if isinstance(workers, bool) or not hasattr(workers, "__index__"):
        raise TypeError(f"workers must be an integer, not {workers!r}")
    if workers == -1:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if workers < 1:
        raise ValueError(f"workers must be at least 1, or -1 for every core, but is {workers}")
    return operator.index(workers)


def on_threads(workers: int, function: Callable[..., T], /, *arguments: Any, **keywords: Any) -> T:
    """Call the function, and let the kernels beneath it use this many threads."""
    token = WORKERS.set(workers)
    try:
        return function(*arguments, **keywords)
    finally:
        WORKERS.reset(token)


def threaded(function: Callable[P, T]) -> Callable[P, T]:
    """Put the function's `workers` keyword into effect, so that its body need not hand that on."""

    @functools.wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        if "workers" in keywords:
            return on_threads(check_workers(keywords["workers"]), function, *arguments, **keywords)
        return function(*arguments, **keywords)

    return call


def with_workers(workers: Any, function: Any, /, *arguments: Any) -> Any:
    """What `threaded` does, for a method that is too quick on single numbers to afford a wrapper."""
    return on_threads(max(check_workers(workers), WORKERS.get()), function, *arguments)


def wait_for(future: Future[T]) -> T:
    """`future.result()`, but in short waits, since on Windows Ctrl-C does not end one."""
    while not future.done():
        check_cancelled()
        wait([future], timeout=0.1)
    return future.result()


def map_slices(task: Callable[[slice], T], length: int, elements: int) -> list[T]:
    """Call `task` on slices that cover range(length), one per thread; `elements` measures the whole work.

    No thread outlives the call, so forking stays safe. If this thread is interrupted, the others' kernels raise too;
    a task that loops in Python should call `check_cancelled`.
    """
    threads = min(WORKERS.get(), length, elements // LEAST_PER_THREAD)
    if threads <= 1:
        return [task(slice(0, length))]
    first, *others = (slice(length * k // threads, length * (k + 1) // threads) for k in range(threads))
    stop = threading.Event()
    with ThreadPoolExecutor(threads - 1, initializer=STOP.set, initargs=(stop,)) as pool:
        try:
            futures = [pool.submit(on_threads, 1, task, part) for part in others]
            return [on_threads(1, task, first), *map(wait_for, futures)]
        finally:
            stop.set()
