"""Scale families whose statistic has a gamma distribution: exponential means and normal variances."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._base.model import TAILS
from umpbt._support.typing import Alternative, Float
from umpbt._support.validation import POSITIVE, Domain, common_shape, holds_anywhere, refuse, refuse_level
from umpbt.models._family import MAX_COUNT, Family, Kernels

SAMPLE_SIZE = Domain(f"from 1 to {MAX_COUNT:g}", 1, MAX_COUNT)
SCALE = Domain("from 1e-250 to 1e250", 1e-250, 1e250)  # leaves room in float64 for the alternatives and totals


class GammaScale(Family):
    """A total of n terms of mean θ, each gamma-distributed with the shape `_share`."""

    n: Float
    _share: float
    _theta_domain = POSITIVE
    _kernels = Kernels.named("scale")

    def _define(self, n: ArrayLike, null: ArrayLike, name: str) -> None:
        size, scale = SAMPLE_SIZE.copy(n, "n"), SCALE.copy(null, name)
        common_shape(n=size, **{name: scale})
        self._set(n=size, **{name: scale}, _null=scale, _fixed=(self._share * size, self._share, scale))

    def _require_representable(self, theta: Float, name: str, threshold: Float) -> None:
        with np.errstate(all="ignore"):
            lost = (np.minimum(theta, theta / self._null) < 1e-307) | (theta * self.n > 1e307)
        refuse(lost, name, threshold, "mild enough for float64 to hold the alternative")

    def _optimum(self, log_gamma: Float, side: int) -> tuple[Float, Float]:
        theta, critical = super()._optimum(log_gamma, side)
        self._require_representable(theta, "the one-sided log_gamma", log_gamma)
        return theta, critical

    def _match(self, alpha: Float, side: int) -> tuple[Float, Float, Float]:
        critical, theta = self._call(self._kernels.critical, alpha, float(side))
        level = self._log_bf(critical, theta)  # as computed, so that a p-value of exactly α does not reject
        unmatched = (side * (theta - self._null) <= 0) | (level <= 0)
        if holds_anywhere(unmatched):
            refuse_level(unmatched, alpha, self._null_tail(self.n * self._null, side))
        self._require_representable(theta, "alpha", alpha)
        return theta, level, critical

    def _log_pvalue(self, y: Float, alternative: Alternative) -> Any:
        if alternative != "two-sided":
            return self._log_tail(y, self._null, TAILS[alternative])
        return self._call(_core.scale_pvalue, y)

    def _sample(self, theta: Float, size: tuple[int, ...], rng: np.random.Generator) -> Float:
        with np.errstate(all="ignore"):
            return rng.standard_gamma(self._fixed[0], size) / self._share * theta


class Exponential(GammaScale):
    """The total y of `n` exponential times. θ is their mean.

    Parameters
    ----------
    n : array_like
        The number of times: at least 1, and not necessarily whole.
    mean0 : array_like
        The mean of one time under the null.

    Examples
    --------
    >>> design = umpbt.Exponential(n=8, mean0=3).design(gamma=10, alternative="less")
    >>> print(f"{design.theta:.4f} {design.critical_value:.3f} {design.size:.4f}")
    1.2593 10.074 0.0216
    """

    __module__ = "umpbt"

    mean0: Float
    _share = 1.0
    _repeating = "n"

    def __init__(self, n: ArrayLike, mean0: ArrayLike) -> None:
        self._define(n, mean0, "mean0")


class NormalVariance(GammaScale):
    """The sum y = Σ(x − μ)² over `n` normal observations of known mean μ. θ is their variance.

    Parameters
    ----------
    n : array_like
        The degrees of freedom, at least 1: the sample size, less one if the sample mean stands in for μ.
    var0 : array_like
        The variance under the null.

    Examples
    --------
    >>> design = umpbt.NormalVariance(n=20, var0=4).design(alternative="greater")
    >>> print(f"{design.theta:.3f} {design.critical_value:.2f} {design.gamma:.3f}")
    6.282 125.64 3.291
    """

    __module__ = "umpbt"

    var0: Float
    _share = 0.5
    _repeating = "n"

    def __init__(self, n: ArrayLike, var0: ArrayLike) -> None:
        self._define(n, var0, "var0")
