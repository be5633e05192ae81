"""The regions Ω(θ) = {y : g(y, θ) > γ} of equation 4, found on a grid of y.

An array of regions has an axis for θ, one for its intervals, and one for their (low, high) ends.
A region with fewer intervals than another is filled up with empty ones at infinity.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt._base.threshold import read_log_gamma
from umpbt._interop.distributions import Distribution
from umpbt._support.typing import FloatArray
from umpbt._support.user_functions import Function, call, require_function, root_between
from umpbt._support.validation import FINITE, first_index

MOST_POINTS = 10**8  # in the product of the two grids


def read_grid(values: ArrayLike, name: str) -> FloatArray:
    """The distinct values in order."""
    grid = np.unique(FINITE.view(values, name))
    if len(grid) < 3:
        raise ValueError(f"{name} must be a grid of at least 3 different values, but has {len(grid)}")
    return grid


def intervals(region: FloatArray) -> FloatArray:
    """One θ's intervals, a row each, without the filling."""
    return region[region[:, 0] < np.inf]


class Problem:
    """A log Bayes factor, a threshold and a grid of y. A discrete grid lists the outcomes."""

    def __init__(self, log_g: Function, y: ArrayLike, gamma: float | None, log_gamma: float | None, discrete: bool):
        self.log_gamma = read_log_gamma(gamma, log_gamma)
        if self.log_gamma.shape:
            raise ValueError(f"the threshold must be one number, but has shape {self.log_gamma.shape}")
        self.log_g, self.y, self.discrete = require_function(log_g, "log_g"), read_grid(y, "y"), discrete

    def regions(self, theta: FloatArray) -> FloatArray:
        """A region that reaches an end of the grid is taken to go on for ever."""
        if theta.size * self.y.size > MOST_POINTS:
            raise ValueError(f"the grids of theta and y must make at most {MOST_POINTS:g} pairs")
        values = call(self.log_g, "log_g", self.y, theta[:, None])
        if (undefined := np.isnan(values)).any():
            j, i = first_index(undefined)
            raise ValueError(f"log_g must be defined on the grids, but log_g({self.y[i]:g}, {theta[j]:g}) is nan")
        owner, after = np.nonzero(np.diff(values > self.log_gamma, axis=1, prepend=False, append=False))
        bordered = np.concatenate([[-np.inf], self.y, [np.inf]])
        left, right = bordered[after], bordered[after + 1]
        edges = left / 2 + right / 2
        if not self.discrete:
            inner = np.isfinite(edges)
            roots = root_between(self._excess, left[inner], right[inner], theta[owner[inner]])
            edges[inner] = np.where(np.isnan(roots), edges[inner], roots)
        counts = np.bincount(owner, minlength=len(theta))
        regions = np.full((len(theta), counts.max(initial=2) // 2, 2), np.inf)
        regions[2 * np.arange(regions.shape[1]) < counts[:, None]] = edges.reshape(-1, 2)
        return regions

    def _excess(self, y: FloatArray, theta: FloatArray) -> Any:
        return call(self.log_g, "log_g", y, theta) - self.log_gamma

    def place(self, y: FloatArray) -> FloatArray:
        """The position on the grid as a fractional index, which measures evenly however the grid is spaced."""
        return np.interp(y, self.y, np.arange(len(self.y)))

    def extent(self, regions: FloatArray) -> Any:
        """How many steps of the grid each region covers."""
        return np.diff(self.place(regions)).sum(axis=(1, 2))


@np.errstate(all="ignore")
def log_odds(regions: FloatArray, law: Distribution) -> Any:
    """The log odds that y falls in each region, which tell powers apart near both 0 and 1."""
    edges = regions.reshape(len(regions), -1)
    below, above = law.cdf(edges), law.sf(edges)
    from_below, from_above = np.diff(below, prepend=0, append=1), -np.diff(above, prepend=1, append=0)
    masses = np.where(np.insert(below, 0, 0, axis=1) < 0.5, from_below, from_above)  # outside and inside by turns
    inside, outside = masses[:, 1::2].sum(axis=1), masses[:, ::2].sum(axis=1)
    return np.where(inside > 0, np.log(inside) - np.log(outside), -np.inf)
