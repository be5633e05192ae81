"""Tests from another library's result."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike

from umpbt._base import Result
from umpbt._interop.binomial_results import read_binomial
from umpbt._interop.results import read_result
from umpbt._support.threads import threaded
from umpbt.procedures._designs import Options, design_for
from umpbt.procedures._exact import binomial_test
from umpbt.procedures._readings import FAMILIES, find_reading


@threaded
def from_result(
    result: Any,
    df: ArrayLike | None = None,
    *,
    alpha: ArrayLike | None = None,
    gamma: ArrayLike | None = None,
    log_gamma: ArrayLike | None = None,
    workers: int = 1,
) -> Result:
    """Find the Bayes factor of a test that SciPy, statsmodels or pingouin has already run.

    The p-value is recomputed under the distribution, the side and the degrees of freedom that are assumed, and must
    match the result's own.

    Parameters
    ----------
    result : object
        A χ², z, t or F test, as an object, a frame or a tuple ``(statistic, pvalue[, df])``; a fitted model or an
        ANOVA table, for one test of each coefficient or term; or a correlation, regression or binomial test.
    df : array_like or tuple, optional
        The degrees of freedom, or for an F test ``(dfn, dfd)``. Whole ones are inferred if `result` lacks them.
    alpha, gamma, log_gamma : array_like, optional
        At most one threshold: the level of the classical test to match, the Bayes factor γ to exceed, or its
        logarithm. The default is ``alpha=0.05``.
    workers : int, default 1
        Threads for large arrays; -1 means every core.

    Returns
    -------
    Result
        The outcome that `from_chi2`, `from_z`, `from_t`, `from_f` or `binomial_test` would give. A correlation gives
        that of its t test.

    Raises
    ------
    ValueError
        If the result's p-value does not single out one of these tests, or its table may be too sparse.
        The message says what to call instead.

    Examples
    --------
    Are three categories equally likely, if their counts are 15, 12 and 5?

    >>> from scipy import stats
    >>> result = umpbt.from_result(stats.chisquare([15, 12, 5]))
    >>> print(f"{result.design.model} {result.bf:.3f}")
    ChiSquared(df=2) 2.189
    """
    options: Options = {"alpha": alpha, "gamma": gamma, "log_gamma": log_gamma}
    if counts := read_binomial(result):
        return binomial_test(counts.k, counts.n, counts.p0, alternative=counts.alternative, **options)
    reported = read_result(result, df)
    if reported.sparse:
        raise ValueError(
            "result is of a table that may be too sparse for Pearson's statistic, which would overstate the evidence; "
            "call contingency_test(table), which checks the counts themselves"
        )
    reading = find_reading(reported)
    make, names, _ = FAMILIES[reading.family]
    degrees = {name: getattr(reading.model, name) for name in names}
    statistic = reading.model.data_domain.copy(reading.statistic, "result's statistic")
    given = {**degrees, "alternative": reading.alternative, **options}
    design, labels = design_for(make, statistic, reported.labels, given)
    known = {"log_pvalue": reading.log_pvalue[()]} if design.shape in ((), reading.log_pvalue.shape) else {}
    return Result(design, statistic, labels, **known)
