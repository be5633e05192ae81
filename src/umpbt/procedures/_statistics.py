"""Tests of a statistic that is already computed."""

from numpy.typing import ArrayLike

from umpbt._arrays import shared_labels
from umpbt._result import Result
from umpbt.models._chi_squared import ChiSquared


def from_chi2(
    statistic: ArrayLike,
    df: ArrayLike,
    *,
    alpha: ArrayLike | None = None,
    gamma: ArrayLike | None = None,
    log_gamma: ArrayLike | None = None,
    workers: int = 1,
) -> Result:
    """Test a χ² statistic.

    Parameters
    ----------
    statistic : array_like
        The χ² statistic. A missing value gives NaN.
    df : array_like
        Its degrees of freedom.
    alpha, gamma, log_gamma : array_like, optional
        At most one threshold, as in `Model.design`. The default is ``alpha=0.05``.
    workers : int, default 1
        Threads for large arrays; -1 means every core.

    Returns
    -------
    Result

    Examples
    --------
    >>> umpbt.from_chi2([3.2, 12.65, 20], df=6).bf.round(2)
    array([ 0.13,  3.52, 24.64])
    """
    shared_labels(("statistic", "df"), statistic, df)
    return ChiSquared(df)._test(statistic, "statistic", alpha=alpha, gamma=gamma, log_gamma=log_gamma, workers=workers)
