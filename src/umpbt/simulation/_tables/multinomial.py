"""Choosing the cheapest exact sampler for a multinomial."""

import math
from typing import Any, NamedTuple

import numpy as np

from umpbt import _core
from umpbt._support.typing import FloatArray

_kernels = _core.kernels("random")

MOST_SPREAD = 40_000  # the sum of the cells' standard deviations; alias tables take about 200 bytes for each unit


class ConditionalBinomials(NamedTuple):
    """NumPy's sampler, which needs no tables, with the method that the compiled ones have."""

    probabilities: FloatArray
    n: int

    def fill(self, generator: np.random.Generator, out: FloatArray) -> None:
        """Draw one vector of counts into each row of `out`."""
        # The last cell takes what rounding leaves, so it must not be one of probability 0.
        order = np.argsort(self.probabilities, kind="stable")
        out[:, order] = generator.multinomial(self.n, self.probabilities[order], len(out))


def multinomial_sampler(probabilities: FloatArray, n: int, draws: int) -> Any:
    """The sampler that should take least time over this many draws. Costs are measured, in nanoseconds."""
    cells, root = len(probabilities), math.sqrt(n)
    spread = root * float(np.sqrt(probabilities).sum())
    tables = (150 * cells + 170 * spread) / draws if spread < MOST_SPREAD else math.inf
    balancing = 3 * cells / math.sqrt(probabilities.max())
    topping_up = 3.5 * cells + 3.2 * root + 15
    if tables + min(balancing, topping_up) > 50 * cells:
        return ConditionalBinomials(probabilities, n)
    if balancing < topping_up:
        return _kernels.Balancing(probabilities, n)
    # The dearer a redraw is beside a top-up, the further below n to aim.
    return _kernels.ToppingUp(probabilities, n, max(0, n - root * math.sqrt(math.log1p(cells / root))))
