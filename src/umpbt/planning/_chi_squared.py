"""The sample size of a χ² test."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from umpbt import _core
from umpbt._interop.labels import align
from umpbt._support.evaluate import evaluate
from umpbt._support.threads import threaded
from umpbt._support.validation import OPEN_UNIT, POSITIVE, common_shape, refuse
from umpbt.models._chi_squared import ChiSquared

MOST_OBSERVATIONS = 10**15  # float64 counts exactly to 9e15


@threaded
def sample_size(
    effect_size: ArrayLike,
    df: ArrayLike,
    *,
    power: ArrayLike = 0.8,
    alpha: ArrayLike | None = None,
    gamma: ArrayLike | None = None,
    log_gamma: ArrayLike | None = None,
    workers: int = 1,
) -> np.int64 | NDArray[np.int64]:
    """The least n at which a χ² test's Bayes factor exceeds γ with a given probability.

    The statistic is taken to be non-central χ² with θ = n·w², which holds in large samples.
    `simulate_tables` checks that for a particular table. For two proportions it can be far out if the groups
    are unequal, so use `two_proportions_sample_size`, which is exact.

    Parameters
    ----------
    effect_size : array_like
        Cohen's w, above 0. `cohens_w` gives it from cell probabilities.
    df : array_like
        The test's degrees of freedom, such as (r − 1)(c − 1): not the number of cells.
    power : array_like, default 0.8
        The probability to reach.
    alpha, gamma, log_gamma : array_like, optional
        At most one threshold: the level of the classical test to match, the Bayes factor γ to exceed, or its
        logarithm. The default is ``alpha=0.05``.
    workers : int, default 1
        Threads for large arrays; -1 means every core.

    Returns
    -------
    int or ndarray of int
        The total count n, from 1 to 1e15. An effect that needs more is refused.

    See Also
    --------
    sample_size_for : The same for any model, prior or rate of evidence.

    References
    ----------
    Cohen (1988). *Statistical Power Analysis for the Behavioral Sciences*, 2nd edition.

    Examples
    --------
    For w = 0.3 in a 3×3 table, an 80% chance of a Bayes factor above 3, 10 or 100 takes:

    >>> umpbt.sample_size(0.3, df=4, gamma=[3, 10, 100])
    array([127, 176, 255])
    """
    _, given = align(effect_size=effect_size, df=df, power=power, alpha=alpha, gamma=gamma, log_gamma=log_gamma)
    effect, wanted = POSITIVE.view(given.pop("effect_size"), "effect_size"), OPEN_UNIT.view(given.pop("power"), "power")
    model = ChiSquared(POSITIVE.view(given.pop("df"), "df"))
    design = model.design(**given)
    common_shape(effect_size=effect, power=wanted, **{"df and threshold": design})
    test = (design.critical_value, model.df, wanted)
    theta = evaluate(_core.ncx2_noncentrality, test)
    n = evaluate(_core.chi2_sample_size, (effect, theta, *test))
    refuse(~(n <= MOST_OBSERVATIONS), "effect_size", effect, "large enough for n ≤ 1e15 to reach the power")
    return n.astype(np.int64)
