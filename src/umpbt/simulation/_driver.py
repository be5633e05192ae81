"""Running a study's chunks here, on threads, or on the caller's executor."""

import math
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, TypeAlias

import numpy as np

from umpbt._support.threads import check_workers
from umpbt._support.validation import Domain
from umpbt.simulation._chunks import LEAST_CHUNK_WORK, SUMS, Chunk, Source, Study, Totals, split

Seed: TypeAlias = "int | np.random.SeedSequence | np.random.BitGenerator | np.random.Generator | None"

MOST_POINTS = 10**7
MOST_DRAWS = 10**15
BACKLOG = 0.5  # seconds of work to keep on the caller's executor, whose size is unknown
MOST_PENDING_POINTS = 2**21  # in the totals of that work, counting 1000 for each chunk itself
BAR_DELAY = 1  # seconds before a bar that was not asked for appears
REPLICATES = Domain("a whole number from 1 to 1e15", 1, MOST_DRAWS, whole=True)


def check_extent(grid: tuple[int, ...], replicates: object) -> int:
    """The number of replicates, if a study of that many on this grid fits in memory and in a lifetime."""
    checked = REPLICATES.view(replicates, "replicates")
    if checked.ndim or isinstance(replicates, bool):
        raise TypeError(f"replicates must be one whole number, not {replicates!r}")
    points, count = math.prod(grid), int(checked)
    if points > MOST_POINTS:
        raise ValueError(f"a grid of shape {grid} needs too much memory: at most {MOST_POINTS:.0e} points are allowed")
    if points * count > MOST_DRAWS:
        raise ValueError(f"replicates must be at most {MOST_DRAWS // points} for {points} points, but is {count}")
    return count


@np.errstate(all="ignore")
def run(
    study: Study, source: Callable[[int], Source], rng: Seed, workers: int | Executor, progress: bool | None
) -> Totals:
    """The sum of the chunks' totals, taken in order so that `workers` cannot change the rounding."""
    try:
        generator = np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        raise type(error)(f"rng must be a seed of at least 0 or a NumPy generator, not {rng!r}") from error
    totals = {name: np.zeros(study.shape) for name in SUMS}
    try:
        if study.keep_log_bf:
            totals["log_bf"] = np.empty((*study.shape, study.replicates))
    except MemoryError as error:
        raise ValueError(f"keep_log_bf needs more memory than this machine can give: {error}") from None
    chunks = split(study, source, generator) if math.prod(study.shape) else iter(())
    with ExitStack() as stack:
        if isinstance(workers, Executor):
            finished = _submit(workers, chunks, 4, max(32, MOST_PENDING_POINTS // (math.prod(study.shape[1:]) + 1000)))
        elif (threads := check_workers(workers)) > 1:
            pool, stop = stack.enter_context(ThreadPoolExecutor(threads)), threading.Event()
            stack.callback(stop.set)
            finished = _submit(pool, chunks, 2 * threads, 2 * threads, stop)
        else:
            finished = ((chunk, chunk.run()) for chunk in chunks)
        bar = _progress_bar(stack, study, progress)
        for chunk, found in finished:
            for index, part in found.items():
                for name in SUMS:
                    totals[name][index] += part[name]
                if study.keep_log_bf:
                    totals["log_bf"][index, ..., chunk.replicates.start : chunk.replicates.stop] = part["log_bf"]
            if bar is not None:
                bar.update(len(chunk.sources) * len(chunk.replicates))
    return totals


def _submit(
    executor: Executor, chunks: Iterator[Chunk], fewest: int, most: int, stop: threading.Event | None = None
) -> Iterator[tuple[Chunk, dict[int, Totals]]]:
    """Like `executor.map`, with only as many chunks pending as have lately finished in a moment.

    That fills a cluster of any size, yet leaves little behind on an error or an interrupt. Cancelling
    instead would cost a round trip to Dask's scheduler for each chunk.
    """
    pending: deque[tuple[Chunk, Future[dict[int, Totals]], float]] = deque()
    finishes: deque[float] = deque(maxlen=most)
    quickest = math.inf
    while True:
        while len(pending) < max(fewest, len(finishes)) and (chunk := next(chunks, None)):
            pending.append((chunk, executor.submit(chunk.run, stop), time.monotonic()))
        if not pending:
            return
        chunk, future, submitted = pending.popleft()
        yield chunk, future.result()
        finishes.append(now := time.monotonic())
        quickest = min(quickest, now - submitted)
        while finishes[0] < now - max(BACKLOG, 2 * quickest):
            finishes.popleft()


def _progress_bar(stack: ExitStack, study: Study, progress: bool | None) -> Any:
    total, delay = study.shape[0] * study.replicates, 0
    if progress is None:
        watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        progress, delay = watched and total * study.work >= LEAST_CHUNK_WORK, BAR_DELAY
    if not progress:
        return None
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        monitor_interval = 0  # the monitor is a thread that would outlive the run

    return stack.enter_context(Bar(total=total, unit=" draws", unit_scale=True, delay=delay))
