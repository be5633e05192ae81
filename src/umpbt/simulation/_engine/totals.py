"""The tallies of all of a study's sources, as arrays with a row for each point and a column for each method."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from umpbt._support.typing import FloatArray, IntArray
from umpbt.simulation._engine.tally import UNSTARTED, Key, Progress, Tally


@dataclass(frozen=True)
class Totals:
    """What a study found. Where a method gave no such thing, or a point was never reached, the arrays hold NaN."""

    tallies: list[Tally]
    points: Sequence[int]  # in each tally
    methods: int
    seed: int
    log_bf: FloatArray | None = None  # each replicate's, if they were kept

    @classmethod
    def gather(
        cls,
        progress: Mapping[int, Progress],
        points: Sequence[int],
        methods: int,
        seed: int,
        log_bf: FloatArray | None = None,
    ) -> Totals:
        """The totals of whatever is finished."""
        finished = (progress.get(index, UNSTARTED) for index in range(len(points)))
        return cls([done.whole.then(done.rest) for done in finished], points, methods, seed, log_bf)

    def flags(self) -> list[str]:
        """The names of what was counted."""
        return list(dict.fromkeys(name for tally in self.tallies for _, name in tally.counts))

    def numbers(self) -> list[str]:
        """The names of what was summarised."""
        return list(dict.fromkeys(name for tally in self.tallies for _, name in tally.summaries))

    def replicates(self) -> IntArray:
        """How many are finished, which in a checkpoint may differ among the points."""
        each = np.repeat(np.array([tally.replicates for tally in self.tallies], np.int64), self.points)
        return np.repeat(each[:, None], self.methods, axis=1)

    def count(self, name: str) -> FloatArray:
        """How often a flag was true."""
        return self._collect(name, lambda tally, key: tally.counts.get(key))

    def missing(self, name: str) -> FloatArray:
        """How often a number was NaN."""
        return self._collect(name, lambda tally, key: (found := tally.summaries.get(key)) and found.missing())

    def mean(self, name: str) -> FloatArray:
        """The mean of a number, where it was not NaN."""
        return self._collect(
            name, lambda tally, key: (found := tally.summaries.get(key)) and found.mean(tally.replicates)
        )

    def quantiles(self, name: str, q: FloatArray) -> FloatArray:
        """Its quantiles, along a last axis."""
        return self._collect(
            name, lambda tally, key: (found := tally.summaries.get(key)) and found.quantiles(q), q.shape
        )

    def _collect(self, name: str, read: Callable[[Tally, Key], Any], own_shape: tuple[int, ...] = ()) -> FloatArray:
        values, start = np.full((sum(self.points), self.methods, *own_shape), np.nan), 0
        for tally, points in zip(self.tallies, self.points, strict=True):
            for method in range(self.methods):
                if (found := read(tally, (method, name))) is not None:
                    values[start : start + points, method] = found
            start += points
        return values
