"""The mean and the quantiles of a stream of numbers, in constant memory. Each row is a stream of its own."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np

from umpbt._support.typing import FloatArray, IntArray
from umpbt.simulation._engine.binning import SUM_UNIT, add_up, inner_edges

SPARE_BINS = 512  # added beyond a number that falls outside, so that a histogram seldom grows


@dataclass
class Histogram:
    """Each row's counts, in the run of bins that starts at `first`. `binning.pyx` defines the bins."""

    unit: float
    first: int
    counts: IntArray

    @property
    def stop(self) -> int:
        """The bin after the last."""
        return self.first + int(self.counts.shape[1])

    def reach(self, place: int) -> None:
        """Grow to hold this bin."""
        rows, width = self.counts.shape
        spare = SPARE_BINS + width // 8
        before = self.first - place + spare if place < self.first else 0
        after = 0 if before else place - self.stop + spare
        if not width:
            self.first, before, after = place, spare, spare
        counts = np.zeros((rows, before + width + after), np.int64)
        counts[:, before : before + width] = self.counts
        self.first, self.counts = self.first - before, counts

    def __add__(self, other: Histogram) -> Histogram:
        if not (self.counts.size and other.counts.size):
            return self if self.counts.size else other
        first = min(self.first, other.first)
        counts = np.zeros((len(self.counts), max(self.stop, other.stop) - first), np.int64)
        for part in self, other:
            counts[:, part.first - first : part.stop - first] += part.counts
        return Histogram(self.unit, first, counts)


@dataclass
class Summary:
    """What is kept of one quantity, such as the log Bayes factor."""

    sums: list[FloatArray]  # of each block's finite values, kept apart so that they are always added in one order
    not_finite: IntArray  # each row's counts of −inf, inf and NaN
    histogram: Histogram | None

    @classmethod
    def empty(cls, rows: int, unit: float | None) -> Summary:
        """A summary of nothing yet, which has quantiles if its histogram is given a unit."""
        histogram = Histogram(unit, 0, np.zeros((rows, 0), np.int64)) if unit else None
        return cls([], np.zeros((rows, 3), np.int64), histogram)

    def add(self, values: FloatArray) -> None:
        """Take in a block, whose replicates run along the last axis."""
        self.sums.append(add_up(values, self.not_finite, self.histogram))

    def then(self, later: Summary) -> Summary:
        """The summary of these replicates followed by those."""
        histogram = self.histogram + later.histogram if self.histogram and later.histogram else None
        total = functools.reduce(np.add, self.sums + later.sums)
        return Summary([total], self.not_finite + later.not_finite, histogram)

    def missing(self) -> IntArray:
        """Each row's count of NaN."""
        return self.not_finite[:, 2]

    @np.errstate(all="ignore")
    def mean(self, replicates: int) -> FloatArray:
        """Each row's mean of the values that are not NaN."""
        mean: FloatArray = functools.reduce(np.add, self.sums) / (replicates - self.missing()) * SUM_UNIT
        if self.not_finite.any():
            below, above, _ = np.where(self.not_finite, np.inf, 0).T
            mean += above - below
        return mean

    def quantiles(self, q: FloatArray) -> FloatArray:
        """For each row and q, the least value with a share q at or below it, rounded to its bin's inner edge."""
        if self.histogram is None:
            raise ValueError("this grid was too large to keep quantiles for; split it, or pass keep_log_bf=True")
        bins = np.arange(self.histogram.first, self.histogram.stop)
        edges = np.r_[-np.inf, inner_edges(bins, self.histogram.unit), np.inf, np.nan]
        running = np.c_[self.not_finite[:, 0], self.histogram.counts, self.not_finite[:, 1]].cumsum(axis=1)
        return np.array([edges[np.searchsorted(row, np.maximum(q * row[-1], 1))] for row in running])
