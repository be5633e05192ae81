"""Simulating χ² tests on multinomial tables."""

from __future__ import annotations

from concurrent.futures import Executor
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from umpbt._base.threshold import read_threshold
from umpbt._support.immutable import Selection
from umpbt._support.typing import FloatArray
from umpbt._support.validation import HUGE, check_choice, check_flags, common_shape
from umpbt.models._chi_squared import ChiSquared
from umpbt.procedures._tables.counts import Statistic
from umpbt.simulation._engine.description import Description, as_label
from umpbt.simulation._engine.driver import File, Plan, Seed, check_extent, run
from umpbt.simulation._layout import MOST_POINTS, Layout
from umpbt.simulation._simulations import TableSimulation, table_conditions
from umpbt.simulation._tables.draws import TableDraws
from umpbt.simulation._tables.population import read_population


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
    checkpoint: File | None = None,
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
        At most one threshold: the level of the classical test to match, the Bayes factor γ to exceed, or its
        logarithm. The default is ``alpha=0.05``.
    rng, workers, progress, checkpoint, keep_log_bf : optional
        As in `simulate`.

    Returns
    -------
    TableSimulation
        The rate of rejection at each point, beside the power by the large-sample approximation.

    Examples
    --------
    Does the large-sample power hold for a 2×2 table of 100 or 200 counts?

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
    count = check_extent(grid, replicates, MOST_POINTS)
    total, effect, df = population.asymptotics()
    design = ChiSquared(df).design(alpha=alpha, gamma=gamma, log_gamma=log_gamma)

    layout = Layout(grid, drawn)
    levels = design.alpha if gamma is None and log_gamma is None else None

    def draws_from(pick: Selection) -> list[FloatArray]:
        return [pick.of(population.lines, 2), pick.of(population.totals, 1)]

    streams = layout.streams(draws_from)

    def source(index: int) -> TableDraws:
        row = layout.row(index)
        pick, tests = layout.population(row), layout.selection(index)

        def column(values: ArrayLike) -> FloatArray:
            return np.reshape(np.broadcast_to(values, grid)[tests.key], (-1, 1))

        lines, totals = draws_from(pick)
        return TableDraws(
            probabilities=lines,
            totals=totals,
            shape=population.shape,
            expected=pick.of(population.expected, 1),
            statistic=statistic,
            allow_sparse=allow_sparse,
            df=float(pick.of(df)),
            alpha=None if levels is None else column(levels),
            theta=column(design.theta),
            log_gamma=column(design.log_gamma),
            stream=streams[row],
        )

    def describe() -> Description:
        settings = {
            "function": "simulate_tables",
            "statistic": statistic,
            "allow_sparse": bool(allow_sparse),
            "probabilities": population.lines,
            "n": population.totals,
            "expected": population.expected,
            "table's shape": population.shape,
        }
        labels = {name: as_label(value) for name, value in settings.items()}
        return layout.describe(labels, table_conditions(total, effect, design), "UMPBT", layout.points())

    plan = Plan(source, layout.points(), 1, count, describe, layout.binned, keep_log_bf=keep_log_bf)
    totals = run(plan, rng, workers, progress, checkpoint)
    with np.errstate(all="ignore"):
        theta = np.minimum(total * np.square(effect), HUGE)
    return TableSimulation(design, theta, count, layout, totals, n=total, effect_size=effect)
