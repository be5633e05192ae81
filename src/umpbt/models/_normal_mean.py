"""The mean of a normal distribution whose variance is known."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._base.model import TAILS, Model
from umpbt._base.threshold import Threshold
from umpbt._base.two_sided import Pair, TwoSided
from umpbt._support.evaluate import evaluate
from umpbt._support.typing import Alternative, Float
from umpbt._support.validation import FINITE, POSITIVE, REAL_DATA, common_shape, holds_anywhere, refuse, refuse_level
from umpbt.models._draws import draw_normal

RESOLUTION = 1e-14  # the least standard error, relative to mu0, that leaves room for an alternative in float64


class NormalMean(Model):
    """The mean y of `n` normal observations with a known standard deviation. θ is their true mean.

    Parameters
    ----------
    n : array_like, default 1
        The sample size: positive, and not necessarily whole.
    mu0 : array_like, default 0
        The mean under the null.
    sigma : array_like, default 1
        The standard deviation of one observation.

    Examples
    --------
    >>> design = umpbt.NormalMean(n=30).design(alpha=0.005, alternative="greater")
    >>> print(f"{design.theta:.4f} {design.gamma:.2f}")
    0.4703 27.59
    """

    __module__ = "umpbt"

    n: Float
    mu0: Float
    sigma: Float
    _error: Float
    _statistic_domain = REAL_DATA
    _theta_domain = FINITE

    def __init__(self, n: ArrayLike = 1, mu0: ArrayLike = 0, sigma: ArrayLike = 1) -> None:
        self._set(n=POSITIVE.copy(n, "n"), mu0=FINITE.copy(mu0, "mu0"), sigma=POSITIVE.copy(sigma, "sigma"))
        common_shape(n=self.n, mu0=self.mu0, sigma=self.sigma)
        with np.errstate(all="ignore"):
            error = self.sigma / np.sqrt(self.n)
            unusable = (error <= RESOLUTION * np.abs(self.mu0)) | (error > 1e300)
        refuse(unusable, "sigma / sqrt(n)", error, f"above {RESOLUTION:g} times abs(mu0), and at most 1e300")
        self._set(_error=error, _null=self.mu0)

    def _log_bf(self, y: Any, theta: Any) -> Any:
        return evaluate(_core.normal_log_bf, (y, theta, self._error, self.mu0))

    def _boundary(self, theta: Any, log_gamma: Float) -> Any:
        return evaluate(_core.normal_boundary, (log_gamma, theta, self._error, self.mu0))

    def _optimum(self, log_gamma: Float, side: int) -> tuple[Float, Float]:
        theta = evaluate(_core.normal_optimum, (log_gamma, float(side), self._error, self.mu0))
        return theta, theta

    def _match(self, alpha: Float, side: int) -> tuple[Float, Float, Float]:
        if holds_anywhere(alpha >= 0.5):
            refuse_level(alpha >= 0.5, alpha, np.float64(0.5))
        design: tuple[Float, ...] = evaluate(_core.normal_match, (alpha, float(side), self._error, self.mu0))
        return design[0], design[1], design[0]

    def _two_sided(self, threshold: Threshold) -> tuple[Float, Pair, Pair]:
        ends: tuple[Float, ...]
        if threshold.keyword == "alpha":
            ends = evaluate(_core.normal_two_sided_match, (threshold.value, self._error, self.mu0))
            level = ends[4]
            TwoSided(self).require_match(threshold.value, level <= 0)
        else:
            level = threshold.log_gamma()
            ends = evaluate(_core.normal_two_sided, (level, self._error, self.mu0))
        return level, (ends[0], ends[1]), (ends[2], ends[3])

    def _log_pvalue(self, y: Float, alternative: Alternative) -> Any:
        return evaluate(_core.normal_tail, (y, self.mu0, TAILS[alternative], self._error))

    def _tail(self, critical: Float, theta: Float, tail: int) -> Any:
        log_tail = evaluate(_core.normal_tail, (critical, theta, float(tail), self._error))
        return evaluate(_core.exp, (log_tail,))

    def _sample(self, theta: Float, size: tuple[int, ...], rng: np.random.Generator) -> Float:
        return draw_normal(theta, self._error, size, rng)
