"""The log of a likelihood's integral over part of a prior, and the error of that logarithm.

A narrow likelihood underflows almost everywhere, but its logarithm still slopes towards the peak. So a scan
of the prior's quantiles is refined around each local maximum of the logarithm, and extended while a tail can
matter. Adaptive Clenshaw-Curtis quadrature then runs between the scan's nodes.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from umpbt._interop.distributions import Distribution
from umpbt._support.typing import FloatArray

LogLikelihood: TypeAlias = Callable[[FloatArray], FloatArray]

NEGLIGIBLE = 25  # a drop in the logarithm
TOLERANCE = 1e-10
MOST_PANELS = 2000
MOST_TERMS = 2**20  # of a discrete prior, on each side of its median
TAIL_PROBABILITIES = np.concatenate([np.logspace(-14, -2, 5), np.linspace(0.05, 0.45, 5)])


def _clenshaw_curtis(panels: int) -> tuple[FloatArray, FloatArray]:
    """Nodes and weights on [0, 1]. The ends are among the nodes, so no jump can hide beside one."""
    angles, orders = np.linspace(0, np.pi, panels + 1), np.arange(0, panels + 1, 2)
    terms = np.cos(np.outer(angles, orders)) / (1 - orders**2) * np.where(orders % panels, 2, 1)
    weights = terms.sum(axis=1) * np.where(np.arange(panels + 1) % panels, 2, 1)
    return np.sin(angles / 2) ** 2, weights / weights.sum()


(SHARES, FINE), (_, COARSE) = _clenshaw_curtis(16), _clenshaw_curtis(8)


def _split(low: FloatArray, high: FloatArray, pieces: int) -> FloatArray:
    """Rows of points from `low` to `high`, evenly spaced in the logarithm if those differ in magnitude."""
    share, low, high = np.linspace(0, 1, pieces + 1), low[:, None], high[:, None]
    ratio = high / low
    vast = np.isfinite(ratio) & (ratio > 0) & ((ratio > 8) | (ratio < 1 / 8))
    points = np.where(vast, low * ratio**share, low + (high - low) * share)
    points[:, -1:] = high
    return points


def _log_sum(logs: FloatArray) -> Any:
    return np.logaddexp.reduce(logs, initial=-np.inf)


def _unreached(log_tail: Any, log_total: Any) -> Any:
    """The log error from a tail that cannot be explored, which is unbounded unless the tail is slight."""
    return np.inf if log_tail > log_total - NEGLIGIBLE / 2 else log_tail


def refuse_undefined(theta: FloatArray, log_lik: FloatArray) -> FloatArray:
    """The log-likelihoods, if all are numbers or −∞."""
    if (faulty := ~(log_lik < np.inf)).any():
        raise ValueError(f"log_lik must be a number or -inf, but log_lik({theta[faulty][0]:g}) is {log_lik[faulty][0]}")
    return log_lik


class Scan:
    """Sorted nodes between `low` and `high`, with the log-likelihood and the log prior density at each."""

    def __init__(self, log_lik: LogLikelihood, prior: Distribution, low: float, high: float, hints: FloatArray) -> None:
        self.log_lik, self.prior, self.ends = log_lik, prior, (low, high)
        self.open = [end == limit for end, limit in zip(self.ends, prior.support(), strict=True)]
        nodes = self._first_nodes(hints)
        values = log_lik(nodes)
        defined = np.flatnonzero(values < np.inf)  # far out, the user's arithmetic may overflow
        self.missing = len(nodes) > 0 and bool(np.isnan(values).all())
        if len(defined):
            kept = slice(defined[0] if self.open[0] else 0, defined[-1] + 1 if self.open[1] else None)
            nodes, values = nodes[kept], values[kept]
        if not self.missing:
            self.nodes, self.lik, self.density = nodes, refuse_undefined(nodes, values), self.log_density(nodes)

    def _first_nodes(self, hints: FloatArray) -> FloatArray:
        (low, high), ends = self.ends, np.array(self.ends)
        below, above = self.prior.ppf(TAIL_PROBABILITIES), self.prior.isf(TAIL_PROBABILITIES)
        steps = np.array([above[-3] - below[-3], (high - low) / 3, *(1e-3 * np.abs(ends))])
        nodes = np.concatenate([below, above, low + steps, high - steps, [-1, 1], hints])
        # A density may be infinite at the end of its support, and a likelihood may square its argument.
        margins = np.where(self.open, 1e-8 * np.minimum(np.abs(ends), high - low), 0)
        clear = (nodes - low >= margins[0]) & (high - nodes >= margins[1]) & (low < nodes) & (nodes < high)
        moderate = (np.abs(np.log10(np.abs(nodes))) < 100) | (nodes == 0)
        return np.union1d(nodes[clear & moderate], ends[np.logical_not(self.open)])

    def log_density(self, theta: FloatArray) -> FloatArray:
        """The log prior density, with a pole left to its neighbours."""
        density = self.prior.logpdf(theta)
        return np.where(density < np.inf, density, -np.inf)

    def add(self, nodes: FloatArray, lik: FloatArray) -> None:
        """Take in more nodes."""
        self.nodes, order = np.unique(np.append(self.nodes, nodes), return_index=True)
        self.lik = np.append(self.lik, refuse_undefined(nodes, lik))[order]
        self.density = np.append(self.density, self.log_density(nodes))[order]

    def floor(self) -> Any:
        """Roughly a lower bound on the log integral."""
        values = self.lik + self.density
        return _log_sum(np.minimum(values[:-1], values[1:]) + np.log(np.diff(self.nodes)))

    def resolve_peaks(self) -> None:
        """Subdivide beside the highest local maxima, of the likelihood and of the integrand, until they are flat."""
        for _ in range(60):
            steep = np.zeros(len(self.nodes) - 1, bool)
            for values in (self.lik, self.lik + self.density):
                padded = np.concatenate([[-np.inf], values, [-np.inf]])
                peaks = np.flatnonzero((values >= padded[:-2]) & (values >= padded[2:]) & (values > -np.inf))
                for peak in peaks[np.argsort(-values[peaks], kind="stable")[:16]]:
                    if values[peak] - values[max(peak - 1, 0) : peak + 2].min() > 2 + 1e-14 * abs(values[peak]):
                        steep[max(peak - 1, 0) : peak + 1] = True
            nodes = np.setdiff1d(_split(self.nodes[:-1][steep], self.nodes[1:][steep], 8), self.nodes)
            if not len(nodes):
                return
            self.add(nodes, self.log_lik(nodes))

    def log_tail(self, side: int) -> Any:
        """The log prior probability beyond the outermost node; `side` is 0 for the lowest, −1 for the highest."""
        return (self.prior.logsf if side else self.prior.logcdf)(self.nodes[side]) if self.open[side] else -np.inf

    def extend(self, side: int) -> Any:
        """Add nodes until the likelihood is as good as constant beyond them; give the log of what is in doubt."""
        end, enough = self.ends[side], self.floor() - NEGLIGIBLE
        while self.open[side]:
            last, lik, tail = self.nodes[side], self.lik[side], self.log_tail(side)
            node = np.array([end + (last - end) / 16 if np.isfinite(end) else last + 3 * (last - self.nodes[~side])])
            usable = np.isfinite(node[0]) and node[0] not in (end, last)
            if not (usable and (further := self.log_lik(node))[0] < np.inf):
                return _unreached(tail + lik, self.floor())
            self.add(node, further)
            higher = max(lik, further[0])
            doubt = tail + higher + np.log(-np.expm1(-abs(lik - further[0]))) if higher > -np.inf else higher
            if doubt <= enough and not (further[0] > lik + 1 and self.density[side] > -np.inf):
                return doubt
        return -np.inf

    def _rule(self, low: FloatArray, high: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The log integral over each panel, and the log of its error."""
        points = low[:, None] + (high - low)[:, None] * SHARES
        lik = refuse_undefined(points.ravel(), self.log_lik(points.ravel())).reshape(points.shape)
        density, highest = self.log_density(points), lik.max(axis=1)
        top = np.nan_to_num((lik + density).max(axis=1))
        values, scale = np.exp(lik + density - top[:, None]), top + np.log(high - low)
        value, error = scale + np.log(values @ FINE), scale + np.log(np.abs(values @ FINE - values[:, ::2] @ COARSE))
        # The prior's distribution function exposes a spike that the rule stepped over, and it
        # integrates across spikes and poles once the likelihood is flat.
        mass = np.diff(self.prior.cdf([low, high]), axis=0)[0]
        unseen = mass - np.exp(density) @ FINE * (high - low)
        error = np.where(unseen > 1e-5 * mass + 1e-12, np.fmax(error, np.log(unseen) + highest), error)
        flat_error = highest + np.log(1e-15 - mass * np.expm1(lik.min(axis=1) - highest))
        flat = (flat_error < error) & (mass > 1e-12)
        return np.where(flat, np.log(mass) + lik[:, len(SHARES) // 2], value), np.where(flat, flat_error, error)

    def integrate(self) -> tuple[Any, Any]:
        """The log integral between the outermost nodes, and the log of its error."""
        low, high = self.nodes[:-1], self.nodes[1:]
        mass = np.maximum(self.density[:-1], self.density[1:]) + np.log(high - low)
        mass = np.fmax(mass, np.log(np.diff(self.prior.cdf(self.nodes))))
        matters = mass + np.maximum(self.lik[:-1], self.lik[1:]) > self.floor() - 2 * NEGLIGIBLE
        low, high = low[matters], high[matters]
        panels, spent = np.empty((4, 0)), 0  # rows: the two ends, the log integral and the log error
        while len(low):
            panels, spent = np.hstack([panels, [low, high, *self._rule(low, high)]]), spent + len(low)
            total = _log_sum(panels[2])
            allowed = total + np.log(TOLERANCE + 1e-15 * abs(total))
            divisible = panels[1] - panels[0] > 4 * np.spacing(np.abs(panels[0]))
            if _log_sum(panels[3, divisible]) <= allowed or spent > MOST_PANELS:
                break
            worst = divisible & (panels[3] >= max(allowed - np.log(panels.shape[1]), panels[3, divisible].max() - 7))
            edges, panels = _split(panels[0, worst], panels[1, worst], 2), panels[:, ~worst]
            low, high = edges[:, :-1].ravel(), edges[:, 1:].ravel()
        return _log_sum(panels[2]), _log_sum(panels[3])


def log_integral(
    log_lik: LogLikelihood, prior: Distribution, low: float, high: float, hints: FloatArray
) -> tuple[Any, Any]:
    """For a continuous prior, from `low` to `high` within its support: the log integral and its log error."""
    scan = Scan(log_lik, prior, low, high, hints)
    if scan.missing:
        return np.nan, np.nan
    if len(scan.nodes) < 2:
        raise ValueError("the prior must have its mass at magnitudes from 1e-100 to 1e100, where log_lik is defined")
    scan.resolve_peaks()
    doubts = [scan.extend(side) for side in (0, -1)]
    tails = [scan.log_tail(side) + scan.lik[side] for side in (0, -1)]
    scan.resolve_peaks()
    value, error = scan.integrate()
    return _log_sum(np.array([value, *tails])), _log_sum(np.array([error, *doubts]))


def log_sum(log_lik: LogLikelihood, prior: Distribution, low: float, high: float, hints: FloatArray) -> tuple[Any, Any]:
    """The same for a discrete prior, by blocks of terms that double outwards until the rest cannot matter."""
    listed = getattr(getattr(prior, "dist", prior), "xk", None)  # the values of rv_discrete(values=...)
    median = prior.median()
    if listed is None:
        low, high = median + np.ceil(low - median), median + np.floor(high - median)
        start = np.clip([median], low, high)
    else:
        start = listed + (prior.support()[0] - listed[0])
    start = start[(low <= start) & (start <= high)].astype(float)
    first = log_lik(start)
    if len(start) and np.isnan(first).all():
        return np.nan, np.nan
    total, error = _log_sum(refuse_undefined(start, first) + prior.logpmf(start)), -np.inf
    for sign, end in ((-1, low), (1, high)) if listed is None and len(start) else ():
        room, lik, done = sign * (end - start[0]), first[0], 0
        reach = (sign * (hints - start[0])).max(initial=0)
        while done < room:
            theta = start[0] + sign * np.arange(done + 1, min(2 * done + 256, room) + 1)
            values, mass = refuse_undefined(theta, log_lik(theta)), prior.logpmf(theta)
            total = np.logaddexp(total, _log_sum(values + mass))
            rising, lik, done = values[-1] > lik + 1, values[-1], done + len(theta)
            doubt = lik + max(mass[-1], (prior.logsf if sign > 0 else prior.logcdf)(theta[-1]))
            if done < room and (done >= MOST_TERMS or (doubt < total - NEGLIGIBLE and not rising and done >= reach)):
                error = np.logaddexp(error, _unreached(doubt, total))
                break
    return total, error
