"""Exact tests of counts."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from umpbt._arrays import shared_labels
from umpbt._result import Result
from umpbt._typing import Alternative
from umpbt._validation import check_flags
from umpbt.models._binomial import Binomial
from umpbt.models._odds_ratio import MARGIN, OddsRatio
from umpbt.models._poisson import Poisson
from umpbt.procedures._columns import split_frame
from umpbt.procedures._totals import without_totals

CELL = replace(MARGIN, missing=True)


def binomial_test(
    k: ArrayLike,
    n: ArrayLike,
    p0: ArrayLike = 0.5,
    *,
    alternative: Alternative = "two-sided",
    alpha: ArrayLike | None = None,
    gamma: ArrayLike | None = None,
    log_gamma: ArrayLike | None = None,
    workers: int = 1,
) -> Result:
    """Test a probability of success, with the p-value of `scipy.stats.binomtest`.

    Parameters
    ----------
    k, n : array_like
        The numbers of successes and of trials. A missing value gives NaN.
    p0 : array_like, default 0.5
        The probability of success under the null.
    alternative : {"two-sided", "greater", "less"}, default "two-sided"
        The side of `p0` on which the probability lies.
    alpha, gamma, log_gamma : array_like, optional
        At most one threshold, as in `Model.design`. The default is the γ of the 5% z test.
    workers : int, default 1
        Threads for large arrays; -1 means every core.

    Returns
    -------
    Result

    Examples
    --------
    >>> result = umpbt.binomial_test(62, 100)
    >>> print(f"{result.bf:.2f} {result.pvalue:.4f} {result.reject}")
    8.26 0.0210 True
    """
    shared_labels(("k", "n", "p0"), k, n, p0)
    return Binomial._observed(n, p0)._test(
        k, "k", alternative=alternative, alpha=alpha, gamma=gamma, log_gamma=log_gamma, workers=workers
    )


def poisson_test(
    k: ArrayLike,
    exposure: ArrayLike,
    rate0: ArrayLike,
    *,
    alternative: Alternative = "two-sided",
    alpha: ArrayLike | None = None,
    gamma: ArrayLike | None = None,
    log_gamma: ArrayLike | None = None,
    workers: int = 1,
) -> Result:
    """Test the rate of a Poisson process. The two-sided p-value sums the counts that are no more likely than `k`.

    Parameters
    ----------
    k, exposure : array_like
        The number of events, and the time at risk in which they were counted. A missing value gives NaN.
    rate0 : array_like
        The events per unit of exposure under the null.
    alternative : {"two-sided", "greater", "less"}, default "two-sided"
        The side of `rate0` on which the rate lies.
    alpha, gamma, log_gamma : array_like, optional
        At most one threshold, as in `Model.design`. The default is the γ of the 5% z test.
    workers : int, default 1
        Threads for large arrays; -1 means every core.

    Returns
    -------
    Result

    Examples
    --------
    >>> result = umpbt.poisson_test(5, exposure=1, rate0=0.35, alternative="greater")
    >>> print(f"{result.bf:.1f} {result.pvalue:.2e}")
    714.6 3.27e-05
    """
    shared_labels(("k", "exposure", "rate0"), k, exposure, rate0)
    return Poisson._observed(exposure, rate0)._test(
        k, "k", alternative=alternative, alpha=alpha, gamma=gamma, log_gamma=log_gamma, workers=workers
    )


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
        At most one threshold, as in `Model.design`. The default is the γ of the 5% z test.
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
    counts = np.asarray(CELL.view(cells, "table", workers))
    may_have_totals = margins is None and counts.ndim == 2 and (column_labels or counts.size > 4)
    if may_have_totals or (margins and counts.ndim > 1):
        counts = without_totals(counts, row_labels, column_labels, margins)
    if counts.shape[-2:] != (2, 2):
        raise ValueError(f"table must have shape (2, 2) or (..., 2, 2), not {counts.shape}")
    a, b, c, d = (counts[..., row, column][()] for row in (0, 1) for column in (0, 1))
    model = OddsRatio._trusted()._define(a + b, c + d, a + c, "the table's total")
    design = model.design(alternative=alternative, alpha=alpha, gamma=gamma, log_gamma=log_gamma, workers=workers)
    return Result(design, a.copy(), workers)
