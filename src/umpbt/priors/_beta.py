"""The beta prior, for a probability or a correlation."""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from umpbt._base.averages import Density
from umpbt._base.contract import ModelContract
from umpbt._base.curve import SIDES
from umpbt._support.typing import Alternative, Float
from umpbt._support.validation import Domain
from umpbt.priors._beta_closed_forms import closed_form
from umpbt.priors._stirling import LOG_ROOT_TWO_PI, stirling_remainder

SHAPE = Domain("from 1e-6 to 1e9", 1e-6, 1e9)
UNBOUNDED = 1e100  # an end of θ's range from here on only guards against overflow


class Beta(Density):
    """A beta distribution, stretched over the range of a bounded θ such as a probability or a correlation.

    Parameters
    ----------
    a, b : array_like
        Its shapes, from 1e-6 to 1e9. A larger `a` favours the upper end, and ``Beta(1, 1)`` is uniform.

    Examples
    --------
    >>> design = umpbt.Binomial(100, 0.5).design(prior=umpbt.priors.Beta(1, 1))
    >>> print(f"{design.test(61).bf:.4f}")
    1.3924
    """

    __module__ = "umpbt.priors"

    a: Float
    b: Float
    parameter_domains = {"a": SHAPE, "b": SHAPE}

    def __init__(self, a: ArrayLike, b: ArrayLike) -> None:
        super().__init__(a=a, b=b)
        total = self.a + self.b
        remainders = stirling_remainder(total) - stirling_remainder(self.a) - stirling_remainder(self.b)
        self._log_at_mean = np.log(total * total * total / (self.a * self.b)) / 2 + remainders - LOG_ROOT_TWO_PI

    def shortcut(self, model: ModelContract, y: Float, alternative: Alternative) -> Float | None:
        return closed_form(model, y, self.a, self.b, SIDES.get(alternative, 0))

    def support(self, model: ModelContract) -> tuple[Any, Any]:
        domain = model.theta_domain
        if max(-domain.low, domain.high) >= UNBOUNDED:
            name = type(model).__name__
            raise ValueError(f"a Beta prior needs a bounded theta, such as a probability, but that of {name} is not")
        # A range that leaves out its ends stops one float short of them.
        return round(domain.low, 300), domain.high

    def bulk(self, model: ModelContract) -> tuple[Any, Any]:
        (low, high), total = self.support(model), self.a + self.b
        return low + (high - low) * self.a / total, (high - low) * np.sqrt(self.a * self.b / (total + 1)) / total

    def log_density(self, model: ModelContract, origin: Float, offset: Float) -> Any:
        (low, high), total = self.support(model), self.a + self.b
        # The mean's distance from each end. The step from it is measured by way of the nearer.
        rise, fall = (high - low) * self.a / total, (low - high) * self.b / total
        step = np.where(self.a < self.b, origin - low - rise, origin - high - fall) + offset
        log_density = self._log_at_mean - np.log(high - low)
        for shape, end, gap in (self.a, low, rise), (self.b, high, fall):
            log_ratio = np.where(step / gap > -0.5, np.log1p(step / gap), np.log((origin - end + offset) / gap))
            log_density = log_density + (shape - 1) * log_ratio
        return log_density

    def mass_beyond(self, model: ModelContract, theta: Float, side: int) -> Any:
        low, high = self.support(model)
        a, b, end, other = (self.b, self.a, high, low) if side > 0 else (self.a, self.b, low, high)
        near, far = (theta - end) / (other - end), (other - theta) / (other - end)
        return np.where(near < 0.5, scipy.special.betainc(a, b, near), scipy.special.betaincc(b, a, far))

    def is_centred(self, model: ModelContract) -> bool:
        return bool(np.all((self.a == self.b) & (sum(self.support(model)) == 2 * model.null)))
