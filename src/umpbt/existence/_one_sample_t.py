"""The one-sample t problem of section 3.3, which has no UMPBT.

With γₙ = γ^(2/(n + 2α)) and d = θ − θ₀, the inequality g > γ of equation 31 reads

    U + n (ȳ − c)² < n R²,    c = θ₀ + γₙ d / (γₙ − 1),    R² = γₙ d² / (γₙ − 1)².

So the region is a ball in the sample space, and the power is a non-central χ² probability on n df.
"""

from __future__ import annotations

from functools import cache
from typing import Any, Literal

import numpy as np
import scipy
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._base.parameters import Parameterised
from umpbt._base.threshold import read_log_gamma
from umpbt._interop.labels import labels_of, require_same
from umpbt._support.evaluate import evaluate
from umpbt._support.typing import Float
from umpbt._support.validation import REAL_DATA, Domain, check_choice, refuse
from umpbt.bayes._closed_form import LOCATION, SCALE

# Within these limits no square overflows.
SQUARES = Domain("above 0 and at most 1e120", 5e-324, 1e120, missing=True)
SIZE = Domain("a whole number from 2 to 1e6", 2, 1e6, whole=True)
PRIOR = Domain("between 0 and 1e6", 0, 1e6)
PRIOR_SCALE = Domain("between 0 and 1e120", 0, 1e120)
LOG_GAMMA = Domain("between 1e-6 and 100", 1e-6, 100)
FARTHEST = 1e6  # standard errors from θ₀


class OneSampleT(Parameterised):
    """A normal mean with an unknown variance, for which no uniformly most powerful Bayesian test exists.

    The variance has an inverse-gamma prior, and the alternative is a value θ of the mean. The data are the sample mean
    y and the sum of squares Σ(xᵢ − y)². The formulas write U for that sum plus twice `prior_scale`. Every argument
    broadcasts.

    This class is for studying the problem. To analyse data use `umpbt.from_t`, whose alternative is a standardised
    effect and whose test is uniformly most powerful among those based on t.

    Parameters
    ----------
    n : array_like
        The sample size.
    mu0 : array_like, default 0
        The mean θ₀ under the null.
    prior_shape, prior_scale : array_like, default 0
        The inverse-gamma prior's α and β. The default is the non-informative prior.

    References
    ----------
    Nikooienejad and Johnson. On the existence of uniformly most powerful Bayesian tests with application to non-central
    chi-squared tests. arXiv:1804.01187.

    Examples
    --------
    The best alternative depends on whether the true mean is 2 or 4:

    >>> umpbt.existence.OneSampleT(n=10).most_powerful([2, 4], gamma=3).round(4)
    array([0.6648, 0.9736])
    """

    n: Float
    mu0: Float
    prior_shape: Float
    prior_scale: Float
    parameter_domains = {"n": SIZE, "mu0": LOCATION, "prior_shape": PRIOR, "prior_scale": PRIOR_SCALE}  # noqa: RUF012

    def __init__(
        self, n: ArrayLike, mu0: ArrayLike = 0, *, prior_shape: ArrayLike = 0, prior_scale: ArrayLike = 0
    ) -> None:
        super().__init__(n=n, mu0=mu0, prior_shape=prior_shape, prior_scale=prior_scale)

    def log_bf(self, y: ArrayLike, theta: ArrayLike, sum_of_squares: ArrayLike) -> Float:
        """The log Bayes factor of a sample, for one value of the mean against the null.

        Parameters
        ----------
        y : array_like
            The sample mean.
        theta : array_like
            The mean under the alternative.
        sum_of_squares : array_like
            The sum of the squared deviations from the sample mean.

        Returns
        -------
        float or ndarray
            The value of (n/2 + α) log((U + n (y − θ₀)²) / (U + n (y − θ)²)), where α is `prior_shape`.

        Examples
        --------
        >>> print(f"{np.exp(umpbt.existence.OneSampleT(n=10).log_bf(1, theta=1, sum_of_squares=10)):.1f}")
        32.0
        """
        self._require_paired(y=y, theta=theta, sum_of_squares=sum_of_squares)
        mean, other = REAL_DATA.view(y, "y"), LOCATION.view(theta, "theta")
        arguments = mean, other, self.mu0, self._u(sum_of_squares), self.n, self.prior_shape
        return evaluate(_core.one_sample_t_log_bf, arguments)

    @np.errstate(all="ignore")
    def region(
        self,
        theta: ArrayLike,
        sum_of_squares: ArrayLike,
        *,
        gamma: ArrayLike | None = None,
        log_gamma: ArrayLike | None = None,
    ) -> tuple[Float, Float]:
        """The interval of sample means in which an alternative's Bayes factor exceeds γ.

        Both of its ends move outwards with a distant alternative, so no interval contains all the others.

        Parameters
        ----------
        theta : array_like
            The mean under the alternative.
        sum_of_squares : array_like
            The sum of the squared deviations from the sample mean.
        gamma, log_gamma : array_like
            The threshold γ > 1 that the Bayes factor is to exceed, or its logarithm. Give one of them.

        Returns
        -------
        low : float or ndarray
            The lower end, or NaN if no sample mean gives so large a Bayes factor.
        high : float or ndarray
            The upper end, or NaN likewise.

        Examples
        --------
        >>> low, high = umpbt.existence.OneSampleT(n=10).region([0.5, 1], sum_of_squares=10, gamma=3)
        >>> low.round(2), high.round(2)
        (array([0.5 , 0.64]), array([4.57, 9.5 ]))
        """
        self._require_paired(theta=theta, sum_of_squares=sum_of_squares, gamma=gamma, log_gamma=log_gamma)
        excess, shift = self._excess(gamma, log_gamma), LOCATION.view(theta, "theta") - self.mu0
        spread = self._u(sum_of_squares) / self.n
        half_width = np.sqrt((1 + excess) * shift * shift - spread * excess * excess)
        far = (1 + excess) * shift + np.copysign(half_width, shift)
        ends = far / excess, ((1 + excess) * shift * shift + spread * excess) / far  # the second from their product
        return self.mu0 + np.minimum(*ends), self.mu0 + np.maximum(*ends)

    def approximate_alternative(
        self,
        sum_of_squares: ArrayLike,
        *,
        gamma: ArrayLike | None = None,
        log_gamma: ArrayLike | None = None,
        alternative: Literal["greater", "less"] = "greater",
    ) -> Float:
        """The alternative whose rejection region starts nearest to the null.

        It depends on the data, so it is not a prior. The R package MSPRT uses it as an approximate UMPBT.

        Parameters
        ----------
        sum_of_squares : array_like
            The sum of the squared deviations from the sample mean.
        gamma, log_gamma : array_like
            The threshold γ > 1 that the Bayes factor is to exceed, or its logarithm. Give one of them.
        alternative : {"greater", "less"}, default "greater"
            The side of the null on which the mean lies.

        Returns
        -------
        float or ndarray
            The mean θ₀ ± √(U (γₙ − 1) / n), where γₙ = γ^(2 / (n + 2α)) and α is `prior_shape`.

        Examples
        --------
        >>> print(f"{umpbt.existence.OneSampleT(n=10).approximate_alternative(10, gamma=3):.4f}")
        0.4957
        """
        self._require_paired(sum_of_squares=sum_of_squares, gamma=gamma, log_gamma=log_gamma)
        side = 1 if check_choice(alternative, "alternative", ("greater", "less")) == "greater" else -1
        scale = side * np.sqrt(self._excess(gamma, log_gamma) / self.n)
        with np.errstate(all="ignore"):
            return self.mu0 + scale * np.sqrt(self._u(sum_of_squares))  # type: ignore[no-any-return]

    @np.errstate(all="ignore")
    def power(
        self,
        theta: ArrayLike,
        true_mean: ArrayLike,
        sigma: ArrayLike = 1,
        *,
        gamma: ArrayLike | None = None,
        log_gamma: ArrayLike | None = None,
    ) -> Float:
        """The probability that an alternative's Bayes factor exceeds γ, over both the mean and the sum of squares.

        Parameters
        ----------
        theta : array_like
            The mean under the alternative.
        true_mean : array_like
            The mean that generates the data.
        sigma : array_like, default 1
            The true standard deviation of one observation.
        gamma, log_gamma : array_like
            The threshold γ > 1 that the Bayes factor is to exceed, or its logarithm. Give one of them.

        Returns
        -------
        float or ndarray
            The power.

        Examples
        --------
        >>> umpbt.existence.OneSampleT(n=10).power([0.5, 1, 2], true_mean=1, gamma=3).round(2)
        array([0.94, 0.88, 0.37])
        """
        self._require_paired(theta=theta, true_mean=true_mean, sigma=sigma, gamma=gamma, log_gamma=log_gamma)
        error, truth, offset = self._standardised(true_mean, sigma)
        centre, radius = _ball(self._in_errors(theta, "theta", error), truth, self._excess(gamma, log_gamma), offset)
        power = np.asarray(1 - _core.ncx2_sf(radius * radius, self.n, centre * centre))
        if (small := power < 1e-3).any():  # where the subtraction loses digits
            odds = _log_odds(*(values[small] for values in np.broadcast_arrays(centre, radius, self.n)))
            power[small] = scipy.special.expit(odds)
        return power[()]

    @np.errstate(all="ignore")
    def most_powerful(
        self,
        true_mean: ArrayLike,
        sigma: ArrayLike = 1,
        *,
        gamma: ArrayLike | None = None,
        log_gamma: ArrayLike | None = None,
    ) -> Float:
        """The alternative with the most power at a true mean. That it varies with the mean rules out a UMPBT.

        Parameters
        ----------
        true_mean : array_like
            The mean that generates the data.
        sigma : array_like, default 1
            The true standard deviation of one observation.
        gamma, log_gamma : array_like
            The threshold γ > 1 that the Bayes factor is to exceed, or its logarithm. Give one of them.

        Returns
        -------
        float or ndarray
            The best alternative on the true mean's side of the null.

        Examples
        --------
        >>> umpbt.existence.OneSampleT(n=10).most_powerful([0.5, 1, 2], gamma=3).round(2)
        array([0.48, 0.53, 0.66])
        """
        from scipy.optimize import elementwise

        self._require_paired(true_mean=true_mean, sigma=sigma, gamma=gamma, log_gamma=log_gamma)
        error, truth, offset = self._standardised(true_mean, sigma)
        excess = self._excess(gamma, log_gamma)
        least = excess * np.sqrt(offset / (1 + excess))  # nearer than this, no sample rejects
        # Equation 34 at the mean of U, or else the θ whose ball is centred on the truth.
        guess = np.maximum(np.sqrt(excess * (self.n + offset)), np.abs(truth) * excess / (1 + excess)) - least

        def loss(log_gap: Any, n: Any, least: Any, guess: Any, truth: Any, excess: Any, offset: Any) -> Any:
            return -_log_odds(*_ball(least + guess * np.exp(log_gap), truth, excess, offset), n)

        arguments = self.n, least, guess, np.abs(truth), excess, offset
        bracket: Any = elementwise.bracket_minimum(loss, 0.0, xl0=-0.25, xr0=0.25, args=arguments, maxiter=12).bracket
        best = elementwise.find_minimum(loss, bracket, args=arguments, tolerances={"xatol": 1e-7}).x
        return self.mu0 + error * np.where(truth < 0, -1, 1) * (least + guess * np.exp(best))  # type: ignore[no-any-return]

    def _require_paired(self, **arguments: object) -> None:
        """The arguments' labels must agree, since the answers are plain arrays."""
        shared = self.labels
        for name, value in arguments.items():
            if labels := labels_of(value):
                require_same(name, labels, shared)
                shared = max(shared, labels, key=len)

    def _u(self, sum_of_squares: ArrayLike) -> Float:
        squares = SQUARES.view(sum_of_squares, "sum_of_squares")
        return squares + 2 * self.prior_scale if self.prior_scale.shape or self.prior_scale else squares

    def _excess(self, gamma: ArrayLike | None, log_gamma: ArrayLike | None) -> Float:
        """γₙ − 1."""
        threshold = LOG_GAMMA.view(read_log_gamma(gamma, log_gamma), "log_gamma")
        return np.expm1(threshold / (self.n / 2 + self.prior_shape))

    def _in_errors(self, mean: ArrayLike, name: str, error: Float) -> Float:
        location = LOCATION.view(mean, name)
        distance = (location - self.mu0) / error
        refuse(np.abs(distance) > FARTHEST, name, location, "within 1e6 standard errors of mu0")
        return distance

    def _standardised(self, true_mean: ArrayLike, sigma: ArrayLike) -> tuple[Float, Float, Float]:
        """The standard error, the true mean in those units, and 2β/σ²."""
        deviation = SCALE.view(sigma, "sigma")
        error, offset = deviation / np.sqrt(self.n), 2 * self.prior_scale / deviation**2
        refuse(offset > FARTHEST**2, "sigma", deviation, "at least 1e-6 times the root of twice prior_scale")
        return error, self._in_errors(true_mean, "true_mean", error), offset


@cache
def _gauss_legendre() -> Any:
    return scipy.special.roots_sh_legendre(32)


def _ball(shift: Float, truth: Float, excess: Float, offset: Float) -> tuple[Float, Float]:
    """The distance from the true mean to the ball's centre, and its radius, in units of σ."""
    centre = np.maximum(np.abs(shift + shift / excess - truth), 1e-12)
    return centre, np.sqrt(np.maximum((1 + excess) * (shift / excess) ** 2 - offset, 0))


def _log_odds(centre: Float, radius: Float, n: Float) -> Any:
    """The log odds that a standard normal vector in n dimensions falls in the ball, by its smaller tail.

    The distance s from the ball's centre has a log density that bends at least as fast as a standard
    normal's, so its slope at the surface says how far the tail reaches.
    """
    centre, radius, order = (values[..., None] for values in np.broadcast_arrays(centre, radius, n / 2 - 1))
    slope = (2 * order + 1) / radius - radius + centre * _core.iv_ratio(order, centre * radius)
    reach = 72 / (np.sqrt(slope * slope + 72) + np.abs(slope))
    step = np.where(slope < 0, reach, -np.minimum(reach, radius))
    nodes, weights = _gauss_legendre()
    s, gap = radius + step * nodes, (radius - centre) + step * nodes
    log_density = order * np.log(s / centre) + _core.log_ive(order, centre * s) - gap * gap / 2
    top = log_density.max(axis=-1, keepdims=True)
    log_tail = top + np.log((np.exp(log_density - top) * (s * weights)).sum(axis=-1, keepdims=True) * np.abs(step))
    odds = np.sign(-step) * (log_tail - np.log1p(-np.exp(log_tail)))
    return np.where(radius > 0, odds, -np.inf)[..., 0][()]
