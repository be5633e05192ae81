"""The Bayes tests with a closed form: simple hypotheses, and a normal mean under a normal prior."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._interop.labels import Labels, align
from umpbt._support.checks import any_outside
from umpbt._support.evaluate import evaluate
from umpbt._support.threads import threaded
from umpbt._support.typing import Float
from umpbt._support.validation import EXTENDED, REAL_DATA, Domain, common_shape, refuse
from umpbt.bayes._result import BayesResult

# Within these limits no square in the kernels leaves float64's range before the answer does.
SIZE = Domain("between 1e-30 and 1e30", 1e-30, 1e30)
SCALE = Domain("between 1e-60 and 1e60", 1e-60, 1e60)
LOCATION = Domain("between -1e60 and 1e60", -1e60, 1e60)
PRIOR_SCALE = Domain("at least 1e-60", 1e-60, math.inf)

NORMAL = {
    "mean": REAL_DATA,
    "n": SIZE,
    "sigma": SCALE,
    "mu0": LOCATION,
    "prior_mean": LOCATION,
    "prior_sd": PRIOR_SCALE,
}


@threaded
def simple_test(
    log_lik0: ArrayLike, log_lik1: ArrayLike, *, prior_null: ArrayLike = 0.5, workers: int = 1
) -> BayesResult:
    """Test one simple hypothesis against another, where the Bayes factor is the likelihood ratio.

    A simple hypothesis gives the data one distribution, with nothing left to estimate.

    Parameters
    ----------
    log_lik0, log_lik1 : array_like
        The log-likelihood of all the data under H₀ and under H₁. A missing value gives NaN.
    prior_null : array_like, default 0.5
        The prior probability of H₀.
    workers : int, default 1
        Threads for large arrays; -1 means every core.

    Returns
    -------
    BayesResult
        The Bayes factor, the posterior probability of H₀ and the decision.

    References
    ----------
    Shao. Contingency tables and Bayes tests. Lecture 30 of Stat 710, Mathematical Statistics, University of Wisconsin.

    Examples
    --------
    A likelihood ratio of 6 does not overcome prior odds of 9 to 1 for the null:

    >>> result = umpbt.bayes.simple_test(-12.1, -10.3, prior_null=0.9)
    >>> print(f"{result.bf:.3f} {result.gamma:.0f} {result.reject}")
    6.050 9 False
    """
    labels, given = align(log_lik0=log_lik0, log_lik1=log_lik1, prior_null=prior_null)
    null, other = (REAL_DATA.view(given[name], name) for name in ("log_lik0", "log_lik1"))
    common_shape(log_lik0=null, log_lik1=other)
    with np.errstate(all="ignore"):
        log_bf = other - null
    if any_outside(log_bf, EXTENDED) if isinstance(log_bf, np.ndarray) else math.isnan(log_bf):
        refuse(np.isinf(null) & (null == other), "log_lik1", other, "finite where log_lik0 is the same infinity")
    return BayesResult.given_prior("simple hypotheses", log_bf, given["prior_null"], labels)


@threaded
def normal_one_sided(
    mean: ArrayLike,
    n: ArrayLike,
    sigma: ArrayLike,
    mu0: ArrayLike,
    prior_mean: ArrayLike,
    prior_sd: ArrayLike,
    *,
    workers: int = 1,
) -> BayesResult:
    """Test H₀: μ ≤ μ₀ against μ > μ₀, for a normal mean with a normal prior.

    Parameters
    ----------
    mean : array_like
        The sample mean. A missing value gives NaN.
    n, sigma : array_like
        The number of observations, and the known standard deviation of one.
    mu0 : array_like
        The boundary between the hypotheses.
    prior_mean, prior_sd : array_like
        The prior for μ, which also sets the prior odds. ``prior_sd=np.inf`` is the flat prior: the
        odds are then even, and the posterior probability of H₀ is the one-sided p-value.
    workers : int, default 1
        Threads for large arrays; -1 means every core.

    Returns
    -------
    BayesResult
        The Bayes factor, the posterior probability of H₀ and the decision.

    References
    ----------
    Shao. Contingency tables and Bayes tests. Lecture 30 of Stat 710, Mathematical Statistics, University of Wisconsin.

    Examples
    --------
    A mean of 0.4 in 25 observations leaves a probability of 2.7% that μ is at most 0:

    >>> result = umpbt.bayes.normal_one_sided(0.4, n=25, sigma=1, mu0=0, prior_mean=0.1, prior_sd=0.5)
    >>> print(f"{result.bf:.2f} {result.gamma:.3f} {result.posterior_null():.4f}")
    26.45 0.726 0.0267
    """
    labels, arguments = _read_normal(mean, n, sigma, mu0, prior_mean, prior_sd)
    *_, boundary, centre, spread = arguments
    refuse(np.isfinite(spread) & (spread > SCALE.high), "prior_sd", spread, "at most 1e60, or infinite")
    outputs: tuple[Float, ...] = evaluate(_core.normal_one_sided, arguments)
    log_bf, log_odds = outputs
    log_gamma: Float = evaluate(_core.normal_log_odds, (boundary, centre, spread))
    return BayesResult("mu <= mu0 for a normal mean", log_bf, log_gamma, labels, _log_odds=log_odds)


@threaded
def normal_point_null(
    mean: ArrayLike,
    n: ArrayLike,
    sigma: ArrayLike,
    mu0: ArrayLike,
    prior_mean: ArrayLike,
    prior_sd: ArrayLike,
    *,
    prior_null: ArrayLike = 0.5,
    workers: int = 1,
) -> BayesResult:
    """Test H₀: μ = μ₀ for a normal mean, with a normal prior under the alternative.

    Parameters
    ----------
    mean : array_like
        The sample mean. A missing value gives NaN.
    n, sigma : array_like
        The number of observations, and the known standard deviation of one.
    mu0 : array_like
        The mean under H₀.
    prior_mean, prior_sd : array_like
        The prior for μ under H₁. It must be proper: the Bayes factor falls to 0 as `prior_sd` grows.
    prior_null : array_like, default 0.5
        The prior probability of H₀.
    workers : int, default 1
        Threads for large arrays; -1 means every core.

    Returns
    -------
    BayesResult
        The Bayes factor, the posterior probability of H₀ and the decision.

    References
    ----------
    Shao. Contingency tables and Bayes tests. Lecture 30 of Stat 710, Mathematical Statistics, University of Wisconsin.

    Examples
    --------
    A mean of 0.4 in 25 observations has a p-value of 0.046, yet leaves the null a probability of 30%:

    >>> result = umpbt.bayes.normal_point_null(0.4, n=25, sigma=1, mu0=0, prior_mean=0.1, prior_sd=0.5)
    >>> print(f"{result.bf:.3f} {result.posterior_null():.4f}")
    2.350 0.2985
    """
    labels, arguments = _read_normal(mean, n, sigma, mu0, prior_mean, prior_sd)
    spread = arguments[-1]
    refuse(np.isinf(spread), "prior_sd", spread, "finite: an improper prior and a point null have no Bayes factor")
    SCALE.view(spread, "prior_sd", missing=True)
    log_bf: Float = evaluate(_core.normal_point_null, arguments)
    return BayesResult.given_prior("mu = mu0 for a normal mean", log_bf, prior_null, labels)


def _read_normal(*arguments: ArrayLike) -> tuple[Labels, tuple[Float, ...]]:
    labels, given = align(**dict(zip(NORMAL, arguments, strict=True)))
    checked = {name: domain.view(given[name], name, missing=True) for name, domain in NORMAL.items()}
    common_shape(**checked)
    return labels, tuple(checked.values())
