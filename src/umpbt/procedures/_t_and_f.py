"""The t and F tests."""

from numpy.typing import ArrayLike

from umpbt._arrays import shared_labels
from umpbt._result import Result
from umpbt._typing import Alternative
from umpbt.models._fisher_f import FisherF
from umpbt.models._student_t import StudentT


def from_t(
    t: ArrayLike,
    *,
    df: ArrayLike,
    alternative: Alternative = "two-sided",
    alpha: ArrayLike | None = None,
    gamma: ArrayLike | None = None,
    log_gamma: ArrayLike | None = None,
    workers: int = 1,
) -> Result:
    """Test a t statistic, such as a regression coefficient over its standard error.

    The Bayes factor is bounded in t: with few degrees of freedom no statistic gives strong evidence.

    Parameters
    ----------
    t : array_like
        The t statistic. A missing value gives NaN.
    df : array_like
        Its degrees of freedom, from 0.1 to 1e100.
    alternative : {"two-sided", "greater", "less"}, default "two-sided"
        The side of 0 on which the effect lies.
    alpha, gamma, log_gamma : array_like, optional
        At most one threshold, as in `Model.design`. The default is ``alpha=0.05``.
    workers : int, default 1
        Threads for large arrays; -1 means every core.

    Returns
    -------
    Result

    Examples
    --------
    >>> umpbt.from_t([0.5, -2.3, 4], df=28).bf.round(2)
    array([ 0.19,  5.71, 68.27])
    """
    shared_labels(("t", "df"), t, df)
    return StudentT(df)._test(
        t, "t", alternative=alternative, alpha=alpha, gamma=gamma, log_gamma=log_gamma, workers=workers
    )


def from_f(
    f: ArrayLike,
    *,
    dfn: ArrayLike,
    dfd: ArrayLike,
    alpha: ArrayLike | None = None,
    gamma: ArrayLike | None = None,
    log_gamma: ArrayLike | None = None,
    workers: int = 1,
) -> Result:
    """Test an F statistic, such as that of a term in an analysis of variance.

    The Bayes factor is bounded in F: with a small `dfd` no statistic gives strong evidence.

    Parameters
    ----------
    f : array_like
        The F statistic. A missing value gives NaN.
    dfn, dfd : array_like
        The degrees of freedom of its numerator (0.1 to 1e12) and denominator (0.1 to 1e100).
    alpha, gamma, log_gamma : array_like, optional
        At most one threshold, as in `Model.design`. The default is ``alpha=0.05``.
    workers : int, default 1
        Threads for large arrays; -1 means every core.

    Returns
    -------
    Result

    Examples
    --------
    >>> umpbt.from_f([0.8, 3.1, 9], dfn=3, dfd=26).bf.round(2)
    array([ 0.25,  4.23, 75.32])
    """
    shared_labels(("f", "dfn", "dfd"), f, dfn, dfd)
    return FisherF(dfn, dfd)._test(f, "f", alpha=alpha, gamma=gamma, log_gamma=log_gamma, workers=workers)
