"""A family of designs indexed by n, and the n at which some outcomes become likely enough.

The probability of the outcomes is a constant, plus or minus those of BF > γ and of BF ≥ low. It need not rise
steadily with n: misleading evidence grows likelier before it grows rare, and a count's tails move in a saw-tooth.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from umpbt._base import Model
from umpbt._base.curve import Region, Tail, probability_of
from umpbt._base.densities import is_prior
from umpbt._support.immutable import Selection
from umpbt._support.typing import Float, FloatArray
from umpbt._support.validation import holds_anywhere, refuse
from umpbt.models._chi_squared import ChiSquared
from umpbt.models._fisher_f import FisherF
from umpbt.models._student_t import StudentT
from umpbt.planning._crossing import find_crossing
from umpbt.planning._search import find_bracket, find_first, find_limit

MOST = 1e12
STEADY = 1e-3  # counts: while the null mean moves by less, a region is taken not to change and change back
SLACK = 2  # counts: discreteness moves a critical value by less than this from a smooth curve in n
AT_ONCE = 2**11  # sample sizes tried together
AT_ONCE_WITH_PRIOR = 2**8  # whose designs may each take many quadratures
PATIENCE = 256  # rounds of a scan
BY_EFFECT_SIZE = {
    StudentT: "CohensD, or lambda n: CohensD(n, n) for two groups, with Cohen's d",
    FisherF: "CohensF and dfn=, with Cohen's f",
    ChiSquared: "CohensW and df=, with Cohen's w",
}


def require_maker(model: Any) -> None:
    """Refuse what cannot make a model from a sample size."""
    if not callable(model):
        raise TypeError(f"model must be a model class or a function of n, not {model!r}")
    if model in tuple(BY_EFFECT_SIZE):
        raise TypeError(f"{model.__name__} takes degrees of freedom, not n: give {BY_EFFECT_SIZE[model]} as theta")


def make_model(maker: Callable[..., Model], n: Float, parameters: dict[str, Any]) -> Model:
    """The model of this sample size."""
    if not isinstance(model := maker(n, **parameters), Model):
        raise TypeError(f"model must make a Model from n, not {model!r}")
    return model


class Term(NamedTuple):
    """Statistics whose probability is added or taken away."""

    sign: int
    regions: tuple[Region, ...]


class Study(NamedTuple):
    """A plan at some n."""

    model: Model
    beyond: Tail
    terms: list[Term]


@dataclass(frozen=True)
class Plan:
    """The arguments of `sample_size_for`. The three flags, named as in `EvidenceRates`, say which outcomes count."""

    model: Callable[..., Model]
    parameters: dict[str, Any]
    options: dict[str, Any]  # of the design
    theta: Any
    low: Any
    wanted: Float
    for_alternative: bool
    inconclusive: bool
    for_null: bool

    @property
    def rising(self) -> bool:
        """Whether the rate is a UMPBT's power at a known θ, which but for any saw-tooth rises with n."""
        return self.options["prior"] is None and not (self.inconclusive or self.for_null or is_prior(self.theta))

    def model_at(self, n: Float) -> Model:
        """The model of this sample size."""
        return make_model(self.model, n, self.parameters)

    def theta_at(self, n: Float) -> Any:
        """The true θ, or its distribution."""
        return self.theta(n) if callable(self.theta) else self.theta

    def at(self, n: Float) -> Study:
        """The design, its statistic's tails under the true θ, and the regions that make up the outcomes."""
        design = self.model_at(n).design(**self.options)
        signs = self.for_alternative - self.inconclusive, self.inconclusive - self.for_null
        regions = design.evidence_regions(None, self.low) if signs[1] else (design.regions, ())
        terms = [Term(sign, each) for sign, each in zip(signs, regions, strict=True) if sign]
        return Study(design.model, design.tail_under(self.theta_at(n)), terms)

    def rate(self, n: Float, slack: float = 0) -> Any:
        """The probability of the outcomes, with each edge moved in their favour by this many counts."""
        _, beyond, terms = self.at(n)
        total = int(self.for_null)
        for sign, regions in terms:
            moved = tuple(Region(edge - sign * tail * slack, tail) for edge, tail in regions) if slack else regions
            total = total + sign * probability_of(moved, beyond)
        return total

    def rate_bound(self, first: FloatArray, last: FloatArray, side: int) -> Any:
        """The most (+1) or the least (−1) that the rate can be between two n: a tail is monotone in n and its edge."""
        if np.array_equal(first, last):
            return self.rate(first)
        near, far = self.at(first), self.at(last)
        # Where nearly every trial succeeds, it is the failures whose limit moves slowly, so count from the top.
        top = near.model.extreme(1)
        shift = np.where(top < 2 * near.model.neutral, far.model.extreme(1) - np.minimum(top, MOST), 0)
        # As one tail of a two-sided test gains a count, the other may lose one for a while. So may the edge of `low`.
        unsteady = len(near.terms[0].regions) > 1 or self.inconclusive != self.for_null
        stray = unsteady & (np.abs(far.model.neutral - shift - near.model.neutral) > STEADY)
        total = int(self.for_null)
        for (sign, starts), (_, ends) in zip(near.terms, far.terms, strict=True):
            wider, extreme, bound = sign * side, np.maximum if sign == side else np.minimum, 0
            for (start, tail), (end, _) in zip(starts, ends, strict=True):
                edge = tail * (np.minimum if sign == side else np.maximum)(tail * start, tail * (end - shift))
                edge = edge - wider * tail * stray
                bound += extreme(
                    Region(edge, tail).probability(near.beyond), Region(edge + shift, tail).probability(far.beyond)
                )
            total = total + sign * np.minimum(bound, 1)
        return total

    def first_success(self, least: Float, discrete: bool) -> Any:
        """The least n with the rate, or infinity. None lies below an n at which even slacker edges fall short."""
        end, slack = find_crossing(self.rate, self.wanted, least, MOST, roughly=discrete), SLACK * discrete

        def gap(n: Float) -> Any:
            return self.rate(n, slack) - self.wanted

        if not end.size or (self.rising and (not discrete or holds_anywhere(end > MOST))):
            return end
        if self.rising:
            start = find_limit(lambda n: gap(n) >= 0, end, least)
        else:
            bottom, top = np.broadcast_arrays(least, np.minimum(end, MOST))
            short, enough = find_bracket(gap, bottom, top)
            if np.isnan(enough).any():
                return np.where(np.isnan(enough), np.inf, enough)
            start = find_crossing(lambda n: self.rate(n, slack), self.wanted, short, enough)
            if not discrete:
                return start
            # Only a tooth can reach the rate, and none does beyond the last rung that may.
            if holds_anywhere(end > MOST):
                end = np.where(end > MOST, np.maximum(find_bracket(gap, top, bottom)[0], enough), end)
        found = self.scan(start, end, 1)
        return found if self.rising else np.where(self.rate(found) >= self.wanted, found, np.inf)

    def lasting_success(self, least: Float, discrete: bool) -> Any:
        """The least n from which every n has the rate, or infinity. None fails above one at which tighter edges do."""
        end, slack = find_crossing(self.rate, self.wanted, least, MOST), -SLACK * discrete

        def shortfall(n: Float) -> Any:
            return np.nextafter(self.wanted, 0) - self.rate(n, slack)

        if not end.size or (self.rising and not discrete) or holds_anywhere(end > MOST):
            return end
        if self.rising:
            start = find_limit(lambda n: shortfall(n) >= 0, end, MOST)
        else:
            enough, short = find_bracket(shortfall, np.full(end.shape, MOST), end)
            short, enough = np.where(np.isnan(short), end, short), np.where(np.isnan(short), end, enough)
            start = find_crossing(lambda n: self.rate(n, slack), self.wanted, short, enough)
        if not discrete or np.any(start >= MOST):
            return np.where(start < MOST, start, np.inf)
        # The search stops at the crossing, which has the rate; the n before it has not.
        found = self.scan(start, end, -1)
        return found + (found != end)

    def scan(self, start: FloatArray, end: FloatArray, side: int) -> Any:
        """The first n from `start` to `end` that has the rate (+1), or that lacks it (−1)."""

        def may_hold(first: FloatArray, last: FloatArray) -> Any:
            return (self.rate_bound(first, last, side) >= self.wanted) == (side > 0)

        # The elements that are left can go on alone, unless a function of the caller's holds arrays of its own.
        separable = isinstance(self.model, type) and not callable(self.theta)
        at_once = AT_ONCE if self.options["prior"] is None else AT_ONCE_WITH_PRIOR
        count = max(16, at_once // end.size)
        for turn, (n, found) in enumerate(find_first(may_hold, start, end, count)):
            if found.all():
                break
            if separable and turn > 3 and found.mean() > 0.75:
                n[~found] = self.select(~found).scan(n[~found], end[~found], side)
                break
            # The teeth about a crossing span some √n. A rate that levels off at the goal has them for ever.
            if not self.rising and (turn - PATIENCE) * count > 100 * np.sqrt(n.max()):
                refuse(~found, "power", self.wanted, "further from the probability that the outcome tends to")
        return n

    def select(self, chosen: Any) -> "Plan":
        """The plan of some elements."""
        selection = Selection(chosen.shape, (chosen,))

        def of(value: Any) -> Any:
            if isinstance(value, dict):
                return {name: of(part) for name, part in value.items()}
            return selection.of(value if is_prior(value) or not np.ndim(value) else np.asarray(value))

        return Plan(**of(vars(self)))
