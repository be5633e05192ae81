"""A design's Bayes factor as a curve over the statistic: where it crosses a threshold, and how often it exceeds one.

One-sided, the curve is monotone. Two-sided, it falls and then rises. So any threshold is one root towards each tail.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from umpbt import _core
from umpbt._base.contract import ModelContract
from umpbt._base.counts import TIE, align_with_counts
from umpbt._support.typing import Alternative, Float
from umpbt._support.validation import holds_anywhere
from umpbt._support.whole_numbers import first_whole

SIDES = {"greater": 1, "less": -1}

NOISE = 4e-15  # in a log Bayes factor, relative to 1 + its size
MARGIN = 1e-10  # by which a count's quantile is cleared, so that counts with equal Bayes factors go together
FARTHEST = 1e150  # of a statistic, whose square is then finite
LARGEST_COUNT = 2.0**53
RUNGS = 345  # sinh of this is about FARTHEST
LOWEST_WITHIN = 20  # rungs, or 2e8 spreads; a curve that falls for so long is taken to fall for ever

Tail: TypeAlias = Callable[[Float, int], Float]  # the probability that the statistic lies beyond y, towards a tail

solve = _core.kernels("roots").solve


class Region(NamedTuple):
    """The statistics strictly beyond an edge: above it if `tail` is +1, and below it if −1."""

    edge: Float
    tail: int

    def probability(self, beyond: Tail) -> Any:
        """Its probability. An infinite edge leaves it empty, or holding everything."""
        if not holds_anywhere(infinite := np.isinf(self.edge)):
            return beyond(self.edge, self.tail)
        found = beyond(np.where(infinite, np.nan, self.edge)[()], self.tail)
        return np.where(infinite, self.edge * self.tail < 0, found)[()]


def probability_of(regions: tuple[Region, ...], beyond: Tail) -> Any:
    """The probability of one region, or of a lower and an upper one together."""
    total = sum(region.probability(beyond) for region in regions)
    return total if len(regions) == 1 else np.minimum(total, 1)


def tails_of(model: ModelContract, alternative: Alternative) -> tuple[int, ...]:
    """The tails of y that are evidence for the alternative."""
    return (-1, 1) if alternative == "two-sided" else (model.direction * SIDES[alternative],)


class Curve:
    """The searches on one log Bayes factor. They step along rungs of y that are spaced as sinh is."""

    def __init__(
        self,
        model: ModelContract,
        log_bf: Callable[[Float], Float],
        alternative: Alternative,
        centred: bool,
        turning_point: Float | None,
    ) -> None:
        self.model, self.log_bf, self.tails = model, log_bf, tails_of(model, alternative)
        self.even = centred and model.symmetric and alternative == "two-sided"  # the curve is the same at y and −y
        if self.even or turning_point is not None:
            self._bottom = 0.0 if turning_point is None else self._within_range(turning_point)

    @np.errstate(all="ignore")
    def crossing(self, log_gamma: Float, tail: int) -> Any:
        """The y beyond which the Bayes factor exceeds γ; infinite if it never does, or always does."""
        goal = np.minimum(log_gamma, 1e300)  # the other tail's value may be infinite, at the end of its range
        root = self._root(lambda y: (self.log_bf(y) - goal) / (1 + np.abs(goal)), tail)
        return align_with_counts(root, tail, self.log_bf, log_gamma) if self.model.discrete else root

    def regions(self, log_gamma: Float) -> tuple[Region, ...]:
        """Where the Bayes factor exceeds γ."""
        last = Region(self.crossing(log_gamma, self.tails[-1]), self.tails[-1])
        if len(self.tails) == 1:
            return (last,)
        return Region(-last.edge if self.even else self.crossing(log_gamma, -1), -1), last

    @np.errstate(all="ignore")
    def exceeded(self, probability: Float, beyond: Tail) -> Any:
        """The least log Bayes factor that is exceeded with at most this probability."""
        found = [self._exceeded_at(probability, beyond, tail) for tail in self.tails[self.even :]]
        return np.minimum(found[0], found[-1])

    def _exceeded_at(self, probability: Float, beyond: Tail, tail: int) -> Any:
        """The same, among the values that the curve takes towards one tail."""

        def cleared(y: Float) -> Any:
            log_bf = self.log_bf(y)
            return log_bf + MARGIN * (1 + np.abs(log_bf)) if self.model.discrete else log_bf

        def excess(y: Float) -> Any:
            total = beyond(y, tail)
            if len(self.tails) == 2:
                total = total + Region(-y if self.even else self.crossing(cleared(y), -tail), -tail).probability(beyond)
            return np.log(probability / total)

        if not self.model.discrete:
            y = self._root(excess, tail)
            never, y = np.isinf(y), np.where(np.isinf(y), np.nan, y)[()]
            if len(self.tails) == 2 and not self.even:  # a leap in this tail's last floats passes for a root
                never = never | (excess(y) < -1e-3)
            return np.where(never, np.inf, cleared(y))[()]
        inner, outer = np.ceil(tail * self._lowest(tail)), tail * self._within_range(tail * np.inf)
        missed = (at_end := excess(tail * outer)) < -TIE
        guess = np.where(missed | np.isnan(at_end), np.nan, tail * self.model.neutral + 5 * self._spread)
        count = first_whole(lambda k: excess(tail * k) >= -TIE, inner - 1, outer, guess)
        return np.where(missed, np.inf, cleared(tail * count))[()]

    def _root(self, rising: Callable[[Float], Any], tail: int) -> Any:
        """The y, from the curve's lowest point towards this tail, at which a rising function passes 0."""
        lowest = self._lowest(tail)

        def at(rung: Any) -> Any:
            return tail * np.maximum(tail * self._rung(tail * rung), tail * lowest)

        def excess(y: Float) -> Any:
            return np.clip(rising(y), -1e3, 1e3)

        guess = 2 + 0 * excess(at(2.0))  # of the whole shape, and missing where the function is
        rung = first_whole(lambda rung: excess(at(rung)) > 0, -RUNGS - 1, RUNGS + 1, guess)
        root = solve(excess, at(rung - 1), outer := at(rung), NOISE)
        # A curve may leap at the very end of the range, where a root at 0 cannot be closed in on.
        root = np.where(np.isnan(root) & (outer == self.model.extreme(tail)), outer, root)
        never = (rung > RUNGS) | (lowest == self._within_range(tail * np.inf)) & ~np.isnan(rung)
        return np.where(never, tail * np.inf, np.where(rung == -RUNGS, -tail * np.inf, root))[()]

    @cached_property
    def _spread(self) -> Any:
        """About a third of the statistic's standard deviation under the null."""
        side = SIDES.get(self.model.alternatives[0], 1)
        spread = np.abs(self.model.optimum(np.float64(0.05), side)[1] - self.model.neutral)
        return np.where((spread > 0) & (spread < np.inf), spread, 1)[()]

    def _within_range(self, y: Any) -> Any:
        farthest = LARGEST_COUNT if self.model.discrete else FARTHEST
        low, high = np.maximum(self.model.extreme(-1), -farthest), np.minimum(self.model.extreme(1), farthest)
        return np.minimum(np.maximum(y, low), high)

    def _rung(self, place: Any) -> Any:
        return self._within_range(self.model.neutral + self._spread * np.sinh(place))

    def _lowest(self, tail: int) -> Any:
        return self._within_range(-tail * np.inf) if len(self.tails) == 1 else self._bottom

    @cached_property
    def _bottom(self) -> Any:
        """The y at which a two-sided curve turns."""

        def rise(start: Float, end: Float) -> Any:
            return self.log_bf(end) - self.log_bf(start)

        guess = 0 * np.clip(self.log_bf(self.model.neutral), -1, 1)
        bounds = -LOWEST_WITHIN, LOWEST_WITHIN
        rung = first_whole(lambda rung: rise(self._rung(rung), self._rung(rung + 1)) > 0, *bounds, guess, 1)
        start, end = self._rung(rung - 1), self._rung(rung + 1)
        step = 1e-4 * (end - start)
        turn = solve(lambda y: rise(y - step, y + step), start + 1.5 * step, end - 1.5 * step, 1e-12)
        return np.where(np.isnan(turn), np.where(rise(start, end) > 0, start, end), turn)[()]
