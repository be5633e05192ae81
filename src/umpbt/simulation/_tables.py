"""Simulating χ² tests on multinomial tables."""

from __future__ import annotations

import math
from concurrent.futures import Executor
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from umpbt._base.threshold import read_threshold
from umpbt._support.typing import Float, FloatArray
from umpbt._support.validation import HUGE, check_choice, check_flags, common_shape
from umpbt.models._chi_squared import ChiSquared
from umpbt.procedures._tables.counts import Statistic
from umpbt.simulation._chunks import Study
from umpbt.simulation._driver import Seed, check_extent, run
from umpbt.simulation._population import read_population
from umpbt.simulation._results import TableSimulation
from umpbt.simulation._table_draws import TableDraws


class Layout:
    """The grid as a matrix: a row for each population, and a column for each threshold that shares its draws."""

    def __init__(self, grid: tuple[int, ...], drawn: tuple[int, ...]) -> None:
        self.grid, self.drawn = grid, (1,) * (len(grid) - len(drawn)) + drawn
        self.order = sorted(range(len(grid)), key=lambda axis: self.drawn[axis] == 1)
        self.shape = math.prod(drawn), math.prod(n for n, own in zip(grid, self.drawn, strict=True) if own == 1)

    def to_matrix(self, values: Float) -> FloatArray:
        """Values that broadcast to the grid, as the matrix."""
        matrix = np.empty(self.shape)
        self.to_grid(matrix)[...] = values
        return matrix

    def to_grid(self, matrix: Any) -> Any:
        """A view of the matrix as the grid. Further axes stay last."""
        folded = matrix.reshape((*(self.grid[axis] for axis in self.order), *matrix.shape[2:]))
        return folded.transpose((*map(self.order.index, range(len(self.grid))), *range(len(self.grid), folded.ndim)))

    def pick(self, values: FloatArray, own_axes: int, row: int) -> FloatArray:
        """One population's part of an array whose last axes are its own."""
        leading = values.shape[: values.ndim - own_axes]
        if not leading:
            return values
        index = np.unravel_index(row, self.drawn)[-len(leading) :]
        return values[tuple(i % length for i, length in zip(index, leading, strict=True))]  # type: ignore[no-any-return]


def simulate_tables(
    probabilities: ArrayLike,
    n: ArrayLike,
    *,
    replicates: int = 100_000,
    fixed: Literal["rows", "columns"] | None = None,
    expected: ArrayLike | None = None,
    statistic: Statistic = "pearson",
    allow_sparse: bool = False,
    alpha: ArrayLike | None = None,
    gamma: ArrayLike | None = None,
    log_gamma: ArrayLike | None = None,
    rng: Seed = None,
    workers: int | Executor = 1,
    progress: bool | None = None,
    keep_log_bf: bool = False,
) -> TableSimulation:
    """Simulate the χ² test of independence, of equal multinomials, or of goodness of fit.

    Each table is tested as by `contingency_test`: empty rows and columns are dropped, and df
    follows. A table that cannot be tested counts as not rejecting. The leading axes of
    `probabilities`, `n` and the threshold broadcast to a grid, and points that differ only in their
    threshold share their draws.

    Parameters
    ----------
    probabilities : array_like
        The true cell probabilities, summing to 1: a table ``(r, c)`` or a stack ``(..., r, c)``.
        One dimension, or giving `expected`, means goodness of fit along the last axis.
    n : array_like
        Observations in each table, up to 1e12.
    replicates : int, default 100000
        Tables at each point. Memory does not grow with it.
    fixed : {"rows", "columns"}, optional
        Draw each row, or each column, as a multinomial of its own. Each of them then sums to 1 in
        `probabilities`, and the last axis of `n` holds their totals; one number serves for all.
    expected : array_like, optional
        The null's probabilities for goodness of fit; uniform by default.
    statistic : {"pearson", "likelihood-ratio", "neyman"}, default "pearson"
        The χ² statistic.
    allow_sparse : bool, default False
        Keep Pearson's statistic even for sparse tables, as in `contingency_test`.
    alpha, gamma, log_gamma : array_like, optional
        At most one threshold, as in `Model.design`. The default is ``alpha=0.05``.
    rng, workers, progress, keep_log_bf : optional
        As in `simulate`.

    Returns
    -------
    TableSimulation

    Examples
    --------
    >>> study = umpbt.simulate_tables([[0.3, 0.2], [0.2, 0.3]], n=[100, 200], replicates=10**6, rng=1)
    >>> study.rate.round(1), study.asymptotic_power.round(3)
    (array([0.5, 0.8]), array([0.516, 0.807]))
    """
    check_choice(statistic, "statistic", get_args(Statistic))
    check_flags(allow_sparse=allow_sparse)
    population = read_population(probabilities, n, fixed, expected)
    threshold, drawn = read_threshold(alpha, gamma, log_gamma), population.grid()
    grid = drawn
    if threshold and threshold.value.shape:
        grid = common_shape(**{"probabilities and n": np.broadcast_to(0, drawn), threshold.keyword: threshold.value})
    count = check_extent(grid, replicates)
    total, effect, df = population.asymptotics()
    design = ChiSquared(df).design(alpha=alpha, gamma=gamma, log_gamma=log_gamma)

    layout = Layout(grid, drawn)
    levels = layout.to_matrix(design.alpha) if gamma is None and log_gamma is None else None
    thetas, log_gammas = layout.to_matrix(design.theta), layout.to_matrix(design.log_gamma)

    def source(row: int) -> TableDraws:
        return TableDraws(
            layout.pick(population.lines, 2, row),
            layout.pick(population.totals, 1, row),
            population.shape,
            None if population.expected is None else layout.pick(population.expected, 1, row),
            statistic,
            allow_sparse,
            float(layout.pick(np.asarray(df), 0, row)),
            None if levels is None else levels[row, :, None],
            thetas[row, :, None],
            log_gammas[row, :, None],
        )

    study = Study(layout.shape, math.prod(population.shape) + layout.shape[1], count, keep_log_bf)
    totals = {name: layout.to_grid(values) for name, values in run(study, source, rng, workers, progress).items()}
    shares = {"lost_share": totals["lost"] / count, "untestable_share": totals["untestable"] / count}
    with np.errstate(all="ignore"):
        theta = np.minimum(total * np.square(effect), HUGE)
    return TableSimulation(design, theta, count, totals, n=total, effect_size=effect, **shares)
