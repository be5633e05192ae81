"""Sharing work among Python threads, which the kernels allow by releasing the GIL."""

import operator
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np

from umpbt import _core
from umpbt._arrays import as_floats, is_container, is_lazy

T = TypeVar("T")

LEAST_PER_THREAD = 2**15  # elements; starting a thread costs about as much as the cheapest kernel on these


def check_workers(workers: Any) -> int:
    """The number of threads that `workers` asks for."""
    if isinstance(workers, bool) or not hasattr(workers, "__index__"):
        raise TypeError(f"workers must be an integer, not {workers!r}")
    if workers == -1:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if workers < 1:
        raise ValueError(f"workers must be at least 1, or -1 for every core, but is {workers}")
    return operator.index(workers)


def map_slices(task: Callable[[slice], T], length: int, elements: int, workers: int) -> list[T]:
    """Call `task` on slices that cover range(length), one per thread; `elements` measures the whole work.

    No thread outlives the call, so forking stays safe.
    """
    threads = max(1, min(workers, length, elements // LEAST_PER_THREAD))
    first, *others = (slice(length * k // threads, length * (k + 1) // threads) for k in range(threads))
    if not others:
        return [task(first)]
    with ThreadPoolExecutor(threads - 1) as pool:
        futures = [pool.submit(task, part) for part in others]
        return [task(first), *(future.result() for future in futures)]


def run_threaded(ufunc: np.ufunc, arguments: tuple[Any, ...], workers: int) -> Any:
    """`ufunc(*arguments)`, split along the longest axis."""
    containers = [argument for argument in arguments if is_container(argument)]
    if len(containers) > 1 or any(map(is_lazy, containers)):
        return ufunc(*arguments)  # the containers align and schedule themselves
    inputs = np.broadcast_arrays(*(as_floats(argument, ufunc.__name__) for argument in arguments))
    shape, size = inputs[0].shape, inputs[0].size
    if size < 2 * LEAST_PER_THREAD or (containers and ufunc.nout > 1):
        return ufunc(*arguments)
    axis = 0 if shape[0] >= 8 * workers else int(np.argmax(shape))
    outputs = tuple(np.empty(shape) for _ in range(ufunc.nout))

    def task(part: slice) -> None:
        index = (slice(None),) * axis + (part,)
        ufunc(*(array[index] for array in (*inputs, *outputs)))

    map_slices(task, shape[axis], size, workers)
    if containers:
        return _core.second(containers[0], outputs[0])
    return outputs if ufunc.nout > 1 else outputs[0]
