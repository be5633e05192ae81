"""Two-sided tests (section 2.2): half of the prior on each one-sided UMPBT(2γ) alternative.

Everything here is written on a model's one-sided hooks, so that any model has two-sided designs.
"""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from umpbt import _core
from umpbt._base.discrete import TIE, align, z_threshold
from umpbt._support.evaluate import evaluate
from umpbt._support.typing import Float
from umpbt._support.validation import holds_anywhere, refuse_level

if TYPE_CHECKING:
    from umpbt._base.model import Model

Pair: TypeAlias = tuple[Float, Float]  # the lower, then the upper

LOG_2 = math.log(2)
NOISE = 4e-15  # in a log Bayes factor, relative to 1 + log γ
MARGIN = 1e-10  # by which a discrete test's log γ clears a step in its size, so that tied counts leave together
MAX_HALVINGS = 60

solve = _core.kernels("roots").solve


@dataclass(frozen=True, slots=True)
class TwoSided:
    """A model's two-sided tests, one for each `level`, which is log γ."""

    model: "Model"

    def alternatives(self, level: Float) -> Pair:
        """The lower and upper θ."""
        upper = self.model._optimum(level + LOG_2, 1)[0]
        return -upper if self.model._symmetric else self.model._optimum(level + LOG_2, -1)[0], upper

    def criticals(self, level: Float, thetas: Pair) -> Pair:
        """The lower and upper y at which the mixture equals γ."""
        upper = self._critical(level, thetas, 1)
        return -upper if self.model._symmetric else self._critical(level, thetas, -1), upper

    def match(self, alpha: Float) -> tuple[Float, Pair, Pair | None]:
        """Log γ and the alternatives of the test of level α, and its critical values if they are known."""
        with np.errstate(all="ignore"):
            if self.model._symmetric:
                return self._match_symmetric(alpha)
            level = self._match_discrete(alpha) if self.model._discrete else self._match_continuous(alpha)
        return level, self.alternatives(level), None

    def require_match(self, alpha: Float, unmatched: Any) -> None:
        """Refuse the levels that would need γ ≤ 1."""
        if holds_anywhere(unmatched):
            refuse_level(unmatched, alpha, self._size(np.float64(0)))

    def _log_bf(self, y: Float, thetas: Pair) -> Any:
        return self.model._log_bf_mixture(y, *thetas)

    def _critical(self, level: Float, thetas: Pair, tail: int) -> Any:
        """The nearer alternative's own Bayes factor is between γ and 2γ here, and 2γ if the other's is negligible."""
        theta = thetas[tail == self.model._direction]
        inner, outer = (self.model._boundary(theta, each) for each in (level, level + LOG_2))
        with np.errstate(all="ignore"):
            root = solve(lambda y: (self._log_bf(y, thetas) - level) / (1 + level), inner, outer, NOISE)
        critical = np.where(np.isfinite(root), root, np.where(np.isfinite(outer), outer, tail * abs(outer)))[()]
        if self.model._discrete:
            return align(critical, tail, lambda y: self._log_bf(y, thetas), level)
        return critical

    def _regions(self, level: Float) -> tuple[Float, Float, Float, Float]:
        """The lower and upper critical values, then the null probability beyond each."""
        lower, upper = self.criticals(level, self.alternatives(level))
        null_tail = self.model._null_tail
        return lower, upper, null_tail(lower, -1), null_tail(upper, 1)

    def _size(self, level: Float) -> Any:
        *_, below, above = self._regions(level)
        return below + above

    def _level_at(self, y: Float, low: Float, high: Float) -> Any:
        """The log γ between `low` and `high` for which y is a critical value, or NaN."""
        return solve(lambda level: (self._log_bf(y, self.alternatives(level)) - level) / (1 + level), low, high, NOISE)

    def _match_symmetric(self, alpha: Float) -> tuple[Float, Pair, Pair]:
        """The critical value is that of the one-sided test of α/2, whose alternative brackets log γ closely."""
        theta, one_sided, critical = self.model._match(np.maximum(alpha / 2, math.ulp(0)), 1)
        low, high = one_sided - LOG_2, self._log_bf(critical, (-theta, theta))
        thetas = self.alternatives(np.fmin(self._level_at(critical, low, high), high))
        level = self._log_bf(critical, thetas)  # as computed, so that a p-value of exactly α does not reject
        self.require_match(alpha, level <= 0)
        return level, thetas, (-critical, critical)

    def _match_continuous(self, alpha: Float) -> Any:
        """By Markov's inequality the size is below 1/γ, so γ is between 1 and 1/α."""
        log_alpha = evaluate(_core.log, (alpha,))

        def excess(level: Float) -> Any:
            return np.maximum(np.log(self._size(level)), log_alpha - 50) / log_alpha - 1

        level = solve(excess, np.float64(0), -log_alpha, 10 * NOISE)
        if holds_anywhere(~(level > 0)):
            self.require_match(alpha, self._size(np.float64(0)) <= alpha * (1 + TIE))
        return level

    def _match_discrete(self, alpha: Float) -> Any:
        """The least log γ, from the z test's upwards, whose size is at most α.

        The size falls in steps. Bisection leaves at most one step of each tail in the bracket, and each
        of those is then the root of a smooth equation.
        """
        least = z_threshold(alpha, "two-sided").value
        if holds_anywhere(least <= 0):
            critical = _core.normal_two_sided(0.0, 1.0, 0.0)[-1]
            refuse_level(least <= 0, alpha, np.exp(_core.normal_tail(critical, 0.0, 0.0, 1.0)))
        allowed = alpha * (1 + TIE)
        low = self._state(least)
        too_large = low[3] + low[4] > allowed
        if not holds_anywhere(too_large):
            return least
        high = np.where(too_large, self._state(-evaluate(_core.log, (alpha,))), low)
        for _ in range(MAX_HALVINGS):
            wide = ((high[1:3] - low[1:3] > 1) & (high[3:] != low[3:])).any(axis=0)
            if not holds_anywhere(wide):
                break
            middle = self._state((low[0] + high[0]) / 2)
            fits = middle[3] + middle[4] <= allowed
            low, high = np.where(wide & ~fits, middle, low), np.where(wide & fits, middle, high)
        level = high[0]
        for row, tail in ((1, -1), (2, 1)):
            steps = high[row + 2] != low[row + 2]
            if holds_anywhere(steps):
                count = np.where(steps, tail * (low[row] + 1), np.nan)[()]
                step = np.fmin(self._level_at(count, low[0], high[0]) * (1 + MARGIN), level)
                level = np.where(self._size(step) <= allowed, step, level)[()]
        return level

    def _state(self, level: Float) -> Any:
        """Rows: the level; the last count that does not reject, below (negated) and above; the two tails' sizes."""
        lower, upper, below, above = self._regions(level)
        return np.array(np.broadcast_arrays(level, np.floor(-lower), np.floor(upper), below, above))
