"""What the built-in exponential families share (section 3.1 of the paper)."""

import math
from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._base.discrete import CountSide
from umpbt._base.model import TAILS, Model
from umpbt._support.arrays import as_floats, is_lazy
from umpbt._support.checks import checked
from umpbt._support.evaluate import evaluate
from umpbt._support.typing import Alternative, Float
from umpbt._support.validation import NON_NEGATIVE_DATA, TINY, Domain, common_shape, refuse

MAX_COUNT = 1e15  # float64 holds every whole number, and every half, to a little beyond this
COUNT_DATA = Domain("a whole number, at least 0", 0, math.inf, whole=True, missing=True)


def inside_unit(p: Float) -> Any:
    """A probability that rounding has not taken to 0 or 1, where some Bayes factors would be 0."""
    return np.minimum(np.maximum(p, TINY), math.nextafter(1, 0))


class Kernels(NamedTuple):
    """A family's ufuncs. Each takes the arguments shown, and then the family's fixed parameters."""

    log_bf: np.ufunc  # y, θ
    boundary: np.ufunc  # log γ, θ
    optimum: np.ufunc  # log γ, side
    tail: np.ufunc  # y, θ, tail
    critical: np.ufunc  # α, tail

    @classmethod
    def named(cls, family: str) -> "Kernels":
        """The ufuncs whose names start with the family's."""
        return cls(*(getattr(_core, f"{family}_{field}") for field in cls._fields))


class Family(Model):
    """A family of non-negative statistics whose mathematics is in its kernels."""

    _statistic_domain = NON_NEGATIVE_DATA
    _kernels: Kernels
    _fixed: tuple[Float | float, ...]
    _low: Float = np.float64(0)  # the range of y
    _high: Float = np.float64(np.inf)

    def _call(self, kernel: np.ufunc, *arguments: Any) -> Any:
        return evaluate(kernel, (*arguments, *self._fixed))

    def _admit_statistic(self, y: Any) -> Any:
        if type(y) is float and self._high.ndim == 0 and self._low <= y <= self._high:
            return y
        if is_lazy(y):
            return _core.within(y, self._low, self._high)
        return self._admit_range(y)

    def _admit_range(self, y: Any) -> Any:
        return NON_NEGATIVE_DATA.admit(y, "y")

    def _log_bf(self, y: Any, theta: Any) -> Any:
        return evaluate(self._kernels.log_bf, (y, theta, *self._fixed))

    def _boundary(self, theta: Any, log_gamma: Float) -> Any:
        return self._call(self._kernels.boundary, log_gamma, theta)

    def _optimum(self, log_gamma: Float, side: int) -> tuple[Float, Float]:
        theta = self._call(self._kernels.optimum, log_gamma, float(side))
        return theta, self._boundary(theta, log_gamma)

    def _log_tail(self, y: Float, theta: Float, tail: float) -> Any:
        return self._call(self._kernels.tail, y, theta, float(tail))

    def _tail(self, critical: Float, theta: Float, tail: int) -> Any:
        return evaluate(_core.exp, (self._log_tail(critical, theta, tail),))


class CountFamily(Family):
    """A family whose statistic is a count."""

    _statistic_domain = COUNT_DATA
    _discrete = True
    _pvalue_kernel: np.ufunc  # of y: the two-sided p-value
    _null_mean: Float

    def _copy_statistic(self, y: ArrayLike, name: str) -> Float:
        counts = COUNT_DATA.copy(y, name)
        common_shape(**{name: counts}, **self._parameters())
        return counts

    def _side(self, side: int) -> CountSide:
        extreme = self._high if side == self._direction else self._low
        return CountSide(self, side, self._null_mean, extreme, lambda y: self._estimate(y))

    def _optimum(self, log_gamma: Float, side: int) -> tuple[Float, Float]:
        return self._side(side).complete(log_gamma, *super()._optimum(log_gamma, side))

    def _match(self, alpha: Float, side: int) -> tuple[Float, Float, Float]:
        count = self._call(self._kernels.critical, alpha, float(side * self._direction))
        return self._side(side).match(alpha, count)

    def _log_pvalue(self, y: Float, alternative: Alternative) -> Any:
        if alternative == "two-sided":
            return self._call(self._pvalue_kernel, y)
        tail = TAILS[alternative] * self._direction
        return self._log_tail(y - tail, self._null, tail)

    @abstractmethod
    def _estimate(self, y: Float) -> Float:
        """The θ under which the mean is y."""


class BoundedCountFamily(CountFamily):
    """A family whose counts lie in a range that its parameters set."""

    _range: str  # in words

    def _copy_statistic(self, y: ArrayLike, name: str) -> Float:
        counts = super()._copy_statistic(y, name)
        self._require_range(counts, name)
        return counts

    def _admit_range(self, y: Any) -> Any:
        if not self._high.ndim:
            return Domain(self._range, float(self._low), float(self._high), missing=True).admit(y, "y")
        y = checked(super()._admit_range(y))
        values = as_floats(y, "y")
        common_shape(y=values, **self._parameters())
        self._require_range(values, "y")
        return y

    def _require_range(self, y: Float, name: str) -> None:
        refuse((y < self._low) | (y > self._high), name, y, self._range)
