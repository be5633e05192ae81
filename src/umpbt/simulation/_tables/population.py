"""Reading the arguments that say where tables come from."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from umpbt._support.arrays import as_floats
from umpbt._support.typing import Float, FloatArray
from umpbt._support.validation import Domain, check_choice, common_shape, refuse
from umpbt.planning._probabilities import by_label, effect_and_df, read_expected, read_probabilities

SAMPLE_SIZE = Domain("a whole number from 1 to 1e12", 1, 1e12, whole=True)


class Population(NamedTuple):
    """Where tables come from. Leading axes are the grid's, and are not yet broadcast."""

    lines: FloatArray  # (..., m, k): the probabilities of m independent multinomials
    totals: FloatArray  # (..., m)
    shape: tuple[int, ...]  # of one table
    expected: FloatArray | None = None  # (..., k), for goodness of fit

    def grid(self) -> tuple[int, ...]:
        """The shape that the leading axes broadcast to."""
        null = None if self.expected is None else self.expected[..., 0]
        return common_shape(probabilities=self.lines[..., 0, 0], n=self.totals[..., 0], expected=null)

    def asymptotics(self) -> tuple[Float, Float, Float]:
        """The sample size, Cohen's w and the degrees of freedom."""
        n = self.totals.sum(axis=-1)
        cells = self.lines[..., 0, :]
        if self.totals.shape[-1] > 1:
            with np.errstate(under="ignore"):
                cells = self.lines * (self.totals / n[..., None])[..., None]
        elif self.expected is None:
            cells = cells.reshape(*cells.shape[:-1], *self.shape)
        effect, df = effect_and_df(cells, self.expected)
        refuse(df < 1, "df", df, "at least 1 once the rows, columns or categories with probabilities of 0 are dropped")
        return n, effect, df


def read_population(
    probabilities: ArrayLike, n: ArrayLike, fixed: str | None, expected: ArrayLike | None
) -> Population:
    """Check the arguments that say how tables are drawn."""
    cells, totals = as_floats(probabilities, "probabilities"), np.asarray(SAMPLE_SIZE.copy(n, "n"))
    if fixed is not None:
        check_choice(fixed, "fixed", ("rows", "columns"))
        if expected is not None:
            raise TypeError("give only one of fixed, for a two-way table, and expected, for goodness of fit")
        axis = -1 if fixed == "rows" else -2
        cells = read_probabilities(cells, "probabilities", 2, axis, f" within each of the fixed {fixed}")
        lines = np.ascontiguousarray(cells.swapaxes(axis, -1))  # transposing changes no statistic
        count = lines.shape[-2]
        if totals.shape[-1:] not in ((), (1,), (count,)):
            raise ValueError(f"n must have a total for each of the {count} {fixed}, but has shape {totals.shape}")
        return Population(lines, np.broadcast_to(totals, (*totals.shape[:-1], count)), lines.shape[-2:])
    if expected is None and cells.ndim > 1:
        cells = read_probabilities(cells, "probabilities", 2)
        lines = cells.reshape(*cells.shape[:-2], 1, math.prod(cells.shape[-2:]))
        return Population(lines, totals[..., None], cells.shape[-2:])
    cells = read_probabilities(cells, "probabilities", 1)
    null = read_expected(by_label(expected, probabilities), cells)
    return Population(cells[..., None, :], totals[..., None], (1, cells.shape[-1]), null)
