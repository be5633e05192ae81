"""Cutting a study into seeded batches, and running some of them.

A batch's size and its random stream depend on the seed, on its source and on its place among the replicates, and on
nothing else. So its numbers are the same wherever it runs, and whatever else the study holds.
"""

from __future__ import annotations

import functools
import hashlib
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from umpbt._support.typing import FloatArray
from umpbt.simulation._engine.tally import Outcomes, Progress, Tally

# Where the cost of a draw is unknown, batches start small and grow. A slow study then still shares out and saves its
# work in short steps, and a quick one soon reaches batches that spread Python's overhead.
FIRST_BATCH = 16
GROWTH = 4  # a batch is at most this fraction of the replicates before it
LARGEST_BATCH = 2**15
BATCH_NUMBERS = 2**17  # of data, which is a megabyte and stays in the cache


class Block(NamedTuple):
    """Some replicates that are in memory together."""

    outcomes: Outcomes
    numbers: int = 1  # in the data of one replicate


class Source(Protocol):
    """Some points of a study that are drawn together. It must pickle."""

    @property
    def stream(self) -> bytes:
        """What tells its random numbers from those of other sources."""

    @property
    def batch(self) -> int | None:
        """The replicates in a batch, or None to let batches grow."""

    def blocks(self, rng: np.random.Generator, size: int) -> Iterator[Block]:
        """Draw and test one batch."""


class Batch(NamedTuple):
    """The replicates that one random stream serves."""

    start: int
    size: int
    cut_short: bool  # by the end of the study


def batches(source: Source, start: int, replicates: int, numbers: int) -> Iterator[Batch]:
    """The source's batches from `start` on, where its data are known to hold so many numbers for each replicate."""
    largest = min(max(BATCH_NUMBERS // max(numbers, 1), 2), LARGEST_BATCH)
    while start < replicates:
        size = source.batch or (min(max(start // GROWTH, FIRST_BATCH), largest) if start else FIRST_BATCH)
        yield Batch(start, min(size, replicates - start), start + size > replicates)
        start += size


class Assignment(NamedTuple):
    """Consecutive batches of the source that has this index."""

    index: int  # type: ignore[assignment]
    source: Source
    batches: list[Batch]


class Report(NamedTuple):
    """What an assignment came to."""

    index: int  # type: ignore[assignment]
    start: int
    progress: Progress
    seconds: float
    log_bf: list[FloatArray]  # each block's, if they are kept


@functools.cache
def keep_memory_warm() -> None:
    """Until it has freed one larger block, glibc returns each batch's arrays to the system, and faults them in anew.

    That would add half to a quick study's time. This block is never touched, so it takes no memory.
    """
    np.empty(16 * BATCH_NUMBERS)


@dataclass(frozen=True)
class Task:
    """What a worker is sent."""

    assignments: list[Assignment]
    seed: int
    binned: bool
    keep_log_bf: bool

    def run(self, stop: threading.Event | None = None) -> list[Report]:
        """Do the assignments. Once `stop` is set, nobody waits for the answer."""
        keep_memory_warm()
        stopped = stop.is_set if stop else lambda: False
        return [self._do(assignment, stopped) for assignment in self.assignments if not stopped()]

    def _do(self, assignment: Assignment, stopped: Callable[[], bool]) -> Report:
        began, whole, rest, numbers = time.perf_counter(), Tally(), Tally(), 0
        kept: list[FloatArray] = []
        for batch, block in self._blocks(assignment):
            (rest if batch.cut_short else whole).add(block.outcomes, self.binned)
            numbers = numbers or block.numbers
            if self.keep_log_bf:
                kept.append(block.outcomes[0, "log_bf"])
            if stopped():
                break
        seconds = time.perf_counter() - began
        return Report(assignment.index, assignment.batches[0].start, Progress(whole, rest, numbers), seconds, kept)

    def _blocks(self, assignment: Assignment) -> Iterator[tuple[Batch, Block]]:
        for batch in assignment.batches:
            digest = hashlib.sha256(b"%x %x %b" % (self.seed, batch.start, assignment.source.stream)).digest()
            rng = np.random.Generator(np.random.PCG64(np.frombuffer(digest, "<u4", 4)))
            for block in assignment.source.blocks(rng, batch.size):
                yield batch, block
