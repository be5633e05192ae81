"""The JZS Bayes factor of a t test, without a design."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._base.curve import SIDES
from umpbt._base.elementwise import Formula
from umpbt._support.evaluate import evaluate
from umpbt._support.threads import threaded
from umpbt._support.typing import Alternative, Float
from umpbt._support.validation import REAL_DATA, check_choice, common_shape
from umpbt.models._effect_sizes import SAMPLE_SIZE, CohensD, t_test_sizes
from umpbt.priors._location_scale import SCALE

SIZE = replace(SAMPLE_SIZE, missing=True)
DOMAINS = {"t": REAL_DATA, "scale": replace(SCALE, missing=True), "n": SIZE, "n2": SIZE}


@threaded
def jzs_log_bf(
    t: ArrayLike,
    n: ArrayLike,
    n2: ArrayLike | None = None,
    *,
    scale: ArrayLike = 2**-0.5,
    alternative: Alternative = "two-sided",
    workers: int = 1,
) -> Any:
    """The log of the JZS Bayes factor of a t test, which puts a Cauchy prior on Cohen's d.

    JZS stands for Jeffreys, Zellner and Siow. For its power, its evidence rates or a sample size, give
    `umpbt.priors.Cauchy` to a design of `umpbt.CohensD`.

    Parameters
    ----------
    t : array_like
        The t statistic. A missing value gives NaN.
    n : array_like
        The size of the sample, of the first of two, or the number of pairs.
    n2 : array_like, optional
        The size of the second sample. There must be at least one degree of freedom.
    scale : array_like, default √2/2
        The prior's scale, from 1e-100 to 1e100.
    alternative : {"two-sided", "greater", "less"}, default "two-sided"
        The side of 0 to which the prior is restricted.
    workers : int, default 1
        Threads for large arrays; -1 means every core.

    Returns
    -------
    float or ndarray
        The natural logarithm of BF₁₀, in the kind of container that `t` came in.

    References
    ----------
    Rouder, Speckman, Sun, Morey and Iverson (2009). Bayesian t tests for accepting and rejecting the null
    hypothesis. *Psychonomic Bulletin & Review* 16, 225–237.

    Examples
    --------
    Three t statistics from groups of 25 and 35:

    >>> np.exp(umpbt.bayes.jzs_log_bf([0, 2, 3.1], 25, 35)).round(2)
    array([ 0.27,  1.38, 12.5 ])
    """
    side = SIDES.get(check_choice(alternative, "alternative", CohensD.alternatives), 0)
    given = (t, scale, n) if n2 is None else (t, scale, n, n2)
    names, domains = tuple(DOMAINS)[: len(given)], tuple(DOMAINS.values())[: len(given)]
    return Formula(partial(_log_bf, float(side)), names, domains, nan_outside_domains=False)(*given)


def _log_bf(side: float, t: Float, scale: Float, n: Float, n2: Float | None = None) -> Any:
    common_shape(t=t, n=n, n2=n2, scale=scale)
    df, effective_n = t_test_sizes(n, n2)
    return evaluate(_core.inverse_gamma_factor, (t, 1.0, df, side, 0.5, scale * np.sqrt(effective_n)))
