"""Matching a level α, so that the Bayes factor exceeds γ exactly where the p-value is at most α.

A continuous statistic has a UMPBT with that region, if the test is one-sided or symmetric. Otherwise:

1. The region is the classical test's.
2. The alternative is that of γ_z, the γ of the z test of level α, so the evidence moves smoothly with the parameters.
3. Two sides have equal weights if some γ then gives the region, and else those that make the Bayes factor equal
   at the region's two edges.
4. γ is γ_z if that gives the region, and else lies midway between the Bayes factors inside and outside it.
"""

import math
from typing import Any

import numpy as np

from umpbt import _core
from umpbt._base.contract import Match, ModelContract
from umpbt._base.curve import NOISE, SIDES, solve
from umpbt._base.most_powerful import OnePoint, TwoPoints
from umpbt._base.solution import Solution, best_theta, two_points
from umpbt._support.checks import plainly_inside
from umpbt._support.evaluate import evaluate
from umpbt._support.scalars import maximum, minimum, where
from umpbt._support.typing import Alternative, Float
from umpbt._support.validation import FINITE, NoUMPBTError, holds_anywhere, refuse, refuse_level

# The levels at which the z test's γ falls to 1.
ONE_SIDED_LIMIT = 0.5
TWO_SIDED_LIMIT = 0.2633

TOO_SKEWED = "smaller, or gamma given instead, for so skewed a statistic to have a two-sided test with gamma above 1"

LEAST_GAP = 1e-9  # in log BF between the counts inside and outside a region, for rounding to leave them in order
NEARLY_EVEN = 1e-6  # log odds of the weights below which a user's model is taken to be symmetric


def from_alpha(model: ModelContract, alpha: Float, alternative: Alternative) -> Solution:
    """The test of level α."""
    if alternative == "two-sided":
        match = _two_sided_count if model.discrete else _symmetric if model.symmetric else _skewed
        solution = match(model, alpha)
    elif model.discrete:
        solution = _one_sided_count(model, alpha, alternative)
    else:
        theta, log_gamma, critical = _one_sided(model, alpha, SIDES[alternative])
        solution = Solution(OnePoint(theta), log_gamma, (critical,))
    if plainly_inside(solution.log_gamma, FINITE) is None:
        failed = ~np.isfinite(solution.log_gamma) & ~np.isnan(sum(model.parameters.values()))
        refuse(failed, "alpha", alpha, "a level at which the model can be evaluated", NoUMPBTError)
    return solution


def _one_sided(model: ModelContract, alpha: Float, side: int) -> tuple[Float, Float, Float]:
    """`model.match`, checked: only a y beyond the neutral one is evidence for the alternative."""
    (theta, log_gamma, critical), tail = model.match(alpha, side), side * model.direction
    falls_short = critical < model.neutral if tail > 0 else critical > model.neutral
    if holds_anywhere(unmatched := falls_short | (log_gamma <= 0)):
        refuse_level(unmatched, alpha, np.exp(model.log_null_tail(model.neutral, tail)), model.parameters)
    return theta, log_gamma, critical


def _z_log_gamma(alpha: Float, sides: int) -> Float:
    design: tuple[Float, ...]
    if sides == 1:
        design = evaluate(_core.normal_match, (alpha, 1.0, 1.0, 0.0))
    else:
        design = evaluate(_core.normal_two_sided_match, (alpha, 1.0, 0.0))
    if holds_anywhere(unmatched := (design[-1] <= 0) | (alpha >= ONE_SIDED_LIMIT)):
        refuse_level(unmatched, alpha, ONE_SIDED_LIMIT if sides == 1 else TWO_SIDED_LIMIT)
    return design[-1]


def _half(alpha: Float) -> Any:
    return maximum(alpha / 2, math.ulp(0))


def _symmetric(model: ModelContract, alpha: Float) -> Solution:
    """The critical value is that of the one-sided test of α/2."""
    theta, log_gamma, critical = model.match_mirrored(alpha) or _search_mirrored(model, alpha)
    if holds_anywhere(log_gamma <= 0):
        least = two_points(model, np.float64(0)).crossing(model, np.float64(0), 1)
        refuse_level(log_gamma <= 0, alpha, 2 * np.exp(model.log_null_tail(least, 1)))
    return Solution(TwoPoints(-theta, theta), log_gamma, (-critical, critical))


@np.errstate(all="ignore")
def _search_mirrored(model: ModelContract, alpha: Float) -> Match:
    upper = Match(*_one_sided(model, _half(alpha), 1))
    prior = two_points(model, _own_log_gamma(model, upper, TwoPoints(-upper.theta, upper.theta)))
    # As computed, so that the critical value does not reject.
    return Match(prior.upper, prior.log_bf(model, upper.critical, "two-sided"), upper.critical)


def _own_log_gamma(model: ModelContract, upper: Match, halves: TwoPoints) -> Any:
    """The log γ whose two points give γ at that critical value. The one-sided tests' alternatives bracket it."""

    def excess(log_gamma: Float) -> Any:
        log_bf = two_points(model, log_gamma).log_bf(model, upper.critical, "two-sided")
        return (log_bf - log_gamma) / (1 + log_gamma + math.log(2))

    most = halves.log_bf(model, upper.critical, "two-sided")
    return np.fmin(solve(excess, upper.log_gamma - math.log(2), most, NOISE), most)


@np.errstate(all="ignore")
def _skewed(model: ModelContract, alpha: Float) -> Solution:
    edges = model.quantile(_half(alpha), -1), model.quantile(_half(alpha), 1)

    def balanced(log_gamma: Float) -> TwoPoints:
        points = two_points(model, log_gamma)
        lower, upper = ([model.log_g(edge, theta) for edge in edges] for theta in (points.lower, points.upper))
        return TwoPoints(points.lower, points.upper, _balance(lower, upper))

    prior = balanced(log_gamma := _z_log_gamma(alpha, 2))
    if holds_anywhere(even := np.abs(prior.log_odds) < NEARLY_EVEN):
        below, above = (Match(*model.match(_half(alpha), side)) for side in (-1, 1))
        prior = balanced(where(even, _own_log_gamma(model, above, TwoPoints(below.theta, above.theta)), log_gamma))
    log_gamma = maximum(prior.log_bf(model, edges[0], "two-sided"), prior.log_bf(model, edges[1], "two-sided"))
    refuse(log_gamma <= 0, "alpha", alpha, TOO_SKEWED, NoUMPBTError)
    return Solution(prior, log_gamma, edges)


def _balance(lower: Any, upper: Any) -> Any:
    """The log odds for the upper point at which the mixture is equal at two edges, from each point's log g there."""

    def log_change(first: Float, second: Float) -> Any:
        return maximum(first, second) + np.log(-np.expm1(-np.abs(first - second)))

    return log_change(*lower) - log_change(*upper)


@np.errstate(all="ignore")
def _one_sided_count(model: ModelContract, alpha: Float, alternative: Alternative) -> Solution:
    z_log_gamma, side = _z_log_gamma(alpha, 1), SIDES[alternative]
    tail = side * model.direction
    last = model.null_counts.last_accepted(lambda y: model.log_pvalue(y, alternative), alpha, tail, sides=1)
    theta, powerless = best_theta(model, z_log_gamma, side, held_back=True), last == model.extreme(tail)
    inside, outside = model.log_g(last, theta), model.log_g(where(powerless, last, last + tail), theta)
    if holds_anywhere(powerless):  # γ must be beyond every alternative's reach, for the design to be a UMPBT
        inside = where(powerless, maximum(inside, -model.log_null_tail(last - tail, tail)), inside)
    log_gamma = _separate(z_log_gamma, inside, where(powerless, np.inf, outside))
    if holds_anywhere(log_gamma <= 0):
        refuse_level(log_gamma <= 0, alpha, np.exp(model.log_null_tail(last, tail)))
    return Solution(OnePoint(theta), log_gamma, (last,))


@np.errstate(all="ignore")
def _two_sided_count(model: ModelContract, alpha: Float) -> Solution:
    z_log_gamma, shape = _z_log_gamma(alpha, 2), model.null_counts
    first, last = (shape.last_accepted(lambda y: model.log_pvalue(y, "two-sided"), alpha, tail, 2) for tail in (-1, 1))
    points = two_points(model, z_log_gamma, held_back=True)
    # The counts on either side of each edge. Where a tail is empty, both are the extreme count.
    counts = np.array([maximum(first - 1, shape.low), first, last, minimum(last + 1, shape.high)])
    lower, upper = (np.asarray(model.log_g(counts, theta)) for theta in (points.lower, points.upper))

    def inside_and_outside(log_odds: Float) -> tuple[Any, Any]:
        log_bf: Any = evaluate(_core.log_mixture, (lower, upper, log_odds))
        below, above = where(first == shape.low, np.inf, log_bf[0]), where(last == shape.high, np.inf, log_bf[3])
        return maximum(log_bf[1], log_bf[2]), minimum(below, above)

    inside, outside = inside_and_outside(points.log_odds)
    if holds_anywhere(uneven := inside >= outside - LEAST_GAP):
        log_odds = _balance(*((values[::2] + values[1::2]) / 2 for values in (lower, upper)))
        points = TwoPoints(points.lower, points.upper, where(uneven, log_odds, 0.0))
        inside, outside = inside_and_outside(points.log_odds)
    log_gamma = _separate(z_log_gamma, inside, outside)
    refuse(log_gamma <= 0, "alpha", alpha, TOO_SKEWED, NoUMPBTError)
    return Solution(points, log_gamma, (first, last))


def _separate(z_log_gamma: Float, inside: Any, outside: Any) -> Any:
    """A log γ from the largest log BF that accepts to below the least that rejects, and above 0 if any is."""
    middle = (inside + outside) / 2
    other = where(outside == np.inf, inside, where(middle > 0, middle, outside / 2))
    return where((inside <= z_log_gamma) & (z_log_gamma < outside), z_log_gamma, other)
