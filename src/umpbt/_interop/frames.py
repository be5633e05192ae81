"""Tidy pandas tables from arrays that broadcast together."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt._support.optional import require

if TYPE_CHECKING:
    import pandas as pd


def tidy_frame(columns: Mapping[str, ArrayLike], labels: Any = None) -> "pd.DataFrame":
    """One row per element, indexed by `labels` where they fit, and else by position along each axis."""
    pandas = require("pandas", "pandas")
    arrays = np.broadcast_arrays(*columns.values())
    shape = arrays[0].shape
    if len(shape) > 1:
        labels = pandas.MultiIndex.from_product([range(length) for length in shape])
    elif labels is not None and shape != (len(labels),):
        labels = None
    flat = {name: array.reshape(-1) for name, array in zip(columns, arrays, strict=True)}
    frame: pd.DataFrame = pandas.DataFrame(flat, index=labels)
    return frame
