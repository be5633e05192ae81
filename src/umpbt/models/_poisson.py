"""The rate of a Poisson process."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._base.counts import CountShape
from umpbt._support.typing import Float
from umpbt._support.validation import NON_NEGATIVE, Domain, holds_anywhere, refuse
from umpbt.models._draws import require_drawable
from umpbt.models._family import MAX_COUNT, CountFamily, Kernels

# Within these the mean count and the alternatives fit in float64.
RATE = Domain("from 1e-150 to 1e150", 1e-150, 1e150)
EXPOSURE = Domain(f"0, or {RATE.allowed}", 0, RATE.high)


class Poisson(CountFamily):
    """The number y of events in some exposure. θ is their rate, so that y has mean ``exposure * θ``.

    Parameters
    ----------
    exposure : array_like
        The time at risk, area, or number of observations that the total is over. With no exposure the Bayes factor is
        1.
    rate0 : array_like
        The events per unit of exposure under the null.

    References
    ----------
    Johnson (2013). Uniformly most powerful Bayesian tests. *Annals of Statistics* 41, 1716.

    Examples
    --------
    Where 24 events are expected in 12 months, 36 or more give a Bayes factor above 10:

    >>> design = umpbt.Poisson(exposure=12, rate0=2).design(gamma=10, alternative="greater")
    >>> print(f"{design.theta:.4f} {design.critical_value:.2f} {design.size:.4f}")
    2.9379 35.26 0.0132
    """

    exposure: Float
    rate0: Float
    parameter_domains = {"exposure": EXPOSURE, "rate0": RATE}
    theta_domain = NON_NEGATIVE
    _kernels = Kernels.named("poisson")
    _mass_kernel = _core.poisson_mass

    def __init__(self, exposure: ArrayLike, rate0: ArrayLike) -> None:
        super().__init__(exposure=exposure, rate0=rate0)
        if holds_anywhere(self.exposure < RATE.low):
            refuse((self.exposure > 0) & (self.exposure < RATE.low), "exposure", self.exposure, EXPOSURE.allowed)
            most = np.where(self.exposure == 0, 0, np.inf)[()]
            self.statistic_domain = Domain("at least 0, and 0 where there is no exposure", 0, most, missing=True)
        self.null, self.neutral, self._fixed = self.rate0, self.exposure * self.rate0, (self.exposure, self.rate0)
        refuse(self.neutral > MAX_COUNT, "exposure * rate0", self.neutral, f"at most {MAX_COUNT:g}")

    def estimate(self, y: Float, side: int) -> Any:
        return y / self.exposure

    def count_shape(self) -> CountShape:
        return self._shape(self.neutral, np.float64(1))

    def draw(self, theta: Float, size: tuple[int, ...], rng: np.random.Generator) -> Float:
        with np.errstate(all="ignore"):
            mean = self.exposure * theta
        require_drawable(mean, theta)
        return rng.poisson(mean, size).astype(np.float64)
