"""Fisher's exact test of a 2×2 table."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from umpbt._base import Result
from umpbt._support.threads import threaded
from umpbt._support.typing import Alternative
from umpbt._support.validation import check_flags, refuse
from umpbt.models._odds_ratio import MARGIN, MAX_TOTAL, OddsRatio
from umpbt.procedures._columns import split_frame
from umpbt.procedures._designs import run_test
from umpbt.procedures._totals import without_totals

CELL = replace(MARGIN, missing=True)


@threaded
def fisher_test(
    table: ArrayLike,
    *,
    alternative: Alternative = "two-sided",
    margins: bool | None = None,
    alpha: ArrayLike | None = None,
    gamma: ArrayLike | None = None,
    log_gamma: ArrayLike | None = None,
    workers: int = 1,
) -> Result:
    """Test the odds ratio of a 2×2 table given its margins, with the p-value of `scipy.stats.fisher_exact`.

    Parameters
    ----------
    table : array_like
        Counts ``[[a, b], [c, d]]``, whose odds ratio is ad / bc, or a stack of shape ``(..., 2, 2)``. A
        table with a missing count gives NaN, and one with an empty row or column a Bayes factor of 1.
    alternative : {"two-sided", "greater", "less"}, default "two-sided"
        The side of 1 on which the odds ratio lies.
    margins : bool, optional
        Whether the last row and column hold totals. Totals and labels are read as in `contingency_test`.
    alpha, gamma, log_gamma : array_like, optional
        At most one threshold, as in `Model.design`. The default is ``alpha=0.05``.
    workers : int, default 1
        Threads for large arrays; -1 means every core.

    Returns
    -------
    Result
        Its statistic is the count a.

    Examples
    --------
    >>> result = umpbt.fisher_test([[8, 4], [2, 13]])
    >>> print(f"{result.bf:.2f} {result.pvalue:.4f} {result.reject}")
    19.14 0.0069 True
    """
    if margins is not None:
        check_flags(margins=margins)
    cells, row_labels, column_labels = split_frame(table, "table")
    counts = np.asarray(CELL.view(cells, "table"))
    may_have_totals = margins is None and counts.ndim == 2 and (column_labels or counts.size > 4)
    if may_have_totals or (margins and counts.ndim > 1):
        counts = without_totals(counts, row_labels, column_labels, margins)
    if counts.shape[-2:] != (2, 2):
        raise ValueError(f"table must have shape (2, 2) or (..., 2, 2), not {counts.shape}")
    a, b, c, d = (counts[..., row, column][()] for row in (0, 1) for column in (0, 1))
    refuse(a + b + c + d > MAX_TOTAL, "the table's total", a + b + c + d, f"at most {MAX_TOTAL:g}")
    return run_test(
        OddsRatio,
        a=a,
        n1=a + b,
        n2=c + d,
        successes=a + c,
        alternative=alternative,
        alpha=alpha,
        gamma=gamma,
        log_gamma=log_gamma,
    )
