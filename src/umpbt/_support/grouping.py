"""Finding the distinct values of a column of whole numbers, such as degrees of freedom, without sorting it."""

import numpy as np
from numpy.typing import NDArray

from umpbt._support.typing import Float, FloatArray

FEWEST_TO_GROUP = 200  # below this, solving every element costs less than finding the distinct ones


def can_group(values: Float) -> bool:
    """Whether these are many whole numbers, in a range that is no longer than they are many."""
    return values.size >= FEWEST_TO_GROUP and bool(np.ptp(values) < values.size and np.all(np.floor(values) == values))


def group(values: Float) -> tuple[FloatArray, NDArray[np.intp]]:
    """The distinct values, and each element's place among them."""
    least = values.min()
    offsets = np.asarray(values - least, np.intp)
    present = np.bincount(offsets.ravel()) > 0
    return np.flatnonzero(present) + least, (np.cumsum(present) - 1).take(offsets)
