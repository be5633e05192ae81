"""The two Dirichlet Bayes factors for a two-way table that section 3.2.1 of the paper compares with."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from umpbt._interop.counts import COUNT, IntoFrame, Names, Roles
from umpbt._support.threads import map_slices, threaded
from umpbt._support.typing import Float, FloatArray
from umpbt._support.validation import Domain, common_shape, refuse
from umpbt.bayes import _albert, _empirical_dirichlet
from umpbt.procedures._counts import read_table, table_statistics

PRECISION = Domain("between 1e-100 and 1e100", 1e-100, 1e100)
LARGEST_TOTAL = 1e12  # rounding costs the log Bayes factor about 1e-16 of the total
CHUNK = 2**15  # terms at a time, to stay in the cache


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
        K, which broadcasts with the stack. By default, the K that gives the largest Bayes factor.
    rows, columns, counts, by, margins : optional
        What a frame's columns hold, and whether there are totals, as in `umpbt.contingency_test`.
    workers : int, default 1
        Threads for a stack; -1 means every core.

    Returns
    -------
    float or ndarray

    Raises
    ------
    RuntimeError
        If the integral has dozens of modes. That takes a large table far from independence, with a
        precision far above the best one.

    Examples
    --------
    >>> table = [[104, 140, 52], [116, 117, 52], [28, 39, 11], [28, 12, 8]]
    >>> print(f"{np.exp(umpbt.bayes.albert_log_bf(table)):.2f}")
    2.99
    """
    cells = read_table(table, Roles(rows, columns, counts, by), margins).values
    return _for_each_table(_albert.log_bfs, cells, precision, cost=2**15)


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
    DM(cells; K aᵢ bⱼ) / (DM(rows; K aᵢ) DM(columns; K bⱼ)). Its maximum matches the figure that the
    paper credits to Good and Crook (1987), though it may not be their method.

    Parameters
    ----------
    table : array_like
        Counts, or a stack of tables, read as in `umpbt.contingency_test`, with a total of at most 1e12.
    precision : array_like, optional
        K, which broadcasts with the stack. By default, the K that gives the largest Bayes factor.
        That is infinite for an r×c table with fewer than r + c − 1 occupied cells.
    rows, columns, counts, by, margins : optional
        What a frame's columns hold, and whether there are totals, as in `umpbt.contingency_test`.
    workers : int, default 1
        Threads for a large stack; -1 means every core.

    Returns
    -------
    float or ndarray

    Examples
    --------
    >>> table = [[104, 140, 52], [116, 117, 52], [28, 39, 11], [28, 12, 8]]
    >>> print(f"{np.exp(umpbt.bayes.empirical_dirichlet_log_bf(table)):.2f}")
    3.06
    """
    cells = read_table(table, Roles(rows, columns, counts, by), margins).values
    return _for_each_table(_empirical_dirichlet.log_bfs, cells, precision, cost=1)


def _for_each_table(
    log_bfs: Callable[[FloatArray, FloatArray | None], FloatArray],
    cells: np.ndarray,
    precision: ArrayLike | None,
    cost: int,
) -> Float:
    """Give `log_bfs` the tables that can be tested, a chunk at a time; the others get NaN."""
    counts = np.asarray(COUNT.view(cells, "table"))
    totals = np.einsum("...ij->...", counts)
    refuse(totals > LARGEST_TOTAL, "the total of table", totals, f"at most {LARGEST_TOTAL:g}")
    precisions = None if precision is None else PRECISION.view(precision, "precision")
    shape = common_shape(**{"the stack of tables": totals, "precision": precisions})
    rows, columns = counts.shape[-2:]
    answers = np.full(shape, np.nan)
    flat = np.broadcast_to(counts, (*shape, rows, columns)).reshape(answers.size, rows, columns)
    flat_precisions = None if precisions is None else np.broadcast_to(precisions, shape).ravel()
    step = max(1, CHUNK // max(1, rows * columns))
    usable = np.flatnonzero(table_statistics(flat, allow_sparse=True).df > 0)

    def task(part: slice) -> None:
        for start in range(part.start, part.stop, step):
            chunk = usable[start : min(start + step, part.stop)]
            answers.flat[chunk] = log_bfs(flat[chunk], None if flat_precisions is None else flat_precisions[chunk])

    map_slices(task, len(usable), flat.size * cost)
    if counts.ndim == 2 and answers.size and np.isnan(answers.flat[0]) and not np.isnan(totals):
        raise ValueError("table must have at least two rows and two columns that are not empty")
    return answers[()]
