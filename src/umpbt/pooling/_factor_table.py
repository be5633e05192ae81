"""The log Bayes factors of a regression's subsets, from a few thousand exact ones.

For each number of predictors, log BF is a smooth function of u = log(1 + n R² / (1 − R²)). A polynomial through
Chebyshev's nodes on each short piece of u adds less error than the priors' own integrals have, at a small part of
their cost.
"""

from typing import Any

import numpy as np

from umpbt._base.priors import ChosenPrior
from umpbt._support.typing import FloatArray
from umpbt.models._effect_sizes import CohensF

PIECES = 16  # to a unit of u
DEGREE = 5
NODES = np.sin(np.pi * (np.arange(DEGREE + 1) + 0.5) / (2 * DEGREE + 2)) ** 2  # on [0, 1]


class FactorTable:
    """Log BF, plus a term for each size, for subsets of up to `len(terms) − 1` predictors.

    The smallest model has n rows and `dfd` residual degrees of freedom, and no subset leaves less than `least` of its
    residual sum of squares.
    """

    def __init__(self, prior: ChosenPrior, n: int, dfd: int, least: float, terms: FloatArray) -> None:
        self._n = n
        self._pieces = int(self._place(least)) + 2
        odds = np.expm1(np.add.outer(NODES, np.arange(self._pieces))[:, None] / PIECES) / n
        sizes = np.arange(1, len(terms))[:, None]
        values = np.zeros((DEGREE + 1, len(terms), self._pieces))
        values[:, 1:] = CohensF(n, sizes, dfd - sizes).design(prior=prior).log_bf(odds * (dfd - sizes) / sizes)
        coefficients = np.linalg.solve(np.vander(NODES), (values - values[0]).reshape(DEGREE + 1, -1))
        coefficients[-1] += (values[0] + terms[:, None]).ravel()
        self._coefficients = coefficients  # a row for each power, from the highest

    def _place(self, rest: Any) -> Any:
        return PIECES * np.log(self._n / rest - (self._n - 1))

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
