"""The log Bayes factors of a regression's subsets, from a few thousand exact ones.

For each number of predictors, log BF is a smooth function of u = log(1 + n R² / (1 − R²)). A polynomial through
Chebyshev's nodes on each short piece of u is about as accurate as the priors' own integrals, at a small part of their
cost. Its error is greatest at the piece's ends, so it is checked there.
"""

from typing import Any

import numpy as np

from umpbt._base.priors import ChosenPrior
from umpbt._support.typing import FloatArray
from umpbt.models._effect_sizes import CohensF

DENSITIES = 16, 64, 256  # pieces to a unit of u; only a very narrow prior needs more than the first
TOLERANCE = 5e-11  # relative to 1 + |log BF|
ROUNDING = 1e-15  # times n: what the last bits of R² do to log BF
DEGREE = 5
NODES = np.sin(np.pi * (np.arange(DEGREE + 1) + 0.5) / (2 * DEGREE + 2)) ** 2  # on [0, 1]


class FactorTable:
    """Log BF, plus a term for each size, for subsets of up to `len(terms) − 1` predictors.

    The smallest model has n rows and `dfd` residual degrees of freedom, and no subset leaves less than `least` of its
    residual sum of squares.
    """

    def __init__(self, prior: ChosenPrior, n: int, dfd: int, least: float, terms: FloatArray) -> None:
        self._n = n
        sizes = np.arange(1, len(terms))[:, None]
        design = CohensF(n, sizes, dfd - sizes).design(prior=prior)
        for density in DENSITIES:
            self._density = density
            self._pieces = int(self._place(least)) + 2
            odds = np.expm1(np.add.outer([0, *NODES], np.arange(self._pieces))[:, None] / density) / n
            values = np.zeros((DEGREE + 2, len(terms), self._pieces))  # at each piece's start, and then at its nodes
            values[:, 1:] = design.log_bf(odds * (dfd - sizes) / sizes)
            # A row for each power, from the highest. The constant term is so far the error at the start.
            self._coefficients = np.linalg.solve(np.vander(NODES), (values[1:] - values[0]).reshape(DEGREE + 1, -1))
            if np.all(abs(self._coefficients[-1]) <= TOLERANCE * (1 + abs(values[0].ravel())) + ROUNDING * n):
                break
        self._coefficients[-1] += (values[0] + terms[:, None]).ravel()

    def _place(self, rest: Any) -> Any:
        return self._density * np.log(self._n / rest - (self._n - 1))

    def __call__(self, sizes: Any, rest: FloatArray) -> FloatArray:
        """The values for subsets of these sizes, which leave the share `rest` = 1 − R²."""
        place = self._place(rest)
        piece = place.astype(np.intp)  # 0 also where rounding made R² negative
        place -= piece
        piece += sizes * self._pieces
        value: FloatArray = self._coefficients[0].take(piece, mode="clip")  # which is quicker than checking
        for row in self._coefficients[1:]:
            value *= place
            value += row.take(piece, mode="clip")
        return value
