"""What the two kinds of users' model share: everything but the search along one side of the null."""

import math
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._base.discrete import CountSide, critical_count, log_no_likelier
from umpbt._base.model import Model
from umpbt._base.threshold import Threshold
from umpbt._interop.distributions import Distribution
from umpbt._support.arrays import as_floats, is_container, is_lazy
from umpbt._support.checks import checked
from umpbt._support.report import show_exp
from umpbt._support.typing import Alternative, Float, FloatArray
from umpbt._support.user_functions import Function, require_function
from umpbt._support.validation import EXTENDED, FINITE, HUGE, Domain, NoUMPBTError, first_index, refuse, refuse_level
from umpbt.models._draws import require_drawable
from umpbt.models._ladder import Index, first_rung, ladder, middle_rung

LEVEL = Domain("between 1e-10 and 1e10, to be clear of rounding and overflow", 1e-10, 1e10, missing=True)


class Side(Protocol):
    """The alternatives on one side of the null."""

    @property
    def nearest(self) -> float:
        """A θ close to the null, but clear of rounding noise."""

    def optimum(self, log_gamma: Float) -> tuple[Any, Any]:
        """The θ that minimises r(θ), and that minimum."""

    def estimate(self, y: Float) -> Any:
        """The θ that maximises g(y, θ)."""


class UserModel(Model):
    """A model made of the user's functions, which run in the calling thread whatever `workers` is."""

    theta0: np.float64
    _functions: tuple[Function, ...]
    _distribution: Function | None
    _bounds: tuple[float, float]
    _support: tuple[Any, Any]
    _sides: dict[int, Side]

    def _describe(
        self, theta0: float, bounds: ArrayLike, support: Any, distribution: Function | None, discrete: bool | None
    ) -> None:
        """Check and keep all but the functions that define g."""
        null, ends = FINITE.view(theta0, "theta0"), EXTENDED.view(bounds, "bounds")
        if null.shape:
            raise ValueError(f"theta0 must be one number, but has shape {null.shape}")
        if ends.shape != (2,) or not (ends[0] <= null <= ends[1] and ends[0] < ends[1]):
            raise ValueError(f"bounds must be a pair (low, high) around theta0 = {null:g}, but is {bounds!r}")
        low, high = map(float, ends)
        self._set(theta0=null, _null=null, _bounds=(low, high), _distribution=distribution)
        self._set(_has_distribution=distribution is not None)
        if distribution is not None:
            require_function(distribution, "distribution")
            discrete = self._law(null).is_discrete() if discrete is None else discrete
            support = self._law(null).support() if support is None else support
        least, most = (EXTENDED.copy(end, "support") for end in ((-math.inf, math.inf) if support is None else support))
        refuse(least >= most, "support", least, "a pair (low, high) with low < high")
        kind, hull = "a whole number" if discrete else "a number", (float(least.min()), float(most.max()))
        both: tuple[Alternative, ...] = ("two-sided", "greater", "less")
        self._set(
            _discrete=bool(discrete),
            _support=(least, most),
            _statistic_domain=Domain(f"{kind} from {hull[0]:g} to {hull[1]:g}", *hull, bool(discrete), missing=True),
            _theta_domain=Domain(f"finite, and from {low:g} to {high:g}", max(low, -HUGE), min(high, HUGE)),
            _alternatives=("greater",) if low == null else ("less",) if high == null else both,
        )

    def _ends(self) -> dict[int, float]:
        """The far end of each side that there is."""
        return {side: end for side, end in zip((-1, 1), self._bounds, strict=True) if end != self.theta0}

    def _law(self, theta: Float) -> Distribution:
        if self._distribution is None:
            raise ValueError("alpha, size and power need the model's distribution; without one, give gamma")
        return Distribution(self._distribution(theta), "distribution(theta)")

    @np.errstate(all="ignore")
    def _require_agreement(self, advice: str, n: Float | float = 1) -> None:
        """Compare log g with the distribution's own, at three null quantiles and a moderate θ on each side."""
        if not self._has_distribution:
            return
        null = self._law(self.theta0)
        y = null.ppf(np.reshape([0.02, 0.5, 0.98], (3,) + (1,) * np.broadcast(null.median(), n).ndim))
        for end in self._ends().values():
            thetas = ladder(float(self.theta0), end)

            def noticeable(rung: Index, _: Index, thetas: FloatArray = thetas) -> Any:
                return ~np.all(np.abs(self._log_g(y, thetas[rung[0]])) < 0.5).reshape(1)

            theta = thetas[first_rung(noticeable, np.array([middle_rung(thetas - self.theta0)]), len(thetas) - 1)[0]]
            ours, theirs = self._log_g(y, theta), self._law(theta).log_density(y) - null.log_density(y)
            rounding = 1e-13 * (n + np.abs(y) * self._discrete)
            if (apart := np.abs(ours - theirs) > 1e-3 * (1 + np.fmin(np.abs(ours), np.abs(theirs))) + rounding).any():
                at, found, expected = (each[first_index(apart)] for each in np.broadcast_arrays(y, ours, theirs))
                raise ValueError(
                    f"distribution contradicts the model: at y = {at:g} and theta = {theta:g} its log density ratio "
                    f"is {expected:.4g}, but log g is {found:.4g}; {advice}"
                )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return NotImplemented
        mine, theirs = ((m._functions, m._distribution, m._bounds, m._statistic_domain) for m in (self, other))
        return mine == theirs and super().__eq__(other) is True

    __hash__ = Model.__hash__

    @abstractmethod
    def _log_g(self, y: Any, theta: Any) -> Any:
        """Log g, for plain arrays; y may be `Unchecked`."""

    @abstractmethod
    def _root(self, theta: Any, log_gamma: Any) -> Any:
        """r(θ), for plain arrays."""

    def _admit_statistic(self, y: Any) -> Any:
        return self._within_support(super()._admit_statistic(y), "y")

    def _copy_statistic(self, y: ArrayLike, name: str) -> Any:
        return self._within_support(super()._copy_statistic(y, name), name)

    def _within_support(self, y: Any, name: str) -> Any:
        least, most = self._support
        if (least.shape or most.shape) and not is_lazy(y):
            y = checked(y)
            values = as_floats(y, name)
            refuse((values < least) | (values > most), name, values, "within the support")
        return y

    def _log_bf(self, y: Any, theta: Any) -> Any:
        return _in_container(self._log_g, y, checked(theta), self._real_domain, self._theta_domain)

    def _boundary(self, theta: Any, log_gamma: Float) -> Any:
        return _in_container(self._root, theta, log_gamma, self._theta_domain, EXTENDED)

    def _extreme(self, side: int) -> Any:
        """The end of the support that is evidence for this side."""
        return self._support[side == self._direction]

    def _neutral(self, side: int) -> Any:
        """The y beyond which the data favour this side: in an exponential family, the null mean."""
        return self._root(self._sides[side].nearest, 0.0)[()]

    def _counts(self, side: int) -> CountSide:
        mean = self._law(self.theta0).mean() if self._has_distribution else self._neutral(side)
        return CountSide(self, side, mean, self._extreme(side), self._sides[side].estimate)

    @np.errstate(all="ignore")
    def _optimum(self, log_gamma: Float, side: int) -> Any:
        LEVEL.view(log_gamma, "log_gamma")
        theta, critical = self._sides[side].optimum(log_gamma)
        if self._discrete:
            theta, critical = self._counts(side).complete(log_gamma, theta, critical)
        else:
            theta = np.where(side * self._direction * (self._extreme(side) - critical) > 0, theta, np.nan)[()]
        if (unattained := (np.isnan(theta) | np.isnan(critical)) & ~np.isnan(log_gamma)).any():
            needed = show_exp(np.broadcast_to(log_gamma, unattained.shape)[first_index(unattained)])
            raise NoUMPBTError(
                f"the design needs a Bayes factor of {needed} (gamma, or twice gamma if two-sided) from a theta "
                f"{'above' if side > 0 else 'below'} theta0, which is beyond the model's largest or lost in "
                "rounding; change the threshold, test the other side alone with alternative=, "
                "or, if y is a count, give the model support= and discrete=True"
            )
        return theta, critical

    @np.errstate(all="ignore")
    def _match(self, alpha: Float, side: int) -> Any:
        null, tail = self._law(self.theta0), side * self._direction
        if self._discrete:
            theta, level, critical = self._counts(side).match(alpha, critical_count(null, alpha, tail))
            _require_evaluated(level, alpha)
            return theta, level, critical
        critical, neutral = null.isf(alpha) if tail > 0 else null.ppf(alpha), self._neutral(side)
        if (unmatched := tail * (critical - neutral) <= 0).any():
            refuse_level(unmatched, alpha, self._null_tail(neutral, tail))
        theta = self._sides[side].estimate(critical)
        level = self._log_bf(critical, theta)
        _require_evaluated(level, alpha)
        return theta, level, np.broadcast_to(critical, theta.shape).copy()[()]

    def _two_sided(self, threshold: Threshold) -> Any:
        solution = super()._two_sided(threshold)
        _require_evaluated(solution[0], threshold.value)
        return solution

    @np.errstate(all="ignore")
    def _log_pvalue(self, y: Float, alternative: Alternative) -> Any:
        if not self._has_distribution:
            return np.full(y.shape, np.nan)[()]
        null = self._law(self.theta0)
        if self._discrete:
            y = np.clip(y, -1e300, 1e300)  # beyond this, SciPy's probabilities can be NaN
        if alternative != "two-sided":
            upper = (alternative == "greater") == (self._direction > 0)
            return null.logsf(y - self._discrete) if upper else null.logcdf(y)
        if self._discrete:
            return log_no_likelier(null, y)
        return np.minimum(np.minimum(null.logcdf(y), null.logsf(y)) + math.log(2), 0)

    @np.errstate(all="ignore")
    def _tail(self, critical: Float, theta: Float, tail: int) -> Any:
        law = self._law(theta)
        if self._discrete:
            return law.sf(np.floor(critical)) if tail > 0 else law.cdf(np.ceil(critical) - 1)
        return law.sf(critical) if tail > 0 else law.cdf(critical)

    def _sample(self, theta: Float, size: tuple[int, ...], rng: np.random.Generator) -> Float:
        y = np.asarray(self._law(np.broadcast_to(theta, size)).draw(size, rng), float)
        if self._discrete and y.size:
            require_drawable(np.abs(y).min(axis=0), theta)  # SciPy's samplers are NumPy's
        return y


def _require_evaluated(log_gamma: Float, alpha: Float) -> None:
    refuse(~np.isfinite(log_gamma), "alpha", alpha, "a level at which the model can be evaluated", NoUMPBTError)


def _in_container(function: Callable[[Any, Any], Any], first: Any, second: Any, *domains: Domain) -> Any:
    """A function of two plain arrays, with its answer in the container that a ufunc would give."""
    if not (is_container(first) or is_container(second)):
        return function(first, second)[()]
    first = checked(first)
    first, second = _core.second(second, first), _core.second(first, second)
    if not is_lazy(first):
        return _core.second(first, function(as_floats(first, "y"), as_floats(second, "theta")))

    def on_block(*blocks: FloatArray) -> Any:
        pairs = zip(blocks, domains, strict=True)
        return function(*(np.where((x < domain.low) | (x > domain.high), np.nan, x) for x, domain in pairs))

    if hasattr(first, "map_blocks") and not hasattr(first, "dims"):
        return first.map_blocks(on_block, second, dtype=float)
    return first.copy(data=first.data.map_blocks(on_block, second.transpose(*first.dims).data, dtype=float))
