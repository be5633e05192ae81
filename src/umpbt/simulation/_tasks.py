"""Cutting a simulation into seeded tasks, and running one of them.

The cuts depend on the problem alone, so the numbers are the same wherever the tasks run.
"""

import itertools
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from umpbt._support.typing import FloatArray

# Work is measured in units of about 10 ns, the cost of one cell of a table.
BLOCK_WORK = 2**17  # held in memory at once
LEAST_TASK_WORK = 2**20
MOST_TASK_WORK = 2**24
SOURCE_WORK = 2**13  # setting up a source


class TestedDraws(NamedTuple):
    """Some tested draws, which run along the last axis."""

    log_bf: FloatArray  # NaN where a draw cannot be tested
    reject: NDArray[np.bool_]
    lost: int = 0  # tables with an empty row or column


class Source(Protocol):
    """A part of the grid that is drawn together. It must pickle."""

    def blocks(self, sizes: Iterable[int], total: int, generator: np.random.Generator) -> Iterator[TestedDraws]:
        """One block of each size; the sizes add up to `total`."""


class Study(NamedTuple):
    """A whole simulation."""

    source: Callable[[int], Source]  # by index along the first axis
    shape: tuple[int, ...]
    work: int  # in one replicate of one source
    replicates: int
    keep_log_bf: bool


class Tally(NamedTuple):
    """Sums over replicates, and perhaps each one's log Bayes factor."""

    rejected: NDArray[np.int64]
    untestable: NDArray[np.int64]
    lost: NDArray[np.int64]
    log_bf_share: FloatArray  # the sum over all the study's replicates is the mean, and so cannot overflow
    log_bf: FloatArray | None

    @classmethod
    def empty(cls, shape: tuple[int, ...], kept: int | None) -> "Tally":
        """A tally of nothing, with room for `kept` replicates."""
        rejected, untestable, lost = np.zeros((3, *shape), np.int64)
        return cls(rejected, untestable, lost, np.zeros(shape), None if kept is None else np.empty((*shape, kept)))

    def arranged(self, arrange: Callable[[Any], Any]) -> "Tally":
        """The tally with each array rearranged."""
        return Tally._make(None if array is None else arrange(array) for array in self)

    def absorb(self, part: "Tally", sources: slice, replicates: slice) -> None:
        """Add a task's tally."""
        with np.errstate(all="ignore"):
            for total, addition in zip(self[:4], part[:4], strict=True):
                np.add(total[sources], addition, out=total[sources])
        if self.log_bf is not None:
            self.log_bf[sources, ..., replicates] = part.log_bf


class Task(NamedTuple):
    """Some replicates of some sources, with a random stream of their own."""

    sources: list[Source]
    place: tuple[slice, slice]  # among the study's sources and replicates
    shape: tuple[int, ...]  # of one source
    block_size: int
    weight: float
    keep_log_bf: bool
    bit_generator: type[np.random.BitGenerator]
    seed: NDArray[np.uint32]


def split(study: Study, rng: np.random.Generator) -> Iterator[Task]:
    """The study's tasks, made as they are needed: short enough to share out, and long enough for a cluster."""
    count, replicates = study.shape[0], study.replicates
    source_work = study.work * replicates + SOURCE_WORK
    task_work = min(max(count * source_work // 64, LEAST_TASK_WORK), MOST_TASK_WORK)
    sources_each, replicates_each = max(1, task_work // source_work), max(1, task_work // study.work)
    entropy = rng.bit_generator.random_raw(4)
    index = itertools.count()
    for first in range(0, count, sources_each):
        sources = [study.source(k) for k in range(first, min(first + sources_each, count))]
        for start in range(0, replicates, replicates_each):
            yield Task(
                sources,
                (slice(first, first + len(sources)), slice(start, min(start + replicates_each, replicates))),
                study.shape[1:],
                max(1, BLOCK_WORK // study.work),
                1 / replicates,
                study.keep_log_bf,
                type(rng.bit_generator),
                np.array([*entropy, next(index)], "<u8").view("<u4"),
            )


def run_task(task: Task, stop: threading.Event | None = None) -> Tally:
    """Draw, test and add up, a block at a time. Once `stop` is set the tally is left unfinished."""
    generator = np.random.Generator(task.bit_generator(task.seed))
    total = task.place[1].stop - task.place[1].start
    tally = Tally.empty((len(task.sources), *task.shape), total if task.keep_log_bf else None)
    starts = range(0, total, task.block_size)
    with np.errstate(all="ignore"):
        for k, source in enumerate(task.sources):
            sizes = (min(task.block_size, total - start) for start in starts)
            blocks = source.blocks(sizes, total, generator)
            for start in starts:
                if stop and stop.is_set():
                    return tally
                block = next(blocks)
                shares = block.log_bf * task.weight
                missing = np.isnan(shares)
                if missing.any():
                    tally.untestable[k] += missing.sum(axis=-1)
                    shares[missing] = 0
                tally.log_bf_share[k] += shares.sum(axis=-1)
                tally.rejected[k] += block.reject.sum(axis=-1)
                tally.lost[k] += block.lost
                if tally.log_bf is not None:
                    tally.log_bf[k, ..., start : start + task.block_size] = block.log_bf
    return tally
