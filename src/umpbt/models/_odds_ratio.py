"""The odds ratio of a 2×2 table, given its margins."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._support.typing import Float
from umpbt._support.validation import NON_NEGATIVE, Domain, common_shape, refuse
from umpbt.models._family import BoundedCountFamily, Kernels

MAX_TOTAL = 1e12  # a sum over the table's distribution takes time in proportion to the total's square root
MARGIN = Domain(f"a whole number from 0 to {MAX_TOTAL:g}", 0, MAX_TOTAL, whole=True)


class OddsRatio(BoundedCountFamily):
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
    >>> model = umpbt.OddsRatio(n1=12, n2=15, successes=10)
    >>> print(f"{model.log_bf(8, theta=4):.4f}")
    3.3932
    """

    __module__ = "umpbt"

    n1: Float
    n2: Float
    successes: Float
    _theta_domain = NON_NEGATIVE
    _null = np.float64(1)
    _range = "from max(0, successes - n2) to min(n1, successes)"
    _kernels = Kernels.named("odds")
    _pvalue_kernel = _core.odds_pvalue

    def __init__(self, n1: ArrayLike, n2: ArrayLike, successes: ArrayLike) -> None:
        first, second, both = MARGIN.copy(n1, "n1"), MARGIN.copy(n2, "n2"), MARGIN.copy(successes, "successes")
        common_shape(n1=first, n2=second, successes=both)
        refuse(both > first + second, "successes", both, "at most n1 + n2")
        self._define(first, second, both, "n1 + n2")

    def _define(self, n1: Float, n2: Float, successes: Float, total_name: str) -> Self:
        total = n1 + n2
        refuse(total > MAX_TOTAL, total_name, total, f"at most {MAX_TOTAL:g}")
        low, high = np.maximum(successes - n2, 0 * n1), np.minimum(n1 + 0 * n2, successes)
        mean = np.minimum(np.maximum(n1 * successes / np.maximum(total, 1), low), high)
        self._set(n1=n1, n2=n2, successes=successes, _fixed=(n1, n2, successes), _low=low, _high=high, _null_mean=mean)
        return self

    def _estimate(self, y: Float) -> Any:
        return self._call(_core.odds_estimate, y)

    def _draw_work(self, points: int) -> int:
        """A draw walks over y's spread, and on a grid sums it too. Blocks then last at most about half a second."""
        spread = np.sqrt(np.max(self._high - self._low, initial=0))
        return super()._draw_work(points) + points * int(spread / (5000 if points == 1 else 250))

    def _sample(self, theta: Float, size: tuple[int, ...], rng: np.random.Generator) -> Any:
        return self._call(_core.odds_draw, rng.random(size), theta)
