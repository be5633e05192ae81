"""Scale families whose statistic has a gamma distribution: exponential means and normal variances."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._support.typing import Alternative, Float
from umpbt._support.validation import POSITIVE, Domain, refuse
from umpbt.models._family import MAX_COUNT, Family, Kernels

SAMPLE_SIZE = Domain(f"from 1 to {MAX_COUNT:g}", 1, MAX_COUNT)
SCALE = Domain("from 1e-250 to 1e250", 1e-250, 1e250)  # leaves room in float64 for the alternatives and totals


class GammaScale(Family):
    """A total of n terms of mean θ, each gamma-distributed with the shape `share`."""

    n: Float
    theta_domain = POSITIVE
    _kernels = Kernels.named("scale")

    def __init__(self, share: float, **parameters: ArrayLike) -> None:
        super().__init__(**parameters)
        _, self.null = self.parameters.values()
        self.neutral, self._fixed = self.n * self.null, (share * self.n, share, self.null)

    @np.errstate(all="ignore")
    def _require_representable(self, theta: Float, name: str, threshold: Float) -> None:
        lost = (np.minimum(theta, theta / self.null) < 1e-307) | (theta * self.n > 1e307)
        refuse(lost, name, threshold, "mild enough for float64 to hold the alternative")

    def optimum(self, log_gamma: Float, side: int) -> tuple[Float, Float]:
        theta, critical = super().optimum(log_gamma, side)
        self._require_representable(theta, "the one-sided log_gamma", log_gamma)
        return theta, critical

    def estimate(self, y: Float, side: int) -> Float:
        return y / self.n

    def quantile(self, alpha: Float, tail: int) -> Any:
        critical = self._call(_core.scale_critical, alpha, float(tail))
        self._require_representable(critical / self.n, "alpha", alpha)
        return critical

    def log_pvalue(self, y: Float, alternative: Alternative) -> Any:
        return self._call(_core.scale_pvalue, y) if alternative == "two-sided" else super().log_pvalue(y, alternative)

    def draw(self, theta: Float, size: tuple[int, ...], rng: np.random.Generator) -> Float:
        shape, share, _ = self._fixed
        with np.errstate(all="ignore"):
            return rng.standard_gamma(shape, size) / share * theta


class Exponential(GammaScale):
    """The total y of `n` exponential times. θ is their mean.

    Parameters
    ----------
    n : array_like
        The number of times: at least 1, and not necessarily whole.
    mean0 : array_like
        The mean of one time under the null.

    References
    ----------
    Johnson (2013). Uniformly most powerful Bayesian tests. *Annals of Statistics* 41, 1716.

    Examples
    --------
    Eight lifetimes that total less than 10.07 give a Bayes factor above 10 against a mean life of 3:

    >>> design = umpbt.Exponential(n=8, mean0=3).design(gamma=10, alternative="less")
    >>> print(f"{design.theta:.4f} {design.critical_value:.3f} {design.size:.4f}")
    1.2593 10.074 0.0216
    """

    mean0: Float
    parameter_domains = {"n": SAMPLE_SIZE, "mean0": SCALE}

    def __init__(self, n: ArrayLike, mean0: ArrayLike) -> None:
        super().__init__(1.0, n=n, mean0=mean0)


class NormalVariance(GammaScale):
    """The sum y = Σ(x − μ)² over `n` normal observations of known mean μ. θ is their variance.

    Parameters
    ----------
    n : array_like
        The degrees of freedom, at least 1: the sample size, less one if the sample mean stands in for μ.
    var0 : array_like
        The variance under the null.

    References
    ----------
    Johnson (2013). Uniformly most powerful Bayesian tests. *Annals of Statistics* 41, 1716.

    Examples
    --------
    At the 5% level, a sum of 20 squares above 125.64 rejects a variance of 4:

    >>> design = umpbt.NormalVariance(n=20, var0=4).design(alternative="greater")
    >>> print(f"{design.theta:.3f} {design.critical_value:.2f} {design.gamma:.3f}")
    6.282 125.64 3.291
    """

    var0: Float
    parameter_domains = {"n": SAMPLE_SIZE, "var0": SCALE}

    def __init__(self, n: ArrayLike, var0: ArrayLike) -> None:
        super().__init__(0.5, n=n, var0=var0)
