"""What the two kinds of users' model share: everything but the search along one side of the null."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from umpbt._base import Model
from umpbt._base.counts import TIE, CountShape
from umpbt._base.solution import Solution
from umpbt._base.threshold import Threshold
from umpbt._interop.distributions import Distribution
from umpbt._support.immutable import Selection, lazy
from umpbt._support.report import show_exp
from umpbt._support.typing import Alternative, Float, FloatArray
from umpbt._support.user_functions import Function, filled, power_of_two, require_function
from umpbt._support.validation import EXTENDED, FINITE, HUGE, Domain, NoUMPBTError, common_shape, first_index, refuse
from umpbt._support.whole_numbers import first_whole
from umpbt.models._draws import require_drawable
from umpbt.models._own.ladder import ladder

LEAST_TAIL = 1e-300  # below this, SciPy's tail probabilities underflow
POINTER = "see whether a UMPBT exists with umpbt.existence.check"
LOG_GAMMA = Domain("between 1e-10 and 1e10, to be clear of rounding and overflow", 1e-10, 1e10, missing=True)


class Side(ABC):
    """The alternatives from the null to one end of the bounds, with a ladder of them that runs outwards."""

    tail: int  # +1 if large y are evidence for these alternatives, and −1 if small ones are
    moderate: Any  # a θ that typical data can just tell from the null
    neutral: Any  # the y beyond which the data favour this side

    def __init__(self, model: Model, end: float) -> None:
        self.model, self.end, self.thetas = model, end, ladder(float(model.null), end)

    @abstractmethod
    def optimum(self, log_gamma: Any) -> tuple[Any, Any]:
        """The θ that minimises r(θ), and that minimum, which is the extreme y if no θ attains it."""

    @abstractmethod
    def estimate(self, y: Any) -> Any:
        """The θ that maximises g(y, θ)."""

    def room(self, theta: FloatArray) -> Any:
        """The distance to the nearer end of the ladder, which is the scale on which functions change."""
        return np.minimum(np.abs(theta - self.model.null), np.abs(self.end - theta))

    def derivatives(self, function: Function, theta: FloatArray) -> tuple[Any, Any]:
        """The first derivative by sixth-order differences, and roughly the second, both in units of the room."""
        step = power_of_two(room := self.room(theta)) / 64
        values, units = function(theta + np.array([1, 2, 3, -1, -2, -3])[:, None] * step), room / step
        rises, sums = values[:3] - values[3:], values[:2] + values[3:5]
        return (45 * rises[0] - 9 * rises[1] + rises[2]) * (units / 60), (sums[1] - sums[0]) * (units * units / 3)


class UserModel(Model):
    """A model made of the user's functions, which run in the calling thread whatever `workers` is."""

    theta0: np.float64
    _functions: tuple[Function, ...]
    _distribution: Function | None
    _bounds: tuple[float, float]
    _sides: dict[int, Side]

    def __init__(
        self, bounds: ArrayLike, support: Any, distribution: Function | None, discrete: bool | None, **parameters: Any
    ) -> None:
        """Check and keep all but the functions that define g."""
        super().__init__(**parameters)
        self.null, ends = FINITE.view(self.theta0, "theta0"), EXTENDED.view(bounds, "bounds")
        if self.null.shape:
            raise ValueError(f"theta0 must be one number, but has shape {self.null.shape}")
        if ends.shape != (2,) or not (ends[0] <= self.null <= ends[1] and ends[0] < ends[1]):
            raise ValueError(f"bounds must be a pair (low, high) around theta0 = {self.null:g}, but is {bounds!r}")
        low, high = map(float, ends)
        self._bounds, self._distribution = (low, high), distribution
        self.theta_domain = Domain(f"finite, and from {low:g} to {high:g}", max(low, -HUGE), min(high, HUGE))
        if self.null in self._bounds:
            self.alternatives = ("greater",) if low == self.null else ("less",)
        if distribution is not None:
            require_function(distribution, "distribution")
            discrete = self._law(self.null).is_discrete() if discrete is None else discrete
            support = self._law(self.null).support() if support is None else support
        least, most = (EXTENDED.copy(end, "support") for end in ((-math.inf, math.inf) if support is None else support))
        refuse(least >= most, "support", least, "a pair (low, high) with low < high")
        self.discrete, self.shape = bool(discrete), common_shape(model=self, low=least, high=most)
        allowed = "within the support" if least.shape or most.shape else f"from {least:g} to {most:g}"
        self.statistic_domain = Domain(allowed, least, most, missing=True)

    @property
    def has_distribution(self) -> bool:
        """Whether the model was given the distribution of y."""
        return self._distribution is not None

    def __select__(self, selection: Selection) -> NoReturn:
        raise TypeError("a model of your own functions cannot be indexed by its array parameters; use to_frame()")

    def _law(self, theta: Float) -> Distribution:
        if self._distribution is None:
            raise ValueError("alpha, size and power need the model's distribution; without one, give gamma")
        return Distribution(self._distribution(theta), "distribution(theta)")

    @np.errstate(all="ignore")
    def _add_sides(self, make_side: Callable[[float], Side]) -> None:
        """Make each side that there is, from its far end."""
        self._sides = {
            side: make_side(end) for side, end in zip((-1, 1), self._bounds, strict=True) if end != self.null
        }
        self.direction, *disputed = {side * found.tail for side, found in self._sides.items()}
        if disputed:
            raise ValueError(f"g must rise with y on one side of theta0 only, so any eta must be monotone; {POINTER}")

    @np.errstate(all="ignore")
    def _require_agreement(self, advice: str, n: Float | float = 1) -> None:
        """Compare log g with the distribution's own, at three null quantiles and a moderate θ on each side."""
        if not self.has_distribution:
            return
        null = self._law(self.theta0)
        y = null.ppf(np.reshape([0.02, 0.5, 0.98], (3,) + (1,) * np.broadcast(null.median(), n).ndim))
        for theta in (side.moderate for side in self._sides.values()):
            ours, theirs = self.log_g(y, theta), self._law(theta).log_density(y) - null.log_density(y)
            rounding = 1e-13 * (n + np.abs(y) * self.discrete)
            if (apart := np.abs(ours - theirs) > 1e-3 * (1 + np.fmin(np.abs(ours), np.abs(theirs))) + rounding).any():
                at, found, expected = (each[first_index(apart)] for each in np.broadcast_arrays(y, ours, theirs))
                raise ValueError(
                    f"distribution contradicts the model: at y = {at:g} and theta = {theta:g} its log density ratio "
                    f"is {expected:.4g}, but log g is {found:.4g}; {advice}"
                )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return NotImplemented
        same_support = all(np.array_equal(self.extreme(tail), other.extreme(tail)) for tail in (-1, 1))
        return self._definition() == other._definition() and same_support and super().__eq__(other) is True

    def _definition(self) -> tuple[Any, ...]:
        return self._functions, self._distribution, self._bounds, self.discrete

    __hash__ = Model.__hash__

    def _solve(self, threshold: Threshold, alternative: Alternative) -> Solution:
        if self.discrete and threshold.keyword == "alpha":
            too_small, allowed = threshold.value < LEAST_TAIL, "a level at which the model can be evaluated"
            refuse(too_small, "alpha", threshold.value, allowed, NoUMPBTError)
            if alternative == "two-sided" and self._has_two_modes:
                raise NoUMPBTError("a count with two modes has no two-sided level: give gamma, or test one side")
        return super()._solve(threshold, alternative)

    @lazy
    @np.errstate(all="ignore")
    def neutral(self) -> Any:
        """In an exponential family this is the null mean, which a count's distribution gives exactly.

        :meta private:
        """
        if self.discrete and self.has_distribution:
            return np.asarray(self._law(self.null).mean(), float)[()]
        return self._sides[max(self._sides)].neutral

    @np.errstate(all="ignore")
    def optimum(self, log_gamma: Float, side: int) -> Any:
        LOG_GAMMA.view(log_gamma, "log_gamma")
        theta, critical = self._sides[side].optimum(log_gamma)
        tail = side * self.direction
        room = tail * (self.extreme(tail) - critical)
        attained = np.isfinite(theta) & (room > 0) | self.discrete & (room < TIE)  # a count may be unable to reject
        if (unattained := ~attained & ~np.isnan(log_gamma + self.neutral * 0)).any():
            needed = show_exp(np.broadcast_to(log_gamma, unattained.shape)[first_index(unattained)])
            raise NoUMPBTError(
                f"the design needs a Bayes factor of {needed} (gamma, or twice gamma if two-sided) from a theta "
                f"{'above' if side > 0 else 'below'} theta0, which is beyond the model's largest or lost in "
                "rounding; change the threshold, test the other side alone with alternative=, "
                "or, if y is a count, give the model support= and discrete=True"
            )
        return theta, critical

    @np.errstate(all="ignore")
    def estimate(self, y: Float, side: int) -> Any:
        return self._sides[side].estimate(y)

    @np.errstate(all="ignore")
    def quantile(self, alpha: Float, tail: int) -> Any:
        null = self._law(self.null)
        return np.asarray(null.isf(alpha) if tail > 0 else null.ppf(alpha), float)[()]

    @np.errstate(all="ignore")
    def probability_beyond(self, y: Float, theta: Float, tail: int) -> Any:
        law = self._law(theta)
        return law.sf(self._split(y, tail)) if tail > 0 else law.cdf(self._split(y, tail))

    @np.errstate(all="ignore")
    def log_null_tail(self, y: Float, tail: int) -> Any:
        null = self._law(self.null)
        return null.logsf(self._split(y, tail)) if tail > 0 else null.logcdf(self._split(y, tail))

    def _split(self, y: Float, tail: int) -> Any:
        """The greatest y that is not in the upper tail, or that is in the lower."""
        if not self.discrete:
            return y
        y = np.clip(y, -1e300, 1e300)  # beyond this, SciPy's probabilities can be NaN
        return np.floor(y) if tail > 0 else np.ceil(y) - 1

    @np.errstate(all="ignore")
    def log_mass(self, y: Float) -> Any:
        return self._law(self.null).logpmf(np.clip(y, -1e300, 1e300))

    def log_pvalue(self, y: Float, alternative: Alternative) -> Any:
        if self.discrete and alternative == "two-sided" and self._has_two_modes:
            return np.full(y.shape, np.nan)[()]
        return super().log_pvalue(y, alternative)

    @lazy
    @np.errstate(all="ignore")
    def _has_two_modes(self) -> bool:
        """Whether the null's probabilities dip between its percentiles, so that its unlikely counts are not tails."""
        percentiles = self._law(self.null).ppf(np.linspace(0.005, 0.995, 100).reshape(-1, *(1,) * len(self.shape)))
        masses = self.log_mass(percentiles)
        return bool(np.any(masses < filled(masses) - 1e-3))

    @np.errstate(all="ignore")
    def count_shape(self) -> CountShape:
        null, low, high = self._law(self.null), self.extreme(-1), self.extreme(1)
        median, deviation = null.median(), (null.ppf(0.84) - null.ppf(0.16)) / 2  # unlike moments, these exist
        mode = first_whole(lambda k: ~(self.log_mass(k + 1) > self.log_mass(k)), low - 1, high, median)
        return CountShape(low, high, mode, median, deviation**2, np.float64(0))

    def draw(self, theta: Float, size: tuple[int, ...], rng: np.random.Generator) -> Float:
        y = np.asarray(self._law(np.broadcast_to(theta, size)).draw(size, rng), float)
        if self.discrete and y.size:
            require_drawable(np.abs(y).min(axis=0), theta)  # SciPy's samplers are NumPy's
        return y
