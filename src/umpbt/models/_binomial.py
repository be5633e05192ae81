"""Bernoulli trials: a fixed number of them, or as many as it takes to reach a number of successes."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._support.typing import Float
from umpbt._support.validation import OPEN_UNIT, POSITIVE, TINY, Domain, common_shape, refuse
from umpbt.models._draws import MAX_DRAWN, require_drawable
from umpbt.models._family import MAX_COUNT, BoundedCountFamily, CountFamily, Kernels, inside_unit

TRIALS = Domain(f"a whole number from 1 to {MAX_COUNT:g}", 1, MAX_COUNT, whole=True)
TRIALS_DATA = replace(TRIALS, missing=True)


class Binomial(BoundedCountFamily):
    """The number y of successes in `n` independent trials. θ is the probability of success.

    Parameters
    ----------
    n : array_like
        The number of trials.
    p0 : array_like
        The probability of success under the null.

    Examples
    --------
    >>> design = umpbt.Binomial(n=100, p0=0.5).design(alpha=0.05, alternative="greater")
    >>> print(f"{design.theta:.2f} {design.critical_value:.0f} {design.gamma:.3f} {design.size:.4f}")
    0.58 58 3.617 0.0443
    """

    __module__ = "umpbt"

    n: Float
    p0: Float
    _theta_domain = Domain("from 0 to 1", 0, 1)
    _range = "from 0 to n"
    _repeating = "n"
    _kernels = Kernels.named("binomial")
    _pvalue_kernel = _core.binomial_pvalue

    def __init__(self, n: ArrayLike, p0: ArrayLike) -> None:
        self._define(TRIALS.copy(n, "n"), p0)

    @classmethod
    def _observed(cls, n: ArrayLike, p0: ArrayLike) -> Self:
        """The model for data, in which n may be missing."""
        return cls._trusted()._define(TRIALS_DATA.copy(n, "n"), p0)

    def _define(self, n: Float, p0: ArrayLike) -> Self:
        null = OPEN_UNIT.copy(p0, "p0")
        common_shape(n=n, p0=null)
        with np.errstate(all="ignore"):
            self._set(n=n, p0=null, _null=null, _fixed=(n, null), _high=n, _null_mean=n * null)
        return self

    def _estimate(self, y: Float) -> Any:
        return inside_unit(y / self.n)

    def _sample(self, theta: Float, size: tuple[int, ...], rng: np.random.Generator) -> Float:
        refuse(self.n > MAX_DRAWN, "n", self.n, "at most 1e12 for counts to be drawn")
        return rng.binomial(self.n.astype(np.int64), theta, size).astype(np.float64)


class NegativeBinomial(CountFamily):
    """The number y of failures before success number `r`. θ is the probability of success.

    Many failures point to a small θ, so the test of ``alternative="greater"`` rejects where y is small.

    Parameters
    ----------
    r : array_like
        The number of successes: positive, and not necessarily whole.
    p0 : array_like
        The probability of success under the null.

    Examples
    --------
    >>> design = umpbt.NegativeBinomial(r=10, p0=0.3).design(gamma=10, alternative="greater")
    >>> print(f"{design.theta:.4f} {design.critical_value:.2f} {design.size:.4f}")
    0.5401 8.52 0.0210
    """

    __module__ = "umpbt"

    r: Float
    p0: Float
    _theta_domain = Domain("above 0 and at most 1", TINY, 1)
    _direction = -1
    _kernels = Kernels.named("waiting")
    _pvalue_kernel = _core.waiting_pvalue

    def __init__(self, r: ArrayLike, p0: ArrayLike) -> None:
        successes, null = POSITIVE.copy(r, "r"), OPEN_UNIT.copy(p0, "p0")
        common_shape(r=successes, p0=null)
        with np.errstate(all="ignore"):
            trials, mean = np.maximum(successes, 1) / null, successes * (1 - null) / null
        refuse(trials > MAX_COUNT, "max(r, 1) / p0", trials, f"at most {MAX_COUNT:g}")
        self._set(r=successes, p0=null, _null=null, _fixed=(successes, null), _null_mean=mean)

    def _estimate(self, y: Float) -> Any:
        return inside_unit(self.r / (self.r + y))

    def _sample(self, theta: Float, size: tuple[int, ...], rng: np.random.Generator) -> Float:
        with np.errstate(all="ignore"):
            require_drawable((self.r + 1) * (1 - theta) / theta, theta)
        return rng.negative_binomial(self.r, theta, size).astype(np.float64)
