"""What the built-in exponential families share (section 3.1 of the paper)."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from umpbt import _core
from umpbt._base import Model
from umpbt._base.counts import CountShape
from umpbt._support.evaluate import evaluate
from umpbt._support.scalars import maximum, minimum
from umpbt._support.typing import Float
from umpbt._support.validation import NON_NEGATIVE_DATA, TINY

MAX_COUNT = 1e15  # float64 holds every whole number, and every half, to a little beyond this


def inside_unit(p: Float) -> Any:
    """A probability that rounding has not taken to 0 or 1, where some Bayes factors would be 0."""
    return minimum(maximum(p, TINY), math.nextafter(1, 0))


class Kernels(NamedTuple):
    """A family's ufuncs. Each takes the arguments shown, and then the family's fixed parameters."""

    log_bf: np.ufunc  # y, θ
    boundary: np.ufunc  # log γ, θ
    optimum: np.ufunc  # log γ, side
    tail: np.ufunc  # y, θ, tail

    @classmethod
    def named(cls, family: str) -> Kernels:
        """The ufuncs whose names start with the family's."""
        return cls(*(getattr(_core, f"{family}_{field}") for field in cls._fields))


class Family(Model):
    """A family of non-negative statistics whose mathematics is in its kernels."""

    statistic_domain = NON_NEGATIVE_DATA
    parameters_repeat = True
    _kernels: Kernels
    _fixed: tuple[Float | float, ...]

    def _call(self, kernel: np.ufunc, *arguments: Any) -> Any:
        return evaluate(kernel, (*arguments, *self._fixed))

    def log_g(self, y: Float, theta: Float) -> Any:
        return self._call(self._kernels.log_bf, y, theta)

    def crossing(self, theta: Float, log_gamma: Float) -> Any:
        return self._call(self._kernels.boundary, log_gamma, theta)

    def optimum(self, log_gamma: Float, side: int) -> tuple[Float, Float]:
        theta = self._call(self._kernels.optimum, log_gamma, float(side))
        return theta, self.crossing(theta, log_gamma)

    def probability_beyond(self, y: Float, theta: Float, tail: int) -> Float:
        return evaluate(_core.exp, (self._call(self._kernels.tail, y, theta, float(tail)),))

    def log_null_tail(self, y: Float, tail: int) -> Any:
        return self._call(self._kernels.tail, y, self.null, float(tail))


class CountFamily(Family):
    """A family whose statistic is a count."""

    discrete = True
    _mass_kernel: np.ufunc  # of y

    def log_mass(self, y: Float) -> Any:
        return self._call(self._mass_kernel, y)

    def _shape(self, variance: Float, skew: Float) -> CountShape:
        """In these families the mode is the count nearest to the mean less half of the skew."""
        low, high = self.extreme(-1), self.extreme(1)
        mode = minimum(maximum(np.floor(self.neutral + (1 - skew) / 2), low), high)
        return CountShape(low, high, mode, self.neutral, variance, skew)
