"""The z test."""

from numpy.typing import ArrayLike

from umpbt._result import Result
from umpbt._typing import Alternative
from umpbt.models._normal_mean import NormalMean

STANDARD = NormalMean()


def from_z(
    z: ArrayLike,
    *,
    alternative: Alternative = "two-sided",
    alpha: ArrayLike | None = None,
    gamma: ArrayLike | None = None,
    log_gamma: ArrayLike | None = None,
    workers: int = 1,
) -> Result:
    """Test a statistic that is standard normal under the null, such as an estimate over its standard error.

    Parameters
    ----------
    z : array_like
        The z statistic. A missing value gives NaN.
    alternative : {"two-sided", "greater", "less"}, default "two-sided"
        The side of 0 on which the mean of z lies.
    alpha, gamma, log_gamma : array_like, optional
        At most one threshold, as in `Model.design`. The default is ``alpha=0.05``.
    workers : int, default 1
        Threads for large arrays; -1 means every core.

    Returns
    -------
    Result

    Examples
    --------
    >>> umpbt.from_z([0, 1.7, 3.29], alternative="greater").bf.round(2)
    array([ 0.26,  4.24, 57.9 ])
    """
    return STANDARD._test(
        z, "z", alternative=alternative, alpha=alpha, gamma=gamma, log_gamma=log_gamma, workers=workers
    )
