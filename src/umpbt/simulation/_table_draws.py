"""Drawing tables from one population, and testing them at several thresholds."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from umpbt import _core
from umpbt._support.grouping import group
from umpbt._support.typing import FloatArray
from umpbt.models._chi_squared import ChiSquared
from umpbt.procedures._tables.counts import Statistic, table_statistics
from umpbt.simulation._chunks import TestedDraws
from umpbt.simulation._multinomial import multinomial_sampler


class TableDraws(NamedTuple):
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

    def blocks(self, sizes: Iterable[int], total: int, generator: np.random.Generator) -> Iterator[TestedDraws]:
        """Draw counts, and test them as `contingency_test` or `goodness_of_fit_test` would."""
        # Copies, since arrays that came through Dask can be unaligned.
        lines = zip(self.probabilities.copy(), self.totals, strict=True)
        expected = None if self.expected is None else self.expected.copy()
        samplers = [multinomial_sampler(probabilities, int(n), total) for probabilities, n in lines]
        whole_df = (self.shape[0] - 1) * (self.shape[1] - 1)
        room = None
        for size in sizes:
            room = np.empty((size, *self.probabilities.shape)) if room is None else room[:size]
            for line, sampler in enumerate(samplers):
                sampler.fill(generator, room[:, line])
            counts = room.reshape(size, *self.shape)
            weights = None if expected is None else np.broadcast_to(expected, counts.shape)
            found = table_statistics(counts, weights, self.statistic, allow_sparse=self.allow_sparse)
            if found.least_df < self.df:
                df, theta, log_gamma = found.df, *self._designs(found.df)
            else:
                df, theta, log_gamma = self.df, self.theta, self.log_gamma
            log_bf = _core.chi2_log_bf(found.statistic, df, theta)
            lost = size - np.count_nonzero(found.df == whole_df) if weights is None else 0
            yield TestedDraws(log_bf, log_bf > log_gamma, int(lost))

    def _designs(self, df: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Each table's θ and log γ, solved once for each distinct df. θ is NaN where no UMPBT exists."""
        distinct, place = group(np.fmin(df, self.df))
        model = ChiSquared(distinct)
        if self.alpha is None:
            return model.optimum(self.log_gamma, 1)[0].take(place, axis=1), self.log_gamma
        theta, log_gamma, _ = model.match(self.alpha, 1)
        return np.where(theta > 0, theta, np.nan).take(place, axis=1), log_gamma.take(place, axis=1)
