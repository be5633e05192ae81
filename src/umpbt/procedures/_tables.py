"""The χ² test of a two-way table (section 3.2.1 of the paper)."""

import numpy as np
from numpy.typing import ArrayLike

from umpbt.procedures._counts import Statistic, as_counts, conclude, guard_sparse, refuse_empty_cell, tally_counts
from umpbt.procedures._designs import Options
from umpbt.procedures._table_result import TableResult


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
    """Test whether the rows and columns of a table of counts are independent."""
    counts = as_counts(table, "table")
    if counts.ndim < 2:
        raise ValueError(f"table must have rows and columns, but has shape {counts.shape}")
    tally = tally_counts(counts, "table", None, statistic, correction, workers)
    stack, rows = counts.shape[:-2], counts.shape[-2]
    totals = tally.totals.T.reshape(*stack, len(tally.totals))
    options = Options(alpha=alpha, gamma=gamma, log_gamma=log_gamma, workers=workers)
    result = conclude(
        tally, stack, options, _row_totals=totals[..., :rows], _weights=totals[..., rows:], _one_way=False
    )
    if not stack and np.isnan(tally.statistic[0]) and not np.isnan(totals).any():
        if not tally.most_df:
            raise ValueError("table must have at least two rows and two columns that are not empty")
        refuse_empty_cell(counts, "table", result)
    if tally.any_sparse and not allow_sparse:
        return guard_sparse(result, tally, counts, "table", not stack)
    return result
