"""Priors that have a density, and averages over them by quadrature.

The integrand can change quickly in four places: at the peak of g(y, θ), at the prior's centre, and at the two ends
of the range. Panels are laid out from each, on the scale of the nearest, and are then refined.
"""

from abc import abstractmethod
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from umpbt._base.contract import ModelContract
from umpbt._base.curve import FARTHEST, SIDES
from umpbt._base.priors import ChosenPrior
from umpbt._base.threshold import Threshold
from umpbt._support.immutable import Selection
from umpbt._support.quadrature import Estimate, Nodes, estimate, first_panels, log_integrals
from umpbt._support.typing import Alternative, Float
from umpbt._support.validation import first_index, holds_anywhere

CHUNK = 128  # elements at a time, whose nodes then stay in the cache
PROBES = np.append(0, np.outer([-1, 1], 16.0 ** np.arange(-11, 1)))  # from the peak, in units of the prior's scale
LEAST_MASS = 1e-290  # less is none, since its share beyond a point would underflow
LOG_LEAST_ERROR = -32.0  # of a probability; the models' tails are good to about 1e-16


class Range(NamedTuple):
    """The θ that are averaged over, and the ends that θ or the prior would have but for the side."""

    low: Float
    high: Float
    least: Float
    most: Float


class Integrand(NamedTuple):
    """g(y, θ) under a prior, or if `tail` is not 0, the probability that the statistic is beyond y."""

    prior: "Density"
    model: ModelContract
    y: Float
    tail: int

    def log_value(self, theta: Float) -> Any:
        """Its logarithm, without the prior."""
        if self.tail:
            return np.log(self.model.probability_beyond(self.y, theta, self.tail))
        return self.model.log_g(self.y, theta)

    def peak(self) -> Any:
        """The θ that fits y best. The null stands in where the model cannot say."""
        model, peak = self.model, self.model.null
        y = np.minimum(np.maximum(self.y, model.extreme(-1)), model.extreme(1))
        for side in (SIDES[name] for name in model.alternatives if name in SIDES):
            if holds_anywhere(beyond := side * model.direction * (y - model.neutral) > 0):
                with suppress(NotImplementedError):
                    found = model.estimate(np.where(beyond, y, np.nan)[()], side)
                    peak = np.where(beyond & (found == found), found, peak)
        return peak


class Density(ChosenPrior):
    """A prior that is spread over θ. It is cut to θ's range and to the alternative's side, and renormalised."""

    def shortcut(self, model: ModelContract, y: Float, alternative: Alternative) -> Float | None:
        """Hook, optional: `log_bf` in a quicker way, or None if this model has none; NaN for elements that it lacks."""
        return None

    @abstractmethod
    def log_density(self, model: ModelContract, origin: Float, offset: Float) -> Any:
        """Hook: the log of the uncut density at θ = origin + offset, a sum that may not be representable."""

    @abstractmethod
    def mass_beyond(self, model: ModelContract, theta: Float, side: int) -> Any:
        """Hook: the uncut probability above θ, or below it if `side` is −1."""

    @abstractmethod
    def bulk(self, model: ModelContract) -> tuple[Any, Any]:
        """Hook: roughly its centre and its scale."""

    def support(self, model: ModelContract) -> tuple[Any, Any]:
        """Hook, optional: the ends of the uncut density."""
        return -np.inf, np.inf

    def for_design(self, model: ModelContract, alternative: Alternative, threshold: Threshold) -> Self:
        """Hook: the prior itself, if most of its mass on this side is within θ's range."""
        self._require_mass(model, SIDES.get(alternative, 0))
        return self

    def log_bf(self, model: ModelContract, y: Float, alternative: Alternative) -> Float:
        """Hook: by the shortcut, or else by quadrature."""
        quick = self.shortcut(model, y, alternative)
        if quick is not None:
            if not holds_anywhere(left := np.isnan(quick) & ~np.isnan(y)):
                return quick
            y = np.where(left, y, np.nan)[()]
        slow: Float = self._log_average(Integrand(self, model, y, 0), SIDES.get(alternative, 0))
        return slow if quick is None else np.where(left, slow, quick)[()]

    @np.errstate(under="ignore")
    def probability_beyond(self, model: ModelContract, y: Float, tail: int) -> Any:
        """Hook: by quadrature."""
        self._require_mass(model, 0)
        return np.exp(np.minimum(self._log_average(Integrand(self, model, y, tail), 0), 0))

    def _range(self, model: ModelContract, side: int) -> Range:
        low, high = self.support(model)
        least, most = np.maximum(low, model.theta_domain.low), np.minimum(high, model.theta_domain.high)
        low = np.maximum(least, model.null) if side > 0 else least
        return Range(low, np.minimum(most, model.null) if side < 0 else most, least, most)

    def _mass(self, model: ModelContract, low: Any, high: Any) -> Any:
        """The uncut probability from `low` to `high`, out of whichever tail loses fewer digits."""
        above, below = self.mass_beyond(model, low, 1), self.mass_beyond(model, high, -1)
        beyond = self.mass_beyond(model, high, 1), self.mass_beyond(model, low, -1)
        return np.maximum(np.where(above < below, above - beyond[0], below - beyond[1]), 0)

    @np.errstate(all="ignore")
    def _require_mass(self, model: ModelContract, side: int) -> None:
        inside = self._mass(model, *self._range(model, side)[:2])
        whole = self.mass_beyond(model, model.null, side) if side else np.float64(1)
        where = {1: " above the null", -1: " below the null", 0: ""}[side]
        outside = f"has over half of its mass{where} outside the range of theta, which is {model.theta_domain.allowed}"
        for faulty, fault in (whole < LEAST_MASS, f"has no mass{where}"), (inside < 0.499999 * whole, outside):
            if holds_anywhere(faulty):
                place = f", at index {list(first_index(faulty))}" if faulty.ndim else ""
                raise ValueError(f"the prior {self.describe(model)} {fault}{place}")

    def _log_average(self, whole: Integrand, side: int) -> Any:
        """The log of the integrand's mean, a few elements at a time."""
        missing = whole.y != whole.y
        for value in (*whole.model.parameters.values(), *self.parameters.values()):
            missing = missing | (value != value)
        shape = np.broadcast_shapes(missing.shape, whole.model.shape) if whole.model.shape else missing.shape
        if not shape:
            return np.float64(np.nan) if missing else self._log_means(lambda rows: whole, 1, side)[0]
        known, means = np.flatnonzero(~np.broadcast_to(missing, shape)), np.full(shape, np.nan)

        def select(places: Any, rows: Any) -> Any:
            return Selection(shape, np.unravel_index(places[rows, None], shape)).of(whole)

        for start in range(0, len(known), CHUNK):
            places = known[start : start + CHUNK]
            means.flat[places] = self._log_means(partial(select, places), len(places), side)
        return means

    @np.errstate(all="ignore")
    def _log_means(self, select: Callable[[Any], Integrand], count: int, side: int) -> Any:
        """The same for `count` elements, which `select` gives as columns."""
        prior, model, y, tail = each = select(slice(None))
        low, high, least, most = prior._range(model, side)
        # The last sliver at each end, which may hold a pole or an infinite tail, is weighed as a whole.
        first = np.maximum(np.maximum(low, -FARTHEST), np.nextafter(least + 1 / FARTHEST, np.inf))
        last = np.minimum(np.minimum(high, FARTHEST), np.nextafter(most - 1 / FARTHEST, -np.inf))
        centre, scale = prior.bulk(model)
        anchors: Any = np.empty((count, 4))
        anchors[:, :1], anchors[:, 1:2], anchors[:, 2:3], anchors[:, 3:] = first, each.peak(), centre, last
        anchors = np.minimum(np.maximum(anchors, first), last)
        peak, centre = anchors[:, 1:2], anchors[:, 2:3]

        # How far g takes to fall from its peak: the standard error, if that is within the range.
        probes = np.minimum(np.maximum(peak + scale * PROBES, first), last)
        heights: Any = model.log_g(y, probes)
        falls = np.sqrt(2 * (heights[:, :1] - heights))
        width = (abs(probes - peak) / np.minimum(falls, 16)).min(axis=1, keepdims=True, initial=np.inf, where=falls > 1)

        anchors = np.sort(anchors)
        room = np.minimum(anchors - least, most - anchors)
        gaps = np.minimum(room, 2 * np.minimum(abs(anchors - peak) + width, abs(anchors - centre) + scale))
        singular = (gaps == room) & ((anchors == first) & (low == least) | (anchors == last) & (high == most))

        starts, stops = np.empty((2, np.size(low + high), 3))
        starts[:, :1], starts[:, 1:2], starts[:, 2:], stops[:, :1], stops[:, 1:] = low, last, low, first, high
        masses = np.log(prior._mass(model, starts, stops))
        slivers = np.fmax(each.log_value(anchors[:, ::3]) + masses[:, :2], -np.inf)
        total, _ = log_integrals(
            lambda nodes: self._estimate(select(nodes.owner), nodes),
            *first_panels(anchors, gaps, singular),
            np.logaddexp(slivers[:, 0], slivers[:, 1]),
            LOG_LEAST_ERROR if tail else -np.inf,
        )
        return total - masses[:, 2]

    def _estimate(self, each: Integrand, nodes: Nodes) -> Estimate:
        logs = each.log_value(nodes.origin + nodes.offset) + nodes.log_step
        logs += each.prior.log_density(each.model, nodes.origin, nodes.offset)
        return estimate(np.fmax(logs, -np.inf))
