"""Bernoulli trials: a fixed number of them, or as many as it takes to reach a number of successes."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._base.counts import CountShape
from umpbt._support.scalars import maximum
from umpbt._support.typing import Float
from umpbt._support.validation import OPEN_UNIT, TINY, Domain, refuse
from umpbt.models._draws import MAX_DRAWN, require_drawable
from umpbt.models._family import MAX_COUNT, CountFamily, Kernels, inside_unit

TRIALS = Domain(f"a whole number from 0 to {MAX_COUNT:g}", 0, MAX_COUNT, whole=True)


class Binomial(CountFamily):
    """The number y of successes in `n` independent trials. θ is the probability of success.

    Parameters
    ----------
    n : array_like
        The number of trials. With no trials the Bayes factor is 1.
    p0 : array_like
        The probability of success under the null.

    References
    ----------
    Johnson (2013). Uniformly most powerful Bayesian tests. *Annals of Statistics* 41, 1716.

    Examples
    --------
    A one-sided test at 5% rejects above 58 successes in 100. Counts are discrete, so its size is below that level.

    >>> design = umpbt.Binomial(n=100, p0=0.5).design(alpha=0.05, alternative="greater")
    >>> print(f"{design.theta:.2f} {design.critical_value:.0f} {design.gamma:.3f} {design.size:.4f}")
    0.58 58 3.868 0.0443
    """

    n: Float
    p0: Float
    parameter_domains = {"n": TRIALS, "p0": OPEN_UNIT}
    theta_domain = Domain("from 0 to 1", 0, 1)
    _kernels = Kernels.named("binomial")
    _mass_kernel = _core.binomial_mass

    @np.errstate(under="ignore")
    def __init__(self, n: ArrayLike, p0: ArrayLike) -> None:
        super().__init__(n=n, p0=p0)
        self.null, self.neutral, self._fixed = self.p0, self.n * self.p0, (self.n, self.p0)
        self.statistic_domain = Domain("from 0 to n", 0, self.n, missing=True)

    def estimate(self, y: Float, side: int) -> Any:
        return inside_unit(y / self.n)

    @np.errstate(under="ignore")
    def count_shape(self) -> CountShape:
        return self._shape(self.neutral * (1 - self.p0), 1 - 2 * self.p0)

    def draw(self, theta: Float, size: tuple[int, ...], rng: np.random.Generator) -> Float:
        refuse(self.n > MAX_DRAWN, "n", self.n, "at most 1e12 for counts to be drawn")
        return rng.binomial(self.n.astype(np.int64), theta, size).astype(np.float64)


class NegativeBinomial(CountFamily):
    """The number y of failures before success number `r`. θ is the probability of success.

    Many failures point to a small θ, so the test of ``alternative="greater"`` rejects where y is small.

    Parameters
    ----------
    r : array_like
        The number of successes, which is positive and need not be whole.
    p0 : array_like
        The probability of success under the null.

    References
    ----------
    Johnson (2013). Uniformly most powerful Bayesian tests. *Annals of Statistics* 41, 1716.

    Examples
    --------
    If the tenth success comes after at most 8 failures, the Bayes factor against a probability of 0.3 is above 10:

    >>> design = umpbt.NegativeBinomial(r=10, p0=0.3).design(gamma=10, alternative="greater")
    >>> print(f"{design.theta:.4f} {design.critical_value:.2f} {design.size:.4f}")
    0.5401 8.52 0.0210
    """

    r: Float
    p0: Float
    parameter_domains = {"r": Domain("at least 1e-300, and finite", 1e-300), "p0": OPEN_UNIT}
    theta_domain = Domain("above 0 and at most 1", TINY, 1)
    direction = -1
    _kernels = Kernels.named("negative_binomial")
    _mass_kernel = _core.negative_binomial_mass

    @np.errstate(all="ignore")
    def __init__(self, r: ArrayLike, p0: ArrayLike) -> None:
        super().__init__(r=r, p0=p0)
        trials = maximum(self.r, 1) / self.p0
        refuse(trials > MAX_COUNT, "max(r, 1) / p0", trials, f"at most {MAX_COUNT:g}")
        self.null, self.neutral, self._fixed = self.p0, self.r * (1 - self.p0) / self.p0, (self.r, self.p0)

    def estimate(self, y: Float, side: int) -> Any:
        return inside_unit(self.r / (self.r + y))

    @np.errstate(under="ignore")
    def count_shape(self) -> CountShape:
        return self._shape(self.neutral / self.p0, (2 - self.p0) / self.p0)

    def draw(self, theta: Float, size: tuple[int, ...], rng: np.random.Generator) -> Float:
        with np.errstate(all="ignore"):
            require_drawable((self.r + 1) * (1 - theta) / theta, theta)
        return rng.negative_binomial(self.r, theta, size).astype(np.float64)
