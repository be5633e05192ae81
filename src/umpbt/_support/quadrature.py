"""Many integrals at once, in logarithms, by adaptive Clenshaw–Curtis rules.

The panels of all the integrals are the rows of one table, and `owner` says whose each is. A panel's nodes are at
origin + gap (eᵘ − 1), for u from start to start + span: evenly spread within a gap of the origin, and further out
evenly in the log of the distance, which makes poles and heavy tails smooth. The ends are among the nodes, so a peak
or a jump at an origin cannot be missed.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from umpbt._support.typing import FloatArray

TOLERANCE = 5e-10  # of a panel's last Chebyshev coefficients; the error is a tenth of that at a cusp, else far less
NOISE = 1e-14  # of a logarithm, relative to its size
MOST_ROUNDS = 60
LADDER = np.array([0, 1.7, 4.5, 14, 50, 1e4])  # the u at which the first panels meet: 1.7 spans a normal peak


def clenshaw_curtis_rule(order: int) -> tuple[FloatArray, FloatArray]:
    """Nodes and weights on [0, 1]. The ends are among the nodes, so no jump can hide beside one."""
    angles, even = np.linspace(0, np.pi, order + 1), np.arange(0, order + 1, 2)
    terms = np.cos(np.outer(angles, even)) / (1 - even**2) * np.where(even % order, 2, 1)
    weights = terms.sum(axis=1) * np.where(np.arange(order + 1) % order, 2, 1)
    return np.sin(angles / 2) ** 2, weights / weights.sum()


ORDER = 31  # so that the nodes fill whole vectors
NODES, WEIGHTS = clenshaw_curtis_rule(ORDER)
# The weights, and then those that give the last two Chebyshev coefficients.
FUNCTIONALS = np.vstack([WEIGHTS, np.cos(np.outer([ORDER - 1, ORDER], np.linspace(0, np.pi, ORDER + 1))) / ORDER * 2])
FUNCTIONALS[1:, [0, -1]] /= 2
BEFORE, AFTER = np.add.outer([-1, 1], np.arange(ORDER + 1)).clip(0, ORDER)  # each node's neighbours
# By the highest node, where a panel is cut: in half, and on both sides of that node.
CUTS = np.sort([[0, 0.5, 1, NODES[max(k - 2, 1)], NODES[min(k + 2, ORDER - 1)]] for k in range(ORDER + 1)])


class Nodes(NamedTuple):
    """Where a rule is to look, with a row for each panel. Origin and offset are apart so that no digits are lost."""

    owner: Any
    origin: FloatArray
    offset: FloatArray
    log_step: FloatArray  # the log of the derivative of the offset

    def evaluate(self, function: Callable[[FloatArray], Any]) -> Any:
        """A smooth function at the nodes. In a panel so narrow that their rounding shows, its slope corrects that."""
        rounded = self.origin + self.offset
        values = function(rounded)
        if len(narrow := np.flatnonzero(abs(self.offset[:, -1]) < 1e-3 * abs(self.origin[:, 0]))):
            x, y = rounded[narrow], values[narrow]
            slopes = (y[:, AFTER] - y[:, BEFORE]) / (x[:, AFTER] - x[:, BEFORE])
            changes = slopes * (self.origin[narrow] - x + self.offset[narrow])
            values[narrow] = np.where(np.isfinite(changes), y + changes, y)
        return values


class Estimate(NamedTuple):
    """The logs of each panel's integral and of its error, and the number of its highest node."""

    value: FloatArray
    error: FloatArray
    highest: Any
    doubt: FloatArray  # the part of the error that is to be reported, since the integrand's own noise is not its cause


def log_total(logs: Any) -> Any:
    """The log of the sum along the last axis."""
    return np.logaddexp.reduce(logs, axis=-1, initial=-np.inf)


def estimate(logs: FloatArray) -> Estimate:
    """The integral over [0, 1] from each row of logarithms at `NODES`."""
    top = np.maximum(logs.max(axis=1), -1e308)
    logs = logs - top[:, None]
    # Unlike BLAS, einsum sums a row in the same order whatever other rows there are.
    sums = np.einsum("ij,kj->ki", np.exp(np.maximum(logs, -700)), FUNCTIONALS)
    # A peak may underflow at every node. It rises above the nearest by an eighth of the second difference at most.
    slopes = logs[:, 1:] - logs[:, :-1]
    rows, before = crests = np.nonzero((slopes[:, :-1] > 0) & (slopes[:, 1:] < 0))
    ceilings, rise = logs[rows, before + 1] + (slopes[crests] - slopes[rows, before + 1]) / 4, np.zeros(len(logs))
    np.maximum.at(rise, rows, np.where(ceilings < np.inf, ceilings, 0))
    top[top == -1e308] = -np.inf
    error = top + np.log(abs(sums[1]) + abs(sums[2])) + rise
    return Estimate(top + np.log(sums[0]), error, logs.argmax(axis=1), np.full(len(logs), -np.inf))


def first_panels(anchors: FloatArray, gaps: FloatArray, singular: Any) -> tuple[Any, FloatArray]:
    """Panels that widen away from each of a row's sorted anchors, until they meet those of the next.

    The integrand changes over about `gaps` there. Beside a `singular` anchor it is a power of the distance, and the
    panels widen towards it in u.
    """
    ends = np.arange(1, 2 * anchors.shape[1] - 1) // 2  # both ends of each interval
    half, gaps = np.repeat(anchors[:, 1:] - anchors[:, :-1], 2, axis=1) / 2, gaps[:, ends]
    reach = np.log1p(half / gaps)[..., None]
    edges = np.minimum(LADDER, reach)
    edges = np.where(singular[:, ends, None], reach - edges[..., ::-1], edges)
    spans = edges[..., 1:] - edges[..., :-1]
    owner, end, _ = used = np.nonzero(spans > 0)
    gaps[:, 1::2] *= -1
    return owner, np.array([anchors[owner, ends[end]], gaps[owner, end], edges[used], spans[used]])


def log_integrals(
    rule: Callable[[Nodes], Estimate], owner: Any, panels: FloatArray, rest: FloatArray, floor: float, most: int
) -> tuple[FloatArray, FloatArray]:
    """The logs of the integrals, with `rest` added, and of their panels' greatest doubts.

    A panel is cut until its error is slight beside the total or is below `floor`, or its integral has `most` panels.
    """
    owners, table = owner[:0], np.empty((8, 0))
    for rounds_left in reversed(range(MOST_ROUNDS)):
        origin, gap, start, span = panels[..., None]
        u = start + span * NODES
        found = rule(Nodes(owner, origin, gap * np.expm1(u), u + np.log(abs(gap) * span)))
        owners, table = np.concatenate([owners, owner]), np.concatenate([table, [*panels, *found]], axis=1)
        total, kept = rest.copy(), Estimate(*table[4:])
        np.logaddexp.at(total, owners, kept.value)
        noise = NOISE * np.minimum(abs(total), 1e308)
        allowed = np.maximum(total + np.log(TOLERANCE + noise) + noise, floor)
        allowed[np.bincount(owners, minlength=len(rest)) > most] = np.inf
        if not (rough := kept.error > allowed[owners]).any() or not rounds_left:
            break
        cuts = CUTS[kept.highest[rough].astype(int)]
        owner, panels = owners[rough].repeat(4), table[:4, rough].repeat(4, axis=1)
        panels[2] += panels[3] * cuts[:, :-1].ravel()
        panels[3] *= (cuts[:, 1:] - cuts[:, :-1]).ravel()
        owners, table = owners[~rough], table[:, ~rough]
    doubt = np.full_like(rest, -np.inf)
    np.maximum.at(doubt, owners, kept.doubt)
    return total, doubt
