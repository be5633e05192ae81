"""The Bayes tests with a closed form: simple hypotheses, and a normal mean under a normal prior."""

import math

import numpy as np
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._support.arrays import shared_labels
from umpbt._support.checks import any_outside
from umpbt._support.evaluate import evaluate
from umpbt._support.threads import WORKERS, threaded
from umpbt._support.typing import Float
from umpbt._support.validation import EXTENDED, REAL_DATA, Domain, common_shape, refuse
from umpbt.bayes._result import BayesResult

# Within these limits no square in the kernels leaves float64's range before the answer does.
SIZE = Domain("between 1e-30 and 1e30", 1e-30, 1e30)
SCALE = Domain("between 1e-60 and 1e60", 1e-60, 1e60)
LOCATION = Domain("between -1e60 and 1e60", -1e60, 1e60)
PRIOR_SCALE = Domain("at least 1e-60", 1e-60, math.inf)

NORMAL = ("mean", "n", "sigma", "mu0", "prior_mean", "prior_sd")


@threaded
def simple_test(
    log_lik0: ArrayLike, log_lik1: ArrayLike, *, prior_null: ArrayLike = 0.5, workers: int = 1
) -> BayesResult:
    """Test one simple hypothesis against another, where the Bayes factor is the likelihood ratio.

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

    Examples
    --------
    >>> result = umpbt.bayes.simple_test(-12.1, -10.3, prior_null=0.9)
    >>> print(f"{result.bf:.3f} {result.gamma:.0f} {result.reject}")
    6.050 9 False
    """
    null, other = REAL_DATA.view(log_lik0, "log_lik0"), REAL_DATA.view(log_lik1, "log_lik1")
    if null.shape != other.shape:
        common_shape(log_lik0=null, log_lik1=other)
    log_bf = evaluate(_core.difference, (other, null))
    if any_outside(log_bf, EXTENDED) if isinstance(log_bf, np.ndarray) else math.isnan(log_bf):
        refuse(np.isinf(null) & (null == other), "log_lik1", other, "finite where log_lik0 is the same infinity")
    labels = shared_labels(("log_lik0", "log_lik1", "prior_null"), log_lik0, log_lik1, prior_null)
    return BayesResult._given_prior("simple hypotheses", log_bf, prior_null, labels)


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

    Examples
    --------
    >>> result = umpbt.bayes.normal_one_sided(0.4, n=25, sigma=1, mu0=0, prior_mean=0.1, prior_sd=0.5)
    >>> print(f"{result.bf:.2f} {result.gamma:.3f} {result.posterior_null():.4f}")
    26.45 0.726 0.0267
    """
    arguments = _read_normal(mean, n, sigma, mu0, prior_mean, prior_sd)
    *_, boundary, centre, spread = arguments
    if _beyond_scale(spread):
        refuse(np.isfinite(spread) & (spread > SCALE.high), "prior_sd", spread, "at most 1e60, or infinite")
    outputs: tuple[Float, ...] = evaluate(_core.normal_one_sided, arguments)
    log_bf, log_odds = outputs
    return BayesResult._trusted(
        log_bf=log_bf,
        log_gamma=evaluate(_core.normal_log_odds, (boundary, centre, spread)),
        _log_odds=log_odds,
        _subject="mu <= mu0 for a normal mean",
        _workers=WORKERS.get(),
        _labels=shared_labels(NORMAL, mean, n, sigma, mu0, prior_mean, prior_sd),
    )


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

    Examples
    --------
    >>> result = umpbt.bayes.normal_point_null(0.4, n=25, sigma=1, mu0=0, prior_mean=0.1, prior_sd=0.5)
    >>> print(f"{result.bf:.3f} {result.posterior_null():.4f}")
    2.350 0.2985
    """
    arguments = _read_normal(mean, n, sigma, mu0, prior_mean, prior_sd)
    if _beyond_scale(spread := arguments[-1]):
        refuse(np.isinf(spread), "prior_sd", spread, "finite: an improper prior and a point null have no Bayes factor")
        SCALE.view(spread, "prior_sd")
    log_bf = evaluate(_core.normal_point_null, arguments)
    labels = shared_labels((*NORMAL, "prior_null"), mean, n, sigma, mu0, prior_mean, prior_sd, prior_null)
    return BayesResult._given_prior("mu = mu0 for a normal mean", log_bf, prior_null, labels)


def _read_normal(
    mean: ArrayLike,
    n: ArrayLike,
    sigma: ArrayLike,
    mu0: ArrayLike,
    prior_mean: ArrayLike,
    prior_sd: ArrayLike,
) -> tuple[Float, ...]:
    data = REAL_DATA.view(mean, "mean")
    size, scale = SIZE.view(n, "n"), SCALE.view(sigma, "sigma")
    null, centre = LOCATION.view(mu0, "mu0"), LOCATION.view(prior_mean, "prior_mean")
    spread = PRIOR_SCALE.view(prior_sd, "prior_sd")
    if size.shape or scale.shape or null.shape or centre.shape or spread.shape:
        common_shape(mean=data, n=size, sigma=scale, mu0=null, prior_mean=centre, prior_sd=spread)
    return data, size, scale, null, centre, spread


def _beyond_scale(spread: Float) -> bool:
    return bool((spread.max(initial=0) if spread.shape else spread) > SCALE.high)
