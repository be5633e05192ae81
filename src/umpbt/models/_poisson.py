"""The rate of a Poisson process."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._support.typing import Float
from umpbt._support.validation import NON_NEGATIVE, Domain, common_shape, refuse
from umpbt.models._draws import require_drawable
from umpbt.models._family import MAX_COUNT, CountFamily, Kernels

FACTOR = Domain("from 1e-150 to 1e150", 1e-150, 1e150)  # so that the mean count and the alternatives fit in float64
FACTOR_DATA = replace(FACTOR, missing=True)


class Poisson(CountFamily):
    """The number y of events in some exposure. θ is their rate, so that y has mean ``exposure * θ``.

    Parameters
    ----------
    exposure : array_like
        The time at risk, area, or number of observations that the total is over.
    rate0 : array_like
        The events per unit of exposure under the null.

    Examples
    --------
    >>> design = umpbt.Poisson(exposure=12, rate0=2).design(gamma=10, alternative="greater")
    >>> print(f"{design.theta:.4f} {design.critical_value:.2f} {design.size:.4f}")
    2.9379 35.26 0.0132
    """

    __module__ = "umpbt"

    exposure: Float
    rate0: Float
    _theta_domain = NON_NEGATIVE
    _kernels = Kernels.named("poisson")
    _pvalue_kernel = _core.poisson_pvalue

    def __init__(self, exposure: ArrayLike, rate0: ArrayLike) -> None:
        self._define(FACTOR.copy(exposure, "exposure"), rate0)

    @classmethod
    def _observed(cls, exposure: ArrayLike, rate0: ArrayLike) -> Self:
        """The model for data, in which the exposure may be missing."""
        return cls._trusted()._define(FACTOR_DATA.copy(exposure, "exposure"), rate0)

    def _define(self, exposure: Float, rate0: ArrayLike) -> Self:
        null = FACTOR.copy(rate0, "rate0")
        common_shape(exposure=exposure, rate0=null)
        mean = exposure * null
        refuse(mean > MAX_COUNT, "exposure * rate0", mean, f"at most {MAX_COUNT:g}")
        self._set(exposure=exposure, rate0=null, _null=null, _fixed=(exposure, null), _null_mean=mean)
        return self

    def _estimate(self, y: Float) -> Any:
        return y / self.exposure

    def _sample(self, theta: Float, size: tuple[int, ...], rng: np.random.Generator) -> Float:
        with np.errstate(all="ignore"):
            mean = self.exposure * theta
        require_drawable(mean, theta)
        return rng.poisson(mean, size).astype(np.float64)
