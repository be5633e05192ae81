"""Reading a prior from what the user gives, and SciPy's distributions as priors.

Nothing is known of such a density's shape. So each panel's mass is checked against the distribution function, which
exposes a spike or a far mode that the nodes missed, and which can stand in for the rule across a pole.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from umpbt._base.averages import LEAST_MASS, LOG_LEAST_ERROR, Density, Integrand
from umpbt._base.contract import ModelContract
from umpbt._base.curve import FARTHEST
from umpbt._base.priors import ChosenPrior, Prior
from umpbt._interop.distributions import Distribution, is_distribution
from umpbt._support.arrays import PLAIN
from umpbt._support.grouping import at_places
from umpbt._support.quadrature import TOLERANCE, Estimate, Nodes, estimate, log_total
from umpbt._support.report import show
from umpbt._support.typing import Float
from umpbt._support.validation import EXTENDED

STRIDES = 2.0 ** np.arange(1, 45).cumsum()  # 2, 8, 64, 1024, ... interquartile ranges from the median
TAIL_NOISE = 1e-12  # in a tail probability that is computed as 1 less the rest
UNDERFLOW = -700  # a log density
BLOCKS = np.minimum(2 ** np.arange(4, 140).clip(max=30), 2048)  # of atoms on each side: about 260,000 in all
ROUNDING = 1e-15  # an atom as near as this to the null or to an end of θ's range, as 0.1 + 0.2 is to 0.3, is at it


def is_prior(value: Any) -> bool:
    """Whether this is meant as a distribution of θ, and not as values of it."""
    return type(value) not in PLAIN and (isinstance(value, Prior) or is_distribution(value))


def as_prior(value: Any, name: str) -> ChosenPrior:
    """The prior, if it is one or can be made one."""
    if isinstance(value, ChosenPrior):
        return value
    if not is_distribution(value):
        raise TypeError(f"{name} must be one of umpbt.priors or a univariate SciPy distribution, not {value!r}")
    law = Distribution(value, name)
    if law.is_periodic():
        raise ValueError(f"{name} must have a total mass of 1, but vonmises repeats for ever: use vonmises_line")
    return (Discrete if law.is_discrete() else Continuous)(law, name)


class SciPyPrior(Density):
    """One of SciPy's distributions. A frozen one's parameters are its own, so that they are aligned and selected."""

    @np.errstate(all="ignore")
    def __init__(self, law: Distribution, name: str) -> None:
        self.law, named = law, law.named_parameters()
        vars(self)["parameter_domains"] = dict.fromkeys(named, EXTENDED)
        super().__init__(**named)
        self._places = None
        if not named and (shape := np.shape(law.ppf(0.5))):
            self.shape, self._whole_shape, self._places = shape, shape, np.arange(math.prod(shape)).reshape(shape)
        lower, self._median, upper = (self._call("ppf", np.float64(q)) for q in (0.25, 0.5, 0.75))
        self._spread = np.maximum(upper - lower, 1 / FARTHEST)
        missing = np.isnan(sum(0 * np.sign(value) for value in self.parameters.values()))
        if np.any(~np.isfinite(self._spread) & ~missing):
            raise ValueError(f"{name} must be a distribution with valid parameters, not {self!r}")

    def _call(self, method: str, x: Float) -> Any:
        if self._places is not None:
            return at_places(getattr(self.law, method), self._whole_shape, self._places, x)
        return self.law.with_parameters(method, x, self.parameters)

    def bulk(self, model: ModelContract) -> tuple[Any, Any]:
        """Hook: the median and the interquartile range."""
        return self._median, self._spread

    def describe(self, model: ModelContract) -> str:
        """Hook: as it was written."""
        return repr(self)

    def __repr__(self) -> str:
        listed = ", ".join(f"{name}={show(value)}" for name, value in self.parameters.items())
        part = f" at {show(self._places)}" if self._places is not None and self.shape != self._whole_shape else ""
        return self.law.written_with(listed) + part

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, SciPyPrior):
            return NotImplemented
        same_places = np.array_equal(self._places, other._places)  # type: ignore[arg-type]
        return self.law.same_family(other.law) and same_places and super().__eq__(other) is True

    __hash__ = Density.__hash__


class Continuous(SciPyPrior):
    """A continuous distribution, by quadrature."""

    _most_panels = 8192  # a jump, as between a histogram's bars, takes about 40

    @np.errstate(all="ignore")
    def __init__(self, law: Distribution, name: str) -> None:
        super().__init__(law, name)
        self._support = tuple(self._call("ppf", np.float64(q)) for q in (0, 1)) if self.parameters else law.support()
        self._trusted, self._noise = zip(self._survey(-1), self._survey(1), strict=True)

    def _survey(self, side: int) -> tuple[Any, Any]:
        """How far out a tail probability still falls, and its absolute error. SciPy's generic ones turn to noise."""
        trusted, last, going, noise = self._median, 0.5, self._spread > 0, np.asarray(TAIL_NOISE)
        for stride in STRIDES:
            theta = np.clip(self._median + side * stride * self._spread, -FARTHEST, FARTHEST)
            tail = self._call("sf" if side > 0 else "cdf", np.where(going, theta, np.nan)[()])
            going = going & (tail <= last + TAIL_NOISE) & (tail >= -TAIL_NOISE)
            trusted, last = np.where(going, theta, trusted), tail
            noise = np.where(going & (tail * 2**56 % 1 > 0), LEAST_MASS, noise)  # no subtraction from 1 gives this
            if not np.any(going := going & (tail > 0) & (abs(theta) < FARTHEST)):
                break
        return trusted[()], noise[()]

    def support(self, model: ModelContract) -> tuple[Any, Any]:
        """Hook: SciPy's."""
        return self._support[0], self._support[1]

    def log_density(self, model: ModelContract, origin: Float, offset: Float) -> Any:
        """Hook: SciPy's."""
        return self._call("logpdf", origin + offset)

    def mass_beyond(self, model: ModelContract, theta: Float, side: int) -> Any:
        """Hook: SciPy's, where that is to be trusted."""
        near = np.minimum(np.maximum(theta, self._trusted[0]), self._trusted[1])
        return np.where(side * (theta - near) > 0, 0, self._call("sf" if side > 0 else "cdf", near))[()]

    def _estimate(self, each: Integrand, nodes: Nodes) -> Estimate:
        theta = nodes.origin + nodes.offset
        values, densities = each.log_value(theta), self.log_density(each.model, nodes.origin, nodes.offset)
        # A density that underflows is undefined, unlike one that is 0. A pole is left to its neighbours.
        finite = np.isfinite(densities)
        underflows = densities.min(axis=1, keepdims=True, initial=0, where=finite) < UNDERFLOW
        densities = np.where(finite, densities, np.where(underflows | np.isnan(densities), np.nan, -np.inf))
        value, error, highest, lost = self._estimate_from(values, densities, nodes)

        edges = np.minimum(np.maximum(theta[:, :: theta.shape[1] - 1], self._trusted[0]), self._trusted[1])
        trusted, upper = (edges == theta[:, :: theta.shape[1] - 1]).all(axis=1), edges[:, :1] > self._median
        tails = np.where(upper, self._call("sf", edges), self._call("cdf", edges))
        mass = abs(tails[:, 1] - tails[:, 0])
        noise = np.where(upper, self._noise[1], self._noise[0])[:, 0] + TAIL_NOISE * tails.max(axis=1)
        alone = estimate(np.fmax(densities, -np.inf) + nodes.log_step)
        unseen = mass - np.exp(alone.value)
        unseen = np.where(trusted, abs(unseen), unseen) - 1e-7 * mass - noise  # it is trusted to seven digits
        least, most = values.min(axis=1), np.fmax.reduce(values, axis=1, initial=-np.inf, where=values < np.inf)
        missed = np.log(unseen) + most
        error, doubt = np.fmax(error, missed), np.fmax(np.minimum(error, alone.error + most), np.fmax(missed, lost))

        # g is monotone within a panel, so the integral lies between the mass times its values at the ends.
        between = most + np.log(mass * -np.expm1(least - most) + noise)
        flat = trusted & (most - least < 1) & (between < error)
        bracket = np.log(mass) + (least + most) / 2, between, highest, np.minimum(between, doubt)
        return Estimate(*np.where(flat, bracket, (value, error, highest, doubt)))


class Discrete(SciPyPrior):
    """A discrete distribution, by a sum that goes outwards from the median until the rest cannot matter."""

    def __init__(self, law: Distribution, name: str) -> None:
        super().__init__(law, name)
        self._shift = self.parameters.get("loc", 0.0)
        self._median = self._unshifted("ppf", np.float64(0.5))

    def _unshifted(self, method: str, k: Float) -> Any:
        """SciPy loses the atoms of a shifted law to rounding."""
        if "loc" not in self.parameters:
            return self._call(method, k)
        return self.law.with_parameters(method, k, {**self.parameters, "loc": 0})

    def _just_beyond(self, theta: Any, side: int) -> Any:
        """An unshifted value that is clear of any atom at θ."""
        theta = np.where(abs(theta) < 1e100, theta, theta * np.inf)  # SciPy's generic tails count every atom
        return theta - self._shift + side * (ROUNDING * np.nan_to_num(abs(theta) + abs(self._shift)) + 1 / FARTHEST)

    def log_density(self, model: ModelContract, origin: Float, offset: Float) -> Any:
        """Hook: the log probability of an unshifted value."""
        return self._unshifted("logpmf", origin + offset)

    def mass_beyond(self, model: ModelContract, theta: Float, side: int) -> Any:
        """Hook: SciPy's."""
        k = self._just_beyond(theta, side)
        return self._unshifted("sf" if side > 0 else "cdf", k if self.law.listed_values() is not None else np.floor(k))

    def _log_integrals(self, select: Callable[[Any], Integrand], count: int, side: int) -> tuple[Any, Any]:
        each: Any = select(slice(None))
        return each.prior._log_sums(each, count, side)  # type: ignore[no-any-return]

    def _log_sums(self, each: Integrand, count: int, side: int) -> tuple[Any, Any]:
        model, (least, most), column = each.model, self._ends(each.model), np.zeros((count, 1))
        low = self._just_beyond(model.null, 1) if side > 0 else self._just_beyond(least, -1)
        high = self._just_beyond(model.null, -1) if side < 0 else self._just_beyond(most, 1)

        def log_value(k: Any) -> Any:
            return each.log_value(np.clip(k + self._shift, least, most))

        def log_terms(k: Any, wanted: Any) -> Any:
            k = np.where(wanted & (low < k) & (k < high), k, np.nan)
            masses = self.log_density(model, k, column)
            return np.where(masses > -np.inf, masses + log_value(k), -np.inf)

        if (listed := self.law.listed_values()) is not None:
            return log_total(log_terms(listed + column, True)), np.full(count, -np.inf)
        start, ways = np.clip(self._median + column, np.ceil(low), np.floor(high)), np.array([-1, 1])
        total, error, reach = log_terms(start, True)[:, 0], np.full(count, np.inf), 0
        going = np.ones(count, bool)
        for size in BLOCKS:
            steps, reach = np.outer(ways, reach + np.arange(1, size + 1)).ravel(), reach + size
            total = np.logaddexp(total, log_total(log_terms(start + steps, going[:, None])))
            # The rest is at most its mass times the highest g out there. Far out, the mass is lost in noise.
            edges = start + ways * (reach + 1.0)
            tails = np.hstack([self._unshifted("cdf", edges[:, :1]), self._unshifted("sf", edges[:, 1:] - 1)])
            rest = np.fmax(np.log(tails - TAIL_NOISE), self.log_density(model, edges, column) + np.log(reach))
            best = ways * np.maximum(ways * edges, ways * np.clip(each.peak - self._shift, low, high))
            rest = np.where((low < edges) & (edges < high) & (rest > -np.inf), rest, np.nan)
            bound = np.fmax.reduce(rest if each.tail else rest + log_value(best), axis=1, initial=-np.inf)
            error = np.where(going, bound, error)
            going = error > np.maximum(total + np.log(TOLERANCE), LOG_LEAST_ERROR if each.tail else -np.inf)
            if not going.any():
                break
        return total, error
