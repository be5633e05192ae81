"""The probabilities of stopping for binomial and Poisson counts: those of the undecided counts, carried forward."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from umpbt._base.counts import TIE
from umpbt._base.levels import LEAST_GAP
from umpbt._support.typing import FloatArray
from umpbt.models._binomial import Binomial
from umpbt.models._poisson import Poisson
from umpbt.sequential._boundaries import REJECT, Boundaries
from umpbt.sequential._lattice import carry

DEPTH = 37  # tails below exp(−DEPTH) are left out
WIDEST = 500_000  # counts in one increment's distribution


class CountRecursion:
    """The recursion runs once for each θ. Null probabilities down to exp(−`rarity`) keep their relative accuracy."""

    def __init__(self, model: Binomial | Poisson, boundaries: Boundaries, rarity: float) -> None:
        self.binomial = isinstance(model, Binomial)
        self.amounts = np.asarray(model.n if isinstance(model, Binomial) else model.exposure)
        self.batches = self.amounts - np.concatenate([[0], self.amounts[:-1]])
        self.null, self.depth, self.moves = model.null, DEPTH + rarity, boundaries.moves()

    def rates(self, theta: np.float64) -> FloatArray:
        """The probability of each outcome at each look."""
        return self._carry(float(theta))[0]

    def log_gamma_for(self, alpha: float, log_ratios: Callable[[FloatArray], FloatArray]) -> float | None:
        """The last look's log γ, above 0, that gives the largest size up to α. None if the earlier looks exceed α.

        `log_ratios` gives that look's log likelihood ratios, by tail and count.
        """
        rates, arrivals = self._carry(float(self.null))
        if (left := alpha - rates[REJECT, :-1].sum()) < 0:
            return None
        if arrivals is None:  # any γ will do
            return -math.log(alpha)
        first, masses = arrivals
        ratios = log_ratios(first + np.arange(masses.shape[1], dtype=np.float64))
        by_state = np.ravel(ratios if len(ratios) == 1 else [*ratios, ratios.max(axis=0)])
        order = np.argsort(-by_state)
        falling, sizes = by_state[order], np.cumsum(masses.ravel()[order])
        inside = falling[sizes > left * (1 + TIE)].max(initial=0)  # the largest ratio that must not reject
        outside = falling[falling > inside + LEAST_GAP].min(initial=np.inf)
        return float((inside + outside) / 2 if outside < np.inf else inside + LEAST_GAP)

    def _carry(self, theta: float) -> tuple[FloatArray, tuple[float, FloatArray] | None]:
        """The rates, and the trials that come to the last look."""
        cuts, moves = self.moves
        farthest = float(np.max(cuts, where=np.isfinite(cuts), initial=0))
        increment = functools.lru_cache(16)(lambda amount: self._increment(amount, theta, farthest))
        rates = np.zeros((3, len(cuts)))
        return rates, carry(increment, self.batches, *self._range(self.amounts, theta), cuts, moves, farthest, rates)

    def _range(self, amount: Any, theta: float) -> tuple[Any, Any]:
        """The least and the greatest count that matter, by Bernstein's inequality."""
        mean = np.minimum(amount * theta, 1e300)
        variance = mean * (1 - theta) if self.binomial else mean
        reach = (self.depth / 3 + np.sqrt(self.depth**2 / 9 + 2 * self.depth * variance)) * (variance > 0)
        most = np.ceil(mean + reach)
        return np.maximum(np.floor(mean - reach), 0), np.minimum(most, amount) if self.binomial else most

    def _increment(self, amount: float, theta: float, farthest: float) -> tuple[float, FloatArray]:
        """The count in this many trials, or this much exposure: its first value, and the probabilities from there."""
        least, most = self._range(amount, theta)
        if least == most or least > farthest:
            return least, np.ones(1)
        if most - least > WIDEST:
            raise ValueError(f"theta must leave the count a variance of about 1e8 or less, but is {theta:g}")
        counts = np.arange(least + 1, most + 1)
        # Each probability over the one before. Products from the mode outwards cannot overflow.
        ratios = (amount - counts + 1) / counts * (theta / (1 - theta)) if self.binomial else amount * theta / counts
        mode = np.count_nonzero(ratios > 1)
        values = np.concatenate([np.cumprod(1 / ratios[:mode][::-1])[::-1], [1], np.cumprod(ratios[mode:])])
        return least, values / values.sum()
