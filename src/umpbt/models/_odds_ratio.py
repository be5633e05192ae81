"""The odds ratio of a 2×2 table, given its margins."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._base.counts import CountShape
from umpbt._support.evaluate import evaluate
from umpbt._support.scalars import maximum, minimum
from umpbt._support.typing import Alternative, Float
from umpbt._support.validation import NON_NEGATIVE, Domain, refuse
from umpbt.models._family import CountFamily, Kernels

MAX_TOTAL = 1e12  # a sum over the table's distribution takes time in proportion to the total's square root
MARGIN = Domain(f"a whole number from 0 to {MAX_TOTAL:g}", 0, MAX_TOTAL, whole=True)
TOTAL = Domain(f"at most {MAX_TOTAL:g}", 0, MAX_TOTAL, missing=True)


class OddsRatio(CountFamily):
    """The number y of successes in the first of two groups, given the total. θ is the odds ratio, 1 under the null.

    y has Fisher's non-central hypergeometric distribution, so this is the counterpart of his exact test.

    Parameters
    ----------
    n1, n2 : array_like
        The sizes of the groups, at most 1e12 together.
    successes : array_like
        The successes in both groups.

    Examples
    --------
    Of 10 successes, 8 fell in the first group. That is 30 times as likely under an odds ratio of 4 as under the null:

    >>> model = umpbt.OddsRatio(n1=12, n2=15, successes=10)
    >>> print(f"{np.exp(model.log_bf(8, theta=4)):.1f}")
    29.8
    """

    n1: Float
    n2: Float
    successes: Float
    parameter_domains = dict.fromkeys(["n1", "n2", "successes"], MARGIN)
    theta_domain = NON_NEGATIVE
    null = np.float64(1)
    _kernels = Kernels.named("odds")
    _mass_kernel = _core.odds_mass

    def __init__(self, n1: ArrayLike, n2: ArrayLike, successes: ArrayLike) -> None:
        super().__init__(n1=n1, n2=n2, successes=successes)
        total, self._fixed = self.n1 + self.n2, (self.n1, self.n2, self.successes)
        TOTAL.view(total, "n1 + n2")
        refuse(self.successes > total, "successes", self.successes, "at most n1 + n2")
        low, high = maximum(self.successes - self.n2, 0), minimum(self.n1, self.successes)
        self.statistic_domain = Domain("from max(0, successes - n2) to min(n1, successes)", low, high, missing=True)
        self.neutral = minimum(maximum(self.n1 * self.successes / maximum(total, 1), low), high)

    def log_g(self, y: Float, theta: Float) -> Any:
        """Each table's line takes a sum, so several counts for each table share one."""
        if self.shape and np.ndim(y) > max(len(self.shape), np.ndim(theta)):
            return evaluate(_core.line_height, (y, *self._call(_core.odds_line, theta)))
        return super().log_g(y, theta)

    def log_pvalue(self, y: Float, alternative: Alternative) -> Any:
        return self._call(_core.odds_pvalue, y) if alternative == "two-sided" else super().log_pvalue(y, alternative)

    def estimate(self, y: Float, side: int) -> Any:
        return self._call(_core.odds_estimate, y)

    def count_shape(self) -> CountShape:
        total = maximum(self.n1 + self.n2, 1)
        variance = self.neutral * self.n2 * (total - self.successes) / (total * maximum(total - 1, 1))
        return self._shape(variance, (self.n2 - self.n1) * (total - 2 * self.successes) / (total * (total + 2)))

    def draw_cost(self, points: int) -> int:
        """A draw walks over y's spread, and on a grid sums it too. Blocks then last at most about half a second."""
        spread = np.sqrt(np.max(self.extreme(1) - self.extreme(-1), initial=0))
        return super().draw_cost(points) + points * int(spread / (5000 if points == 1 else 250))

    def draw(self, theta: Float, size: tuple[int, ...], rng: np.random.Generator) -> Any:
        return self._call(_core.odds_draw, rng.random(size), theta)
