"""The probabilities of stopping for z and t: integrals of `Survival` against the statistic's density at each look."""

from __future__ import annotations

import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import scipy

from umpbt import _core
from umpbt._base.curve import FARTHEST, solve
from umpbt._support.evaluate import evaluate
from umpbt._support.typing import FloatArray
from umpbt.models._effect_sizes import CohensD
from umpbt.models._normal_mean import NormalMean
from umpbt.sequential._boundaries import REJECT, Boundaries, Moves
from umpbt.sequential._survival import Survival, weighted_nodes

LOOKS_AT_ONCE = 256  # whose panels are held until the parts where trials stop are picked out
FAINTEST_KINK = 1e-6  # as a density of φ, relative to its peak


@functools.cache
def gauss_rule(order: int) -> tuple[Any, Any, Any]:
    """Gauss–Legendre nodes and weights, and the matrix from values at those nodes to Chebyshev coefficients."""
    nodes, weights = np.polynomial.legendre.leggauss(order)
    return nodes, weights, np.linalg.inv(np.polynomial.chebyshev.chebvander(nodes, order - 1))


class Pieces(NamedTuple):
    """Stretches of the standardised statistic on which trials stop, one to a row."""

    look: Any
    outcome: Any
    start: FloatArray
    end: FloatArray
    panel: FloatArray  # the ends of the panel that holds the stretch
    series: FloatArray  # on that panel, the probability of getting to this look and stopping so

    def only(self, rows: Any) -> Pieces:
        """Some of the rows."""
        return Pieces(*(column[rows] for column in self))


def joined(*parts: Pieces) -> Pieces:
    """The rows of each in turn."""
    return Pieces(*map(np.concatenate, zip(*parts, strict=True)))


class ContinuousRecursion(ABC):
    """What z and t share. The recursion runs once, on x = (y − centre) / unit, and then serves every θ.

    Null probabilities down to exp(−`rarity`) keep their relative accuracy.
    """

    order: int  # nodes to a panel
    finest: float  # the width of the panels at an earlier edge, in standard deviations of the step
    tolerances: tuple[float, float]  # of the series on any panel, and on a narrow one
    depth: float  # tails of the statistic below exp(−depth) are left out
    unit: FloatArray

    def __init__(self, model: Any, boundaries: Boundaries, rarity: float) -> None:
        self.model, self.rarity = model, rarity
        self.reach = math.sqrt(2 * (self.depth + rarity))  # of a normal tail
        moves = self._standard_moves(boundaries)
        survival = Survival(*gauss_rule(self.order), moves.to.shape[-1], *self.tolerances)
        panels: list[tuple[Any, Any]] = []
        parts = []
        for look in self._steps(survival, moves.cuts[:, 1:-1].copy()):
            if len(panels) == LOOKS_AT_ONCE:
                parts.append(self._stopping(panels, moves, look - LOOKS_AT_ONCE))
                panels = []
            panels.append(survival.panels())
            survival.look(moves.cuts[look], moves.to[look])
        self._last_panels = panels[-1]
        self._pieces = joined(*parts, self._stopping(panels, moves, len(self.unit) - len(panels)))

    def rates(self, theta: np.float64) -> FloatArray:
        """The probability of each outcome at each look."""
        pieces, looks = self._pieces, len(self.unit)
        found = np.bincount(pieces.outcome * looks + pieces.look, self._integrals(pieces, theta), 3 * looks)
        return np.maximum(found, 0.0).reshape(3, looks)

    def end_with_size(self, boundaries: Boundaries, alpha: float) -> FloatArray | None:
        """Move the last look's edges outwards from where they are until the size is α. None if no edges give that."""
        last, tail, sides = len(self.unit) - 1, boundaries.tails[-1], len(boundaries.tails)
        rejecting = self._pieces.only(self._pieces.outcome == REJECT)
        masses, final = self._integrals(rejecting, self.model.null), rejecting.look == last
        left = (alpha - masses[~final].sum()) / sides  # two sides mirror each other
        if not 0 < left < masses[final].sum() / sides:
            return None
        pieces = rejecting.only(final)

        def excess(x: Any) -> Any:
            moved = {"start": np.maximum(pieces.start, x)} if tail > 0 else {"end": np.minimum(pieces.end, x)}
            return np.log(self._integrals(pieces._replace(**moved), self.model.null).sum() / left + 1e-300)

        inner = (boundaries.reject[-1, -1] - self.model.null) / self.unit[-1]
        # The edge is no further out than that of a test with this one look, and with what is left of α.
        outer = (self.model.match(np.float64(0.999 * left), tail).critical[-1] - self.model.null) / self.unit[-1]
        x = solve(excess, inner, outer, 1e-13)
        edges: FloatArray = self.model.null + tail * x * self.unit[-1] * np.array(boundaries.tails)
        moves = self._standard_moves(boundaries.ending_at(edges))
        early = self._pieces.only(self._pieces.look < last)
        self._pieces = joined(early, self._stopping([self._last_panels], moves, last))
        return edges

    def _standard_moves(self, boundaries: Boundaries) -> Moves:
        cuts, to = boundaries.moves()
        return Moves((cuts - self.model.null) / self.unit[:, None], to)

    @staticmethod
    def _stopping(panels: list[tuple[Any, Any]], moves: Moves, first_look: int) -> Pieces:
        """The parts of each look's panels where some state stops."""
        ends, series = map(np.concatenate, zip(*panels, strict=True))
        look = first_look + np.repeat(np.arange(len(panels)), [len(each) for each, _ in panels])
        start, end = np.maximum(ends[:, :1], moves.cuts[look, :-1]), np.minimum(ends[:, 1:], moves.cuts[look, 1:])
        row, interval = np.nonzero(start < end)
        stops = ~moves.to[look[row], interval] == np.arange(3)[:, None, None]
        outcome, kept = np.nonzero(stops.any(axis=-1))
        row, interval = row[kept], interval[kept]
        summed = np.einsum("ks,ksn->kn", stops[outcome, kept], series[row])
        return Pieces(look[row], outcome, start[row, interval], end[row, interval], ends[row], summed)

    def _integrals(self, pieces: Pieces, theta: np.float64) -> Any:
        """The probability of each piece."""
        owner, masses = self._masses(pieces, theta)
        return np.bincount(owner, masses.sum(axis=1), len(pieces.look))

    def _nodes(self, pieces: Pieces, origin: Any, low: Any, high: Any, span: Any, *, bent: bool) -> tuple[Any, ...]:
        """Quadrature rules for the parts of the pieces from origin + low to origin + high."""
        start, end = np.maximum(pieces.start - origin, low), np.minimum(pieces.end - origin, high)
        return weighted_nodes(*gauss_rule(self.order)[:2], pieces.panel, pieces.series, origin, start, end, span, bent)

    @abstractmethod
    def _steps(self, survival: Survival, edges: FloatArray) -> Iterator[int]:
        """Bring `survival` to each look in turn, given each look's edges in rising order."""

    @abstractmethod
    def _masses(self, pieces: Pieces, theta: np.float64) -> tuple[Any, Any]:
        """Rows of the terms of the integrals, and the piece that each row belongs to."""


def shares(information: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The c and s of each step, as columns. The first look has no step before it, and any values do."""
    before = np.concatenate([information[:1] / 2, information[:-1]])
    return np.sqrt(before / information)[:, None], np.sqrt((information - before) / information)[:, None]


def earlier(edges: FloatArray) -> FloatArray:
    """For each look, the edges of the one before."""
    return np.concatenate([np.full_like(edges[:1], np.inf), edges[:-1]])


class NormalRecursion(ContinuousRecursion):
    """x is the z statistic."""

    order, finest, tolerances, depth = 16, 5.5, (1e-10, 1e-7), 34

    def __init__(self, model: NormalMean, boundaries: Boundaries, rarity: float) -> None:
        self.unit = np.asarray(model.standard_error)
        super().__init__(model, boundaries, rarity)

    def _steps(self, survival: Survival, edges: FloatArray) -> Iterator[int]:
        c, s = shares((self.unit[-1] / self.unit) ** 2)
        features = np.stack(np.broadcast_arrays(earlier(edges) / c, self.finest * s / c), axis=-1)
        for look in range(len(edges)):
            survival.add_normal(c[look, 0], s[look, 0], edges[look], features[look])
            yield look

    def _masses(self, pieces: Pieces, theta: np.float64) -> tuple[Any, Any]:
        mean = np.clip((theta - self.model.null) / self.unit, -1e300, 1e300)[pieces.look]
        span = np.full(len(mean), min(4.0, 20 / math.sqrt(2 * self.rarity)))  # a far tail falls quickly
        owner, w, masses = self._nodes(pieces, mean, -self.reach, self.reach, span, bent=False)
        return owner, masses * evaluate(_core.exp, (-0.5 * w * w - 0.5 * math.log(2 * math.pi),))


class StudentRecursion(ContinuousRecursion):
    """x is t / √df. A batch is two steps: one degree of freedom that brings all its information, and then the rest."""

    order, finest, tolerances, depth = 10, 3.2, (1e-6, 3e-6), 21

    def __init__(self, model: CohensD, boundaries: Boundaries, rarity: float) -> None:
        self.unit = np.sqrt(model.df)
        self._log_constant = -scipy.special.betaln(0.5, model.df / 2)  # of the density of x under the null
        super().__init__(model, boundaries, rarity)

    def _steps(self, survival: Survival, edges: FloatArray) -> Iterator[int]:
        (c, s), before = shares(self.model.effective_n), earlier(edges)
        df = np.concatenate([self.model.df[:1], self.model.df[:-1]])[:, None]  # at the look before
        rest = np.maximum(self.model.df[:, None] - df - 1, 0)
        width = (s + np.abs(before) / np.sqrt(df)) / (c * np.sqrt(df))
        features = np.stack([before / c, self.finest * width], axis=-1)
        # The earlier statistic has a turning point in φ, so an edge leaves a square-root kink.
        radius = np.copysign(np.hypot(before, s), before)
        kinks = np.where((before / radius) ** (df - 1) > FAINTEST_KINK, radius / c, np.inf)
        breaks = np.sort(np.concatenate([np.where(rest > 0, np.inf, edges), kinks], axis=1))
        # The rest multiply x by cos φ, which is near this.
        cosine = np.sqrt((df + 1) / (df + 1 + rest))
        blur = np.abs(before / c) * np.sqrt(rest / 2) / np.sqrt((df + 1) * (df + 1 + rest))
        later_features = np.stack([before / c, self.finest * np.hypot(width, blur)], axis=-1) * cosine[..., None]
        for look in range(len(edges)):
            survival.add_student(c[look, 0], s[look, 0], df[look, 0], 1, breaks[look], features[look])
            if rest[look, 0]:
                survival.add_student(1, 0, df[look, 0] + 1, rest[look, 0], edges[look], later_features[look])
            yield look

    def _masses(self, pieces: Pieces, theta: np.float64) -> tuple[Any, Any]:
        df, shift = self.model.df[pieces.look], self.model.noncentrality(theta)[pieces.look]
        # x is (shift + Z) / χ. These are Chernoff's bounds on χ, a little loosened.
        ratio = self.reach**2 / (2 * df)
        least, most = np.sqrt(df) * np.exp(-ratio - np.sqrt(ratio)), np.sqrt(df) + self.reach
        low, high = shift - self.reach, shift + self.reach
        low, high = (
            np.fmax(np.fmin(low / least, low / most), -FARTHEST),
            np.fmin(np.fmax(high / least, high / most), FARTHEST),
        )
        span = min(3, 10 / math.sqrt(2 * self.rarity)) / np.sqrt(2 * df + 4)  # asinh x varies by at least 1 / √(2 df)
        owner, x, masses = self._nodes(pieces, np.zeros(len(df)), low, high, span, bent=True)
        df = df[owner, None]
        log_density = self._log_constant[pieces.look[owner], None] - (df + 1) / 2 * np.log1p(x * x)
        if theta:
            log_density += evaluate(_core.t_log_bf, (x * np.sqrt(df), df, shift[owner, None]))
        return owner, masses * evaluate(_core.exp, (log_density,))
