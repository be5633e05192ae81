"""Drawing tables from one population, and testing them at several thresholds."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from umpbt import _core
from umpbt._support.grouping import group
from umpbt._support.typing import FloatArray
from umpbt.models._chi_squared import ChiSquared
from umpbt.procedures._tables.counts import Statistic, table_statistics
from umpbt.simulation._engine.tasks import Block
from umpbt.simulation._findings import judged
from umpbt.simulation._layout import BLOCK_WORK
from umpbt.simulation._tables.multinomial import multinomial_sampler

BLOCKS_IN_BATCH = 32  # which share the cost of the samplers' tables


@dataclass(frozen=True)
class TableDraws:
    """A population of tables, with the design at each threshold for a table that loses nothing."""

    probabilities: FloatArray  # one row for each independent multinomial
    totals: FloatArray  # of those rows
    shape: tuple[int, ...]  # of one table
    expected: FloatArray | None  # for goodness of fit
    statistic: Statistic
    allow_sparse: bool
    df: float
    alpha: FloatArray | None  # each of these has one row for each threshold, and one column
    theta: FloatArray
    log_gamma: FloatArray
    stream: bytes

    @property
    def block(self) -> int:
        """The tables that are in memory at once."""
        return max(BLOCK_WORK // (math.prod(self.shape) + 1), 1)

    @property
    def batch(self) -> int:
        """The tables that one random stream serves."""
        return BLOCKS_IN_BATCH * self.block

    def blocks(self, rng: np.random.Generator, size: int) -> Iterator[Block]:
        """Draw counts, and test them as `contingency_test` or `goodness_of_fit_test` would."""
        # Copies, since arrays that came through Dask can be unaligned.
        lines = zip(self.probabilities.copy(), self.totals, strict=True)
        expected = None if self.expected is None else self.expected.copy()
        samplers = [multinomial_sampler(probabilities, int(n), size) for probabilities, n in lines]
        room = np.empty((min(self.block, size), *self.probabilities.shape))
        for start in range(0, size, self.block):
            room = room[: size - start]
            for line, sampler in enumerate(samplers):
                sampler.fill(rng, room[:, line])
            yield self._test(room.reshape(-1, *self.shape), expected)

    @np.errstate(all="ignore")
    def _test(self, counts: FloatArray, expected: FloatArray | None) -> Block:
        weights = None if expected is None else np.broadcast_to(expected, counts.shape)
        found = table_statistics(counts, weights, self.statistic, allow_sparse=self.allow_sparse)
        if found.least_df < self.df:
            df, theta, log_gamma = found.df, *self._designs(found.df)
        else:
            df, theta, log_gamma = self.df, self.theta, self.log_gamma
        log_bf = _core.chi2_log_bf(found.statistic, df, theta)
        findings = judged(log_bf, log_gamma)
        if expected is None:
            findings["lost"] = np.broadcast_to(found.df != (self.shape[0] - 1) * (self.shape[1] - 1), log_bf.shape)
        return Block({(0, name): values for name, values in findings.items()})

    def _designs(self, df: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Each table's θ and log γ, solved once for each distinct df. θ is NaN where no UMPBT exists."""
        distinct, place = group(np.fmin(df, self.df))
        model = ChiSquared(distinct)
        if self.alpha is None:
            return model.optimum(self.log_gamma, 1)[0].take(place, axis=1), self.log_gamma
        theta, log_gamma, _ = model.match(self.alpha, 1)
        return np.where(theta > 0, theta, np.nan).take(place, axis=1), log_gamma.take(place, axis=1)
