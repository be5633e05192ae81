"""Running a study's tasks here, on threads, or on the caller's executor."""

import functools
import math
import os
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
from umpbt.simulation._tasks import LEAST_TASK_WORK, Study, Tally, Task, run_task, split

Seed: TypeAlias = "int | np.random.SeedSequence | np.random.BitGenerator | np.random.Generator | None"

MOST_POINTS = 10**7
MOST_DRAWS = 10**15
BACKLOG = 0.5  # seconds of work to keep on the caller's executor, whose size is unknown
MOST_PENDING_POINTS = 2**21  # in the tallies of that work, counting 1000 for each task itself
BAR_DELAY = 1  # seconds before a bar that was not asked for appears
REPLICATES = Domain("a whole number from 1 to 1e15", 1, MOST_DRAWS, whole=True)


def check_extent(grid: tuple[int, ...], replicates: object, keep_log_bf: bool) -> int:
    """The number of replicates, if a study of that many on this grid fits in memory and in a lifetime."""
    checked = REPLICATES.view(replicates, "replicates")
    if checked.ndim or isinstance(replicates, bool):
        raise TypeError(f"replicates must be one whole number, not {replicates!r}")
    points, count = math.prod(grid), int(checked)
    if points > MOST_POINTS:
        raise ValueError(f"a grid of shape {grid} needs too much memory: at most {MOST_POINTS:.0e} points are allowed")
    if points * count > MOST_DRAWS:
        raise ValueError(f"replicates must be at most {MOST_DRAWS // points} for {points} points, but is {count}")
    if keep_log_bf and 8 * points * count > (memory := os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")) / 2:
        raise ValueError(
            f"keep_log_bf needs {8e-9 * points * count:.3g} GB for these replicates, "
            f"which is over half of this machine's {1e-9 * memory:.3g} GB of memory"
        )
    return count


def run(study: Study, rng: Seed, workers: int | Executor, progress: bool | None) -> Tally:
    """The sum of the tasks' tallies, taken in order so that `workers` cannot change the rounding."""
    if not isinstance(workers, Executor):
        workers = check_workers(workers)
    tasks = split(study, _generator(rng))
    tally = Tally.empty(study.shape, study.replicates if study.keep_log_bf else None)
    if not tally.rejected.size:
        return tally
    with ExitStack() as stack:
        bar = _progress_bar(stack, study, progress)
        if isinstance(workers, Executor):
            most = max(32, MOST_PENDING_POINTS // (math.prod(study.shape[1:]) + 1000))
            finished = _submit(workers, run_task, tasks, 4, most)
        elif workers > 1:
            pool, stop = stack.enter_context(ThreadPoolExecutor(workers)), threading.Event()
            stack.callback(stop.set)
            finished = _submit(pool, functools.partial(run_task, stop=stop), tasks, 2 * workers, 2 * workers)
        else:
            finished = ((task, run_task(task)) for task in tasks)
        for task, part in finished:
            tally.absorb(part, *task.place)
            if bar is not None:
                bar.update(len(task.sources) * (task.place[1].stop - task.place[1].start))
    return tally


def _generator(rng: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        raise type(error)(f"rng must be a seed of at least 0 or a NumPy generator, not {rng!r}") from error


def _submit(
    executor: Executor, work: Callable[[Task], Tally], tasks: Iterator[Task], fewest: int, most: int
) -> Iterator[tuple[Task, Tally]]:
    """Like `executor.map`, with only as many tasks pending as have lately finished in a moment.

    That fills a cluster of any size, yet leaves little behind on an error or an interrupt. Cancelling
    instead would cost a round trip to Dask's scheduler for each task.
    """
    pending: deque[tuple[Task, Future[Tally], float]] = deque()
    finishes: deque[float] = deque(maxlen=most)
    quickest = math.inf
    while True:
        while len(pending) < max(fewest, len(finishes)) and (task := next(tasks, None)):
            pending.append((task, executor.submit(work, task), time.monotonic()))
        if not pending:
            return
        task, future, submitted = pending.popleft()
        yield task, future.result()
        finishes.append(now := time.monotonic())
        quickest = min(quickest, now - submitted)
        while finishes[0] < now - max(BACKLOG, 2 * quickest):
            finishes.popleft()


def _progress_bar(stack: ExitStack, study: Study, progress: bool | None) -> Any:
    total = study.shape[0] * study.replicates
    if progress is None:
        watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        if not watched or total * study.work < LEAST_TASK_WORK:
            return None
    elif not progress:
        return None
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        monitor_interval = 0  # the monitor is a thread that would outlive the run

    return stack.enter_context(Bar(total=total, unit=" draws", unit_scale=True, delay=0 if progress else BAR_DELAY))
