"""Cutting a simulation into seeded chunks, and running one of them.

The cuts depend on the problem alone, so the numbers are the same wherever the chunks run.
"""

import itertools
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from umpbt._support.typing import FloatArray

# Work is measured in units of about 10 ns, the cost of one cell of a table.
BLOCK_WORK = 2**17  # held in memory at once
LEAST_CHUNK_WORK = 2**20
MOST_CHUNK_WORK = 2**24
SOURCE_WORK = 2**13  # setting up a source

# Each of the SUMS over replicates, and perhaps "log_bf", with each one's log Bayes factor along the last axis.
Totals: TypeAlias = dict[str, Any]
SUMS = ("rejected", "untestable", "lost", "log_bf_share")


class TestedDraws(NamedTuple):
    """Some tested draws, which run along the last axis."""

    log_bf: FloatArray  # NaN where a draw cannot be tested
    reject: NDArray[np.bool_]
    lost: int = 0  # tables with an empty row or column

    def sums(self, replicates: int) -> Totals:
        """The shares of all the study's replicates add up to the mean, and so cannot overflow."""
        shares, untestable = self.log_bf * (1 / replicates), 0
        if (missing := np.isnan(shares)).any():
            shares[missing], untestable = 0, missing.sum(axis=-1)
        return dict(zip(SUMS, (self.reject.sum(axis=-1), untestable, self.lost, shares.sum(axis=-1)), strict=True))


class Source(Protocol):
    """A part of the grid that is drawn together. It must pickle."""

    def blocks(self, sizes: Iterable[int], total: int, generator: np.random.Generator) -> Iterator[TestedDraws]:
        """One block of each size; the sizes add up to `total`."""


class Study(NamedTuple):
    """A whole simulation, with one source for each index along the first axis of its shape."""

    shape: tuple[int, ...]
    work: int  # in one replicate of one source
    replicates: int
    keep_log_bf: bool


class Chunk(NamedTuple):
    """Some replicates of some sources, with a random stream of their own."""

    study: Study
    sources: dict[int, Source]
    replicates: range
    generator: np.random.Generator

    @np.errstate(all="ignore")
    def run(self, stop: threading.Event | None = None) -> dict[int, Totals]:
        """Draw, test and add up each source, a block at a time. Once `stop` is set the rest are left out."""
        found: dict[int, Totals] = {}
        for index, source in self.sources.items():
            sizes = map(len, _cut(self.replicates, BLOCK_WORK // self.study.work))
            sums, kept = Counter[str](), []
            for draws in source.blocks(sizes, len(self.replicates), self.generator):
                if stop and stop.is_set():
                    return found
                sums.update(draws.sums(self.study.replicates))
                if self.study.keep_log_bf:
                    kept.append(draws.log_bf)
            found[index] = {**sums, "log_bf": np.concatenate(kept, axis=-1) if kept else None}
        return found


def split(study: Study, source: Callable[[int], Source], rng: np.random.Generator) -> Iterator[Chunk]:
    """The study's chunks, made as they are needed: short enough to share out, and long enough for a cluster."""
    source_work = study.work * study.replicates + SOURCE_WORK
    chunk_work = min(max(study.shape[0] * source_work // 64, LEAST_CHUNK_WORK), MOST_CHUNK_WORK)
    entropy, serial = rng.bit_generator.random_raw(4), itertools.count()
    for indices in _cut(range(study.shape[0]), chunk_work // source_work):
        sources = {index: source(index) for index in indices}
        for replicates in _cut(range(study.replicates), chunk_work // study.work):
            seed = np.array([*entropy, next(serial)], "<u8").view("<u4")
            yield Chunk(study, sources, replicates, np.random.Generator(type(rng.bit_generator)(seed)))


def _cut(whole: range, length: int) -> Iterator[range]:
    length = max(length, 1)
    return (whole[start : start + length] for start in range(0, len(whole), length))
