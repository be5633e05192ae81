"""The regions Ω(θ) = {y : g(y, θ) > γ} of equation 4, found on a grid of y."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from umpbt._interop.distributions import Distribution
from umpbt._support.typing import Float, FloatArray
from umpbt._support.user_functions import Function, call, root_between
from umpbt._support.validation import FINITE, first_index

MOST_POINTS = 10**8  # in the product of the two grids


def read_grid(values: ArrayLike, name: str) -> FloatArray:
    """The distinct values in order."""
    grid = np.unique(FINITE.view(values, name))
    if len(grid) < 3:
        raise ValueError(f"{name} must be a grid of at least 3 different values, but has {len(grid)}")
    return grid


class Regions(NamedTuple):
    """Intervals from `low` to `high`, in order, and the index of the θ that owns each."""

    owners: int
    owner: NDArray[np.intp]
    low: FloatArray
    high: FloatArray

    def of(self, index: Any) -> FloatArray:
        """One θ's intervals, a row each."""
        own = slice(*np.searchsorted(self.owner, [index, index + 1]))
        return np.column_stack([self.low[own], self.high[own]])

    def total(self, values: FloatArray) -> FloatArray:
        """The sum over each θ's intervals."""
        return np.bincount(self.owner, values, self.owners).astype(float)


@dataclass(frozen=True)
class Problem:
    """A log Bayes factor, a threshold and a grid of y. A discrete grid lists the outcomes."""

    log_g: Function
    level: Float
    y: FloatArray
    discrete: bool

    def regions(self, theta: FloatArray) -> Regions:
        """A region that reaches an end of the grid is taken to go on for ever."""
        if theta.size * self.y.size > MOST_POINTS:
            raise ValueError(f"the grids of theta and y must make at most {MOST_POINTS:g} pairs")
        values = call(self.log_g, "log_g", self.y, theta[:, None])
        if (undefined := np.isnan(values)).any():
            j, i = first_index(undefined)
            raise ValueError(f"log_g must be defined on the grids, but log_g({self.y[i]:g}, {theta[j]:g}) is nan")
        owner, after = np.nonzero(np.diff(values > self.level, axis=1, prepend=False, append=False))
        edges, inner = np.where(after == 0, -np.inf, np.inf), (after > 0) & (after < len(self.y))
        left, right = self.y[after[inner] - 1], self.y[after[inner]]
        edges[inner] = left / 2 + right / 2
        if not self.discrete:
            roots = root_between(self._excess, left, right, theta[owner[inner]])
            edges[inner] = np.where(np.isnan(roots), edges[inner], roots)
        return Regions(len(theta), owner[::2], edges[::2], edges[1::2])

    def _excess(self, y: FloatArray, theta: FloatArray) -> Any:
        return call(self.log_g, "log_g", y, theta) - self.level

    def place(self, y: FloatArray) -> FloatArray:
        """The position on the grid as a fractional index, which measures evenly however the grid is spaced."""
        return np.interp(y, self.y, np.arange(len(self.y)))

    def extent(self, regions: Regions) -> FloatArray:
        """How many steps of the grid each region covers."""
        return regions.total(self.place(regions.high) - self.place(regions.low))


@np.errstate(all="ignore")
def log_odds(regions: Regions, law: Distribution) -> Any:
    """The log odds that y falls in each region, which tell powers apart near both 0 and 1."""

    def mass(low: FloatArray, high: FloatArray) -> Any:
        below = law.cdf(low)
        return np.where(below < 0.5, law.cdf(high) - below, law.sf(low) - law.sf(high))

    first, last = np.diff(regions.owner, prepend=-1) != 0, np.diff(regions.owner, append=-1) != 0
    gaps = mass(np.where(first, -np.inf, np.roll(regions.high, 1)), regions.low) + last * law.sf(regions.high)
    inside = regions.total(mass(regions.low, regions.high))
    return np.where(inside > 0, np.log(inside) - np.log(regions.total(gaps)), -np.inf)
