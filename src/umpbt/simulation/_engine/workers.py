"""Running tasks here, on threads, or on the caller's executor. Their reports come back in order."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import TypeAlias

from umpbt._kernels.cancel import STOP
from umpbt._support.threads import check_workers, wait_for
from umpbt.simulation._engine.tasks import Report, Task

BACKLOG = 0.5  # seconds of work to keep on the caller's executor, whose size is unknown
FEWEST_PENDING = 4
MOST_PENDING = 2048

Runner: TypeAlias = Callable[[Iterator[Task]], Iterator[list[Report]]]


def start_workers(workers: int | Executor, stack: ExitStack) -> Runner:
    """The way to run tasks on these workers. Threads that it starts end with the stack."""
    if isinstance(workers, Executor):
        return lambda tasks: _submit(workers, tasks, FEWEST_PENDING, MOST_PENDING)
    if (threads := check_workers(workers)) == 1:
        return lambda tasks: (task.run() for task in tasks)
    stop = threading.Event()
    pool = stack.enter_context(ThreadPoolExecutor(threads, initializer=STOP.set, initargs=(stop,)))
    stack.callback(stop.set)
    return lambda tasks: _submit(pool, tasks, 2 * threads, 2 * threads, stop)


def _submit(
    executor: Executor, tasks: Iterator[Task], fewest: int, most: int, stop: threading.Event | None = None
) -> Iterator[list[Report]]:
    """Like `executor.map`, with only as many tasks pending as have lately finished in a moment.

    That fills a cluster of any size, yet leaves little behind on an error or an interrupt. Cancelling
    instead would cost a round trip to Dask's scheduler for each task. The moment is at least two round trips of the
    longest recent task, since tasks lengthen as batches grow.
    """
    pending: deque[tuple[Future[list[Report]], float]] = deque()
    finishes: deque[float] = deque(maxlen=most)
    durations: deque[float] = deque(maxlen=most)  # of the same tasks
    latency = math.inf
    while True:
        while len(pending) < max(fewest, len(finishes)) and (task := next(tasks, None)):
            pending.append((executor.submit(task.run, stop), time.monotonic()))
        if not pending:
            return
        future, submitted = pending.popleft()
        yield (reports := wait_for(future))
        finishes.append(now := time.monotonic())
        durations.append(sum(report.seconds for report in reports))
        latency = min(latency, now - submitted - durations[-1])
        moment = max(BACKLOG, 2 * (latency + max(durations)))
        while finishes[0] < now - moment:
            finishes.popleft()
            durations.popleft()
