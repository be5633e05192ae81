"""Dirichlet Bayes factors for a two-way table: the two of the paper's section 3.2.1, and Gunel and Dickey's."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from umpbt._interop.counts import COUNT, IntoFrame, Names, Roles
from umpbt._interop.labels import align
from umpbt._kernels.cancel import check_cancelled
from umpbt._support.threads import map_slices, threaded
from umpbt._support.typing import Float, FloatArray
from umpbt._support.validation import Domain, check_choice, common_shape, refuse
from umpbt.bayes._dirichlet import albert, empirical, gunel_dickey
from umpbt.bayes._dirichlet.gunel_dickey import Fixed
from umpbt.procedures._tables.counts import read_table, table_statistics

PRECISION = Domain("between 1e-100 and 1e100", 1e-100, 1e100)
CONCENTRATION = Domain("from 0.01 to 1e6", 0.01, 1e6, missing=True)
LARGEST_TOTAL = 1e12  # rounding costs the log Bayes factor about 1e-16 of the total
CHUNK = 2**15  # terms at a time, to stay in the cache

LogBfs: TypeAlias = Callable[[FloatArray, Any], FloatArray]  # of tables along the first axis, and their parameters


@threaded
def albert_log_bf(
    table: ArrayLike | IntoFrame,
    precision: ArrayLike | None = None,
    *,
    rows: Names = None,
    columns: Names = None,
    counts: Names = None,
    by: Names = None,
    margins: bool | None = None,
    workers: int = 1,
) -> Float:
    """The log of Albert's (1990) Bayes factor against independence.

    Under the null the row and column probabilities a and b are uniform. Under the alternative the
    cells are Dirichlet(K aᵢ bⱼ), with the same law for a and b. The integral over a and b is
    deterministic, and the Bayes factor is within 0.5% on tables up to 10×10.

    Parameters
    ----------
    table : array_like
        Counts, or a stack of tables, read as in `umpbt.contingency_test`: empty rows and columns are
        left out. At most 60 rows and columns together, and a total of at most 1e12.
    precision : array_like, optional
        The Dirichlet's K, which broadcasts with the stack. A larger one expects less association. By default, the K
        that gives the largest Bayes factor.
    rows, columns, counts, by, margins : optional
        What a frame's columns hold, and whether there are totals, as in `umpbt.contingency_test`.
    workers : int, default 1
        Threads for a stack; -1 means every core.

    Returns
    -------
    float or ndarray
        The natural logarithm of each table's Bayes factor for an association.

    Raises
    ------
    RuntimeError
        If the integral has dozens of modes. That takes a large table far from independence, with a
        precision far above the best one.

    References
    ----------
    Albert (1990). A Bayesian test for a two-way contingency table using independence priors. *Canadian Journal of
    Statistics* 18, 347–363.

    Examples
    --------
    >>> table = [[104, 140, 52], [116, 117, 52], [28, 39, 11], [28, 12, 8]]
    >>> print(f"{np.exp(umpbt.bayes.albert_log_bf(table)):.2f}")
    2.99
    """
    cells, precision = _read(table, Roles(rows, columns, counts, by), margins, PRECISION, precision=precision)
    return _where_testable(albert.log_bfs, cells, precision, cost=2**15)


@threaded
def empirical_dirichlet_log_bf(
    table: ArrayLike | IntoFrame,
    precision: ArrayLike | None = None,
    *,
    rows: Names = None,
    columns: Names = None,
    counts: Names = None,
    by: Names = None,
    margins: bool | None = None,
    workers: int = 1,
) -> Float:
    """The log Bayes factor of a Dirichlet prior centred on the table's own margins.

    With the observed margins a and b, and DM for a Dirichlet-multinomial probability, this is
    DM(cells; K aᵢ bⱼ) / (DM(rows; K aᵢ) DM(columns; K bⱼ)). For the table in the example, its maximum matches the
    figure that Nikooienejad and Johnson credit to Good and Crook (1987), though it may not be their method.

    Parameters
    ----------
    table : array_like
        Counts, or a stack of tables, read as in `umpbt.contingency_test`, with a total of at most 1e12.
    precision : array_like, optional
        The Dirichlet's K, which broadcasts with the stack. By default, the K that gives the largest Bayes factor. That
        is infinite for an r×c table with fewer than r + c − 1 occupied cells.
    rows, columns, counts, by, margins : optional
        What a frame's columns hold, and whether there are totals, as in `umpbt.contingency_test`.
    workers : int, default 1
        Threads for a large stack; -1 means every core.

    Returns
    -------
    float or ndarray
        The natural logarithm of each table's Bayes factor for an association.

    References
    ----------
    Good and Crook (1987). The robustness and sensitivity of the mixed-Dirichlet Bayesian test for "independence" in
    contingency tables. *Annals of Statistics*, 670–693.

    Nikooienejad and Johnson. On the existence of uniformly most powerful Bayesian tests with application to non-central
    chi-squared tests. arXiv:1804.01187.

    Examples
    --------
    >>> table = [[104, 140, 52], [116, 117, 52], [28, 39, 11], [28, 12, 8]]
    >>> print(f"{np.exp(umpbt.bayes.empirical_dirichlet_log_bf(table)):.2f}")
    3.06
    """
    cells, precision = _read(table, Roles(rows, columns, counts, by), margins, PRECISION, precision=precision)
    return _where_testable(empirical.log_bfs, cells, precision, cost=1)


@threaded
def gunel_dickey_log_bf(
    table: ArrayLike | IntoFrame,
    *,
    fixed: Fixed = "total",
    concentration: ArrayLike = 1,
    rows: Names = None,
    columns: Names = None,
    counts: Names = None,
    by: Names = None,
    margins: bool | None = None,
    workers: int = 1,
) -> Float:
    """The log of Gunel and Dickey's Bayes factor against independence, the default of JASP and BayesFactor.

    Under the alternative the cells' probabilities have a symmetric Dirichlet prior, and the null's is that
    prior given independence. It is fixed before the data are seen, so it can favour the null.

    Parameters
    ----------
    table : array_like, shape (..., I, J), or frame
        Counts, or a stack of tables, with a total of at most 1e12. A missing count gives NaN. An empty row or
        column is a category that could have occurred, and counts towards I or J.
    fixed : {"total", "rows", "columns", "both", "none"}, default "total"
        What the study fixed in advance: the total, each row's or each column's, both margins of a 2×2 table,
        or nothing, for Poisson counts.
    concentration : array_like, default 1
        The Dirichlet's parameter for each cell, from 0.01 to 1e6, which broadcasts with the stack. A larger one
        expects less association. It must exceed 1 − 1/I if the columns' totals are free and 1 − 1/J if the rows'
        are. With ``fixed="both"``, any but 1 needs a margin of at most 1e6.
    rows, columns, counts, by, margins : optional
        What a frame's columns hold, and whether there are totals, as in `umpbt.contingency_test`.
    workers : int, default 1
        Threads for a large stack; -1 means every core.

    Returns
    -------
    float or ndarray
        The natural logarithm of each table's Bayes factor for an association.

    References
    ----------
    Gunel and Dickey (1974). Bayes factors for independence in contingency tables. *Biometrika* 61, 545–557.

    Examples
    --------
    This table's χ² test has a p-value of 0.049, but the prior expects a strong association and so favours independence:

    >>> table = [[104, 140, 52], [116, 117, 52], [28, 39, 11], [28, 12, 8]]
    >>> print(f"{np.exp(umpbt.bayes.gunel_dickey_log_bf(table)):.4f}")
    0.0072
    """
    check_choice(fixed, "fixed", get_args(Fixed))
    cells, a = _read(table, Roles(rows, columns, counts, by), margins, CONCENTRATION, concentration=concentration)
    gunel_dickey.require_prior(cells, a, fixed)
    cost = 32 if fixed == "both" and np.any(a != 1) else 1
    return _for_each_table(partial(gunel_dickey.log_bfs, fixed=fixed), cells, a, cost)


def _read(table: Any, roles: Roles, margins: bool | None, domain: Domain, **parameter: Any) -> tuple[FloatArray, Any]:
    """The checked counts, and the prior's one parameter, if it was given, in the order of the stack's labels."""
    values, labels, _ = read_table(table, roles, margins)
    cells = np.asarray(COUNT.view(values, "table"))
    totals = np.einsum("...ij->...", cells)
    refuse(totals > LARGEST_TOTAL, "the total of table", totals, f"at most {LARGEST_TOTAL:g}")
    ((name, given),) = align(labels[:-2], **parameter)[1].items()
    checked = None if given is None and domain is PRECISION else domain.view(given, name)
    common_shape(**{"the stack of tables": totals, name: checked})
    return cells, checked


def _for_each_table(log_bfs: LogBfs, cells: FloatArray, parameter: Float | None, cost: int) -> Float:
    """Give `log_bfs` the tables and their parameters, a chunk at a time."""
    rows, columns = cells.shape[-2:]
    answers = np.empty(np.broadcast_shapes(cells.shape[:-2], np.shape(parameter)))  # type: ignore[arg-type]
    tables = np.broadcast_to(cells, (*answers.shape, rows, columns)).reshape(answers.size, rows, columns)
    each = np.broadcast_to(parameter, answers.shape).ravel() if parameter is not None and parameter.ndim else None
    flat, step = answers.reshape(-1), max(1, CHUNK // max(1, rows * columns))

    def task(part: slice) -> None:
        for start in range(part.start, part.stop, step):
            check_cancelled()
            chunk = slice(start, min(start + step, part.stop))
            flat[chunk] = log_bfs(tables[chunk], parameter if each is None else each[chunk])

    map_slices(task, answers.size, tables.size * cost)
    return answers[()]


def _where_testable(log_bfs: LogBfs, cells: FloatArray, precision: Float | None, cost: int) -> Float:
    """The same for the tables that have a degree of freedom without their empty lines. The others get NaN."""

    def of_chunk(tables: FloatArray, precisions: Float | None) -> FloatArray:
        answers, usable = np.full(len(tables), np.nan), table_statistics(tables, allow_sparse=True).df > 0
        if usable.any():
            chosen = None if precisions is None else np.broadcast_to(precisions, usable.shape)[usable]
            answers[usable] = log_bfs(tables[usable], chosen)
        elif cells.ndim == 2 and not np.isnan(cells).any():
            raise ValueError("table must have at least two rows and two columns that are not empty")
        return answers

    return _for_each_table(of_chunk, cells, precision, cost)
