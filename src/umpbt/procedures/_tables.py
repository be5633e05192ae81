"""The χ² test of a two-way table (section 3.2.1 of the paper)."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt._support.threads import threaded
from umpbt._support.validation import check_flags
from umpbt.procedures._columns import split_frame
from umpbt.procedures._counts import (
    Statistic,
    as_counts,
    check_counts,
    conclude,
    refuse_untestable,
    table_statistics,
)
from umpbt.procedures._options import Options
from umpbt.procedures._table_result import TableResult
from umpbt.procedures._totals import may_hold_totals, named_total, without_totals


def read_table(table: ArrayLike, margins: bool | None) -> tuple[np.ndarray, list[Any] | None, list[Any] | None]:
    """A table or stack as counts, still unchecked and with any totals, and its row and column labels."""
    if margins is not None:
        check_flags(margins=margins)
    cells, row_labels, column_labels = split_frame(table, "table")
    counts = as_counts(cells, "table")
    if counts.ndim < 2:
        raise ValueError(f"table must have rows and columns of counts, but has shape {counts.shape}")
    return counts, row_labels, column_labels


@threaded
def contingency_test(
    table: ArrayLike,
    *,
    statistic: Statistic = "pearson",
    correction: bool = False,
    margins: bool | None = None,
    allow_sparse: bool = False,
    alpha: ArrayLike | None = None,
    gamma: ArrayLike | None = None,
    log_gamma: ArrayLike | None = None,
    workers: int = 1,
) -> TableResult:
    """Test whether a table's rows and columns are independent, or equally whether its rows share one distribution.

    Empty rows and columns are dropped, and df follows. Where a single table cannot be tested and
    raises, a table in a stack gives NaN.

    Parameters
    ----------
    table : array_like, shape (..., r, c)
        Counts: one table, or a stack. A pandas or Polars frame may name its rows in leading columns
        that are not numbers. A missing count gives NaN.
    statistic : {"pearson", "likelihood-ratio", "neyman"}, default "pearson"
        Neyman's modified χ² divides by the observed counts, so none may be 0.
    correction : bool, default False
        Apply Yates's correction to 2×2 tables, never past the expected count. Larger tables are unchanged.
    margins : bool, optional
        True drops the last row, the last column or both, whichever are totals. False says that all is
        data. By default a single table loses the totals labelled All, Total or Sum, and raises if it
        seems to hold others; a stack is taken as it is.
    allow_sparse : bool, default False
        Keep Pearson's statistic even where a few thinly expected cells inflate it. By default the
        likelihood-ratio statistic then takes its place, and the result's `sparse` is true.
    alpha, gamma, log_gamma : array_like, optional
        At most one threshold, as in `Model.design`. The default is ``alpha=0.05``.
    workers : int, default 1
        Threads for large stacks; -1 means every core.

    Returns
    -------
    TableResult

    Examples
    --------
    >>> result = umpbt.contingency_test([[104, 140, 52], [116, 117, 52], [28, 39, 11], [28, 12, 8]])
    >>> print(f"{result.statistic:.3f} {result.df:g} {result.bf:.4f}")
    12.654 6 3.5217
    """
    check_flags(correction=correction, allow_sparse=allow_sparse)
    counts, row_labels, column_labels = read_table(table, margins)
    stack = counts.shape[:-2]
    if margins:
        counts = without_totals(check_counts(counts, "table"), row_labels, column_labels, True)
    tally = table_statistics(counts, None, statistic, correction, allow_sparse)
    if tally.any_invalid:
        check_counts(counts, "table")
    if margins is None and not stack:
        labelled = column_labels and (named_total(row_labels), named_total(column_labels)) != (None, None)
        if labelled or may_hold_totals(tally.totals[:, 0].tolist(), len(counts)):
            counts = without_totals(check_counts(counts, "table"), row_labels, column_labels, None)
            tally = table_statistics(counts, None, statistic, correction, allow_sparse)

    rows, totals = counts.shape[-2], tally.totals.T.reshape((*stack, len(tally.totals)))
    options: Options = {"alpha": alpha, "gamma": gamma, "log_gamma": log_gamma}
    result = conclude(
        tally,
        stack,
        options,
        _row_totals=totals[..., :rows],
        _weights=totals[..., rows:],
        _one_way=False,
        _counts=None if stack else counts.copy(),
    )
    if not stack and math.isnan(tally.statistic[0]):
        refuse_untestable(result, counts, "table", "at least two rows and two columns that are not empty")
    return result
