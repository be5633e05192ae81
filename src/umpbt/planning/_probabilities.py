"""Reading cell probabilities, and measuring their distance from the null."""

import numpy as np
from numpy.typing import ArrayLike

from umpbt._interop.labels import align, labels_of
from umpbt._support.typing import Float, FloatArray
from umpbt._support.validation import Domain, common_shape, describe_first, refuse
from umpbt.procedures._tables.counts import table_statistics

PROBABILITY = Domain("from 0 to 1", 0, 1)
SUM_TOLERANCE = 1e-6  # enough for float32's rounding
LEAST_MARGIN = 1e-150  # so that the product of two is a normal number
LEAST_EXPECTED = 1e-300  # so that w² is finite


def read_probabilities(value: ArrayLike, name: str, ways: int, axis: int | None = None, where: str = "") -> FloatArray:
    """A checked copy in C order. Its last `ways` axes are one table, which sums to 1, or does so along `axis`."""
    cells = np.asarray(PROBABILITY.view(value, name), order="C")
    if cells.ndim < ways or min(cells.shape[-ways:]) < 2:
        needed = "categories" if ways == 1 else "rows and 2 columns"
        raise ValueError(f"{name} must have at least 2 {needed}, but has shape {cells.shape}")
    axes = axis or tuple(range(-ways, 0))
    totals = cells.sum(axis=axes, keepdims=True)
    if (faulty := np.abs(totals - 1) > SUM_TOLERANCE).any():
        found = describe_first(faulty.squeeze(axes), "the sum", totals.squeeze(axes))
        raise ValueError(f"{name} must sum to 1{where}, but {found}")
    with np.errstate(under="ignore"):
        return cells / totals  # type: ignore[no-any-return]


def read_expected(expected: ArrayLike | None, cells: FloatArray) -> FloatArray:
    """The null's probabilities for goodness of fit."""
    if expected is None:
        return np.full(cells.shape[-1], 1 / cells.shape[-1])
    null = read_probabilities(expected, "expected", 1)
    if null.shape[-1] != cells.shape[-1]:
        raise ValueError(f"expected has {null.shape[-1]} categories, but probabilities has {cells.shape[-1]}")
    common_shape(probabilities=cells, expected=null)
    if (null < LEAST_EXPECTED).any():
        refuse((null > 0) & (null < LEAST_EXPECTED), "expected", null, f"0 or at least {LEAST_EXPECTED}")
        refuse((null == 0) & (cells > 0), "probabilities", cells, "0 where expected is 0")
    return null


def by_label(expected: ArrayLike | None, probabilities: ArrayLike) -> ArrayLike | None:
    """`expected` in the order of `probabilities`, if both are labelled."""
    return align(labels_of(probabilities), expected=expected)[1]["expected"]  # type: ignore[no-any-return]


def effect_and_df(cells: FloatArray, null: FloatArray | None = None) -> tuple[Float, Float]:
    """Cohen's w, whose square is Pearson's statistic of the probabilities themselves, and its df.

    With `null` this is for goodness of fit, and otherwise for independence. Where df is 0, so is w.
    """
    if null is None:
        stack = cells.shape[:-2]
    else:
        cells, null = np.broadcast_arrays(cells, null)
        stack = cells.shape[:-1]
    found = table_statistics(cells, null, allow_sparse=True)
    if found.totals.min(initial=1) < LEAST_MARGIN:
        margins = found.totals.T.reshape(*stack, -1)
        refuse((margins > 0) & (margins < LEAST_MARGIN), "margin", margins, f"0 or at least {LEAST_MARGIN}")
    return np.sqrt(np.fmax(found.statistic.reshape(stack), 0)), np.fmax(found.df.reshape(stack), 0)
