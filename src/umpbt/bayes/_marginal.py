"""The log of a likelihood's integral or sum over part of a prior, and the log of its error.

The range is widened until the prior's tails cannot matter, and then covered by the panels of `_quadrature`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import scipy

from umpbt._interop.distributions import Distribution
from umpbt._support.quadrature import log_total
from umpbt._support.typing import FloatArray
from umpbt._support.user_functions import filled
from umpbt.bayes._quadrature import NODES, ORDER, Panels, adapt, clenshaw_curtis, survey

LogLikelihood: TypeAlias = Callable[[FloatArray], FloatArray]

SCORES = np.array([0.3, 0.9, 1.5, 2.2, 3, 4, 7])  # normal scores of the prior's quantiles, where the first panels meet
FINE_SCORES = np.arange(0, 5, 1 / 32)  # the same, for a likelihood with several modes
LARGEST = 1e150  # of θ and of 1 / θ, since a likelihood may square them
STRIDES = 2.0 ** np.arange(3, 62, 2).cumsum()  # 8, 8 × 32, 8 × 32 × 128, ...
NEGLIGIBLE = 60  # a drop in the logarithm
MOST_PANELS = 2**13
MOST_TERMS = 2**20  # of a discrete prior, on each side of its median
DISTANCES = np.append(0, np.geomspace(64, MOST_TERMS, 8).round())  # the ladder of a discrete prior
UNDERFLOW = -700  # a log density


def refuse_undefined(theta: FloatArray, log_lik: FloatArray) -> FloatArray:
    """The log-likelihoods, if all are numbers or −∞."""
    if (faulty := ~(log_lik < np.inf)).any():
        raise ValueError(f"log_lik must be a number or -inf, but log_lik({theta[faulty][0]:g}) is {log_lik[faulty][0]}")
    return log_lik


def _reach(log_lik: LogLikelihood, log_tail: Callable[[Any], Any], ladder: FloatArray, best: Any) -> tuple[Any, ...]:
    """Go out along `ladder` until the rest is slight beside `best`, a log-likelihood plus a log tail probability.

    Gives the rung reached, its log-likelihood, and the relative error of taking that for constant from there on.
    """
    edge, lik, tail, error = ladder[0], log_lik(ladder[:1])[0], log_tail(ladder[0]), 1.0
    # Another mode may lie wherever the prior has mass, and far beyond if the likelihood is still rising.
    remote = tail - NEGLIGIBLE / 2
    for rung in ladder[1:]:
        if not (further := log_lik(np.array([rung]))[0]) < np.inf:  # far out, the user's arithmetic may overflow
            for _ in range(30 if tail > -NEGLIGIBLE / 3 else 0):  # but in the prior's bulk, find where it ends
                middle = (edge + rung) / 2
                edge, rung = (middle, rung) if log_lik(np.array([middle]))[0] < np.inf else (edge, middle)
            return edge, log_lik(np.array([edge]))[0], error
        rise, fall = np.nan_to_num(further - lik), tail - (tail := log_tail(rung))
        edge, lik, best = rung, further, np.fmax(best, further + tail)
        error = np.inf if rise > max(fall, 1e-3) else 1.0  # the integral may diverge, unless the rise is rounding
        if tail == -np.inf or (tail < remote and lik + tail + NEGLIGIBLE * max(rise, 0) <= best - NEGLIGIBLE):
            break
        if rung == ladder[-1]:  # that step was a factor of 2, and the tail of gamma(0.001) spans a thousand such
            error *= min(1e3 * abs(rise), 1)
    return edge, lik, error


def _ladder(start: float, centre: float, end: float) -> FloatArray:
    """Ever longer strides from `start`, away from `centre` and as close to `end` as arithmetic allows."""
    if np.isinf(end):
        rungs = centre + (start - centre) * STRIDES
        last = np.copysign([LARGEST / 2, LARGEST], end)
    else:
        rungs = end + (start - end) / STRIDES
        last = end + np.copysign(max(np.spacing(abs(end)), 1 / LARGEST), start - end) * np.array([2, 1])
    rungs = rungs[(rungs - start) * np.sign(last[0] - rungs) > 0]
    return np.concatenate([[start], rungs, last[(last - start) * np.sign(end - start) > 0]])


def _integral_rule(log_lik: LogLikelihood, prior: Distribution, low: FloatArray, high: FloatArray) -> Panels:
    # The nodes are spread in the log of the distance to 0 or to an end of the support, whichever is nearest.
    # That smooths powers of the distance. A panel with none of those nearby is all but linear.
    origins, width = np.array([0, *prior.support()]), (high - low)[:, None]
    gaps = np.stack([low[:, None] - origins, origins - high[:, None]])
    below, above = np.where(gaps > 0, gaps, np.inf).min(axis=2, keepdims=True).clip(1e-300 * width, 1e3 * width)
    gap, near = np.minimum(below, above), np.where(below <= above, low[:, None], high[:, None])
    span = np.log1p(width / gap)
    theta = near + np.where(below <= above, gap, -gap) * np.expm1(span * NODES)
    theta[:, -1] = np.where(near[:, 0] == low, high, low)
    lik, density = refuse_undefined(theta, log_lik(theta)), prior.logpdf(theta)
    density = np.where(density < np.inf, density, -np.inf)  # a pole is left to its neighbours
    weights = density + np.log(span * (gap + np.abs(theta - near)))
    value, error = clenshaw_curtis(lik + weights)
    rise, cuts = survey(theta, lik, lik + weights)

    # The distribution function exposes a spike of the prior that the nodes missed. It is trusted to 1e-7.
    mass, highest = np.diff(prior.cdf(np.array([low, high])), axis=0)[0], lik.max(axis=1)
    unseen = mass - np.exp(clenshaw_curtis(weights)[0])
    error = np.where(unseen > 1e-7 * mass + 1e-12, np.fmax(error, np.log(unseen) + highest), error)
    # Across spikes and poles it also integrates a nearly flat likelihood's least value, leaving the rule the excess.
    lowest = lik.min(axis=1)
    excess, flat_error = clenshaw_curtis(np.log(np.expm1(lik - lowest[:, None])) + weights)
    flat_error = lowest + np.log(np.exp(flat_error) + np.abs(unseen) * (highest - lowest) + 1e-15)
    flat = (highest - lowest < 0.1) & (mass > 1e-12) & (flat_error < error + rise)
    value, error = np.where(flat, [lowest + np.log(mass + np.exp(excess)), flat_error], [value, error])
    rise[flat] = 0
    # Where a density underflows, the rest of the integrand is lost.
    lost = np.isinf(density).any(axis=1) & (density.max(axis=1) < UNDERFLOW)
    error = np.where(lost, np.fmax(error, (lik + density).max(axis=1) + np.log(np.abs(low))), error)

    rounding = 16 * np.spacing(np.maximum(-low, high)) / (high - low)  # of the nodes, as a share of the panel
    return Panels(value, error, rise, (rounding > 1) | (error + rise < value + np.log(rounding)), cuts)


def _quantiles(prior: Distribution, scores: FloatArray) -> FloatArray:
    """The prior's quantiles at normal scores of −`scores` and of `scores`, in order."""
    tails = scipy.special.ndtr(-scores)
    return np.sort(np.append(prior.ppf(tails), prior.isf(tails)))


def log_integral(
    log_lik: LogLikelihood, prior: Distribution, low: float, high: float, hints: FloatArray
) -> tuple[Any, Any]:
    """For a continuous prior, from `low` to `high` within its support."""
    quantiles, ends = _quantiles(prior, SCORES), np.array([low, high])
    is_open = ends == prior.support()  # an end of the support is approached, but never evaluated
    middle = quantiles[len(SCORES) - 1 : len(SCORES) + 1]
    # These keep a few edges in a range that holds no quantile.
    steps = np.array([middle[1] - middle[0], (high - low) / 3, *(1e-3 * np.abs(ends))])
    inner = np.concatenate([quantiles, hints, low + steps, high - steps, [-1, 1]])
    moderate = (np.abs(np.log(np.abs(inner))) < np.log(LARGEST)) | (inner == 0)
    room = 4 * np.spacing(np.abs(inner))  # for a last step towards an open end
    edges = np.union1d(inner[moderate & (low < inner - room) & (inner + room < high)], ends[~is_open])
    lik = log_lik(edges)
    if len(edges) and np.isnan(lik).all():
        return np.nan, np.nan
    if len(defined := np.flatnonzero(lik < np.inf)):
        kept = slice(defined[0] if is_open[0] else 0, defined[-1] + 1 if is_open[1] else None)
        edges, lik = edges[kept], lik[kept]
    if len(edges) < 2:
        raise ValueError("the prior must have its mass at magnitudes from 1e-150 to 1e150, where log_lik is defined")
    best = np.fmax.reduce(refuse_undefined(edges, lik) + np.log(np.minimum(prior.cdf(edges), prior.sf(edges))))
    parts, centre = [], np.clip(middle.mean(), edges[1], edges[-2])
    for side in np.flatnonzero(is_open):
        # Far out, SciPy's tail probabilities underflow or are noise, so the density stands in for them.
        def rough_tail(theta: Any, origin: float = ends[side] if np.isfinite(ends[side]) else centre) -> Any:
            return prior.logpdf(theta) + np.log(abs(theta - origin))

        edge, last, error = _reach(log_lik, rough_tail, _ladder(edges[-side], centre, ends[side]), best)
        tail = last + np.fmin(np.log((prior.sf if side else prior.cdf)(edge)), rough_tail(edge) + NEGLIGIBLE / 2)
        edges = np.union1d(edges, edge)
        parts.append((tail, tail + np.log(error) if error < np.inf else error))
    if (filled(lik) > lik + 1e-6).any():
        # The likelihood dips between two modes, and a third may be a spike on the flank of one.
        edges = np.union1d(edges, _quantiles(prior, FINE_SCORES).clip(edges[0], edges[-1]))
    parts.append(adapt(partial(_integral_rule, log_lik, prior), edges, MOST_PANELS))
    return tuple(log_total(np.transpose(parts)))


def _sum_rule(log_lik: LogLikelihood, atoms: FloatArray, mass: FloatArray, low: FloatArray, high: FloatArray) -> Panels:
    """For the atoms numbered from `low` up to `high`: their sum if they are few, and else a bound from a sample."""
    size, steps = (high - low)[:, None], np.arange(ORDER + 1)
    few = size <= len(steps)
    places = (low[:, None] + np.where(few, np.minimum(steps, size - 1), np.rint((size - 1) * NODES))).astype(int)
    lik = refuse_undefined(atoms[places], log_lik(atoms[places]))
    logs = np.where(steps < size, lik + mass[places], -np.inf)
    bound = lik.max(axis=1) + np.logaddexp.reduceat(np.append(mass, 0), np.c_[low, high].astype(int).ravel())[::2]
    rise, cuts = survey(places, lik, logs)
    cuts[:, -1], few = high, few[:, 0]
    return Panels(np.where(few, log_total(logs), -np.inf), np.where(few, -np.inf, bound), rise, few, cuts)


def log_sum(log_lik: LogLikelihood, prior: Distribution, low: float, high: float, hints: FloatArray) -> tuple[Any, Any]:
    """The same for a discrete prior."""
    law, shift = prior.unshifted()  # SciPy loses the atoms of a shifted law to rounding
    ends = np.clip(np.array([np.floor(low - shift), np.ceil(high - shift)], float), *law.support())
    values, start, errors = law.listed_values(), np.clip(law.median(), *ends), []
    if np.isnan(log_lik(shift + (np.clip(start + np.arange(-1, 2), *ends) if values is None else values))).all():
        return np.nan, np.nan

    def lik_at(k: FloatArray) -> FloatArray:
        return refuse_undefined(k + shift, log_lik(k + shift))

    if values is None:
        best = lik_at(np.array([start]))[0] + law.logpmf(start)
        for side, sign in enumerate((-1, 1)):

            def log_tail(k: Any, side: int = side) -> Any:
                beyond = law.sf(k) if side else law.cdf(k - 1)
                return -np.inf if k == ends[side] else np.fmax(np.log(beyond), law.logpmf(k))

            furthest_hint = np.ceil((sign * (hints - shift - start)).max(initial=0))
            ladder = np.clip(start + sign * DISTANCES.clip(furthest_hint, MOST_TERMS), *ends)
            edge, last, error = _reach(lik_at, log_tail, ladder, best)
            errors.append(last + log_tail(edge) if error < np.inf else error)
            ends[side] = edge
        values = np.arange(ends[0], ends[1] + 1)
    atoms, mass = values + shift, law.logpmf(values)
    kept = (low <= atoms) & (atoms <= high) & (mass > -np.inf)
    edges = np.union1d(np.linspace(0, kept.sum(), 5).round(), np.searchsorted(atoms[kept], hints)).astype(float)
    value, error = adapt(partial(_sum_rule, log_lik, atoms[kept], mass[kept]), edges, MOST_TERMS // 4)
    return value, log_total([error, *errors])
