"""What the tests of independence and of goodness of fit share: from counts, through the kernel, to a result."""

import math
from typing import Any, Literal, TypeAlias

import numpy as np

from umpbt import _core
from umpbt._support.arrays import as_floats
from umpbt._support.threads import map_slices
from umpbt._support.typing import Float, FloatArray
from umpbt._support.validation import check_choice, describe_first, refuse
from umpbt.procedures._options import Options, chi2_design
from umpbt.procedures._table_result import TableResult

Statistic: TypeAlias = Literal["pearson", "likelihood-ratio", "neyman"]

LARGEST_COUNT = 1e290  # as in the kernel: no total can overflow
KERNEL = _core.kernels("tables")


def as_counts(value: object, name: str) -> np.ndarray:
    """An array that the kernel can read, which is the caller's own wherever possible. The kernel checks it."""
    if type(value) is not np.ndarray or value.dtype.char not in "dflqihbLQIHB" or not value.dtype.isnative:
        value = as_floats(value, name)
    return value if value.flags.aligned else value.copy()


def check_counts(counts: np.ndarray, name: str) -> FloatArray:
    """The counts as float64, or an error that names the first that is not a count."""
    values = as_floats(counts, name)
    refuse(values < 0, name, values, "counts, which are at least 0")
    refuse(values > LARGEST_COUNT, name, values, f"counts of at most {LARGEST_COUNT:g}")
    refuse(np.floor(values) < values, name, values, "whole counts, not proportions, percentages or weights")
    return values


def table_statistics(
    counts: np.ndarray,
    weights: FloatArray | None = None,
    statistic: str = "pearson",
    correction: bool = False,
    allow_sparse: bool = False,
) -> Any:
    """Run the kernel on tables in the last two axes, or with `weights` of the same shape, on rows in the last."""
    check_choice(statistic, "statistic", KERNEL.STATISTICS)
    if weights is None:
        shape = (math.prod(counts.shape[:-2]), *counts.shape[-2:])
    else:
        shape = (math.prod(counts.shape[:-1]), 1, counts.shape[-1])
        weights = weights.reshape(shape)
    found = KERNEL.TableStatistics(counts.reshape(shape), weights, statistic, correction, allow_sparse)
    map_slices(found.run, shape[0], counts.size // 4)
    return found


def conclude(
    found: Any, stack: tuple[int, ...], options: Options, ddof: Float | None = None, **more: Any
) -> TableResult:
    """The result for a stack of this shape. In the design, a table with no df borrows another's."""
    statistic, df = found.statistic.reshape(stack)[()], found.df.reshape(stack)[()]
    least, most = found.least_df, found.most_df
    if ddof is not None:
        statistic, df = np.where(df > ddof, statistic, np.nan)[()], np.where(df > ddof, df - ddof, np.nan)[()]
        least, most = np.fmin.reduce(df, None, initial=np.inf), np.fmax.reduce(df, None, initial=0)
    design = chi2_design(np.float64(most or 1) if least >= most else np.where(df > 0, df, most), options)
    return TableResult(design, statistic, _df=df, _sparse=found.sparse.reshape(stack)[()], **more)


def refuse_untestable(result: TableResult, counts: np.ndarray, name: str, needs: str) -> None:
    """Say why a single table has no statistic, unless a count is missing."""
    if np.isnan(counts).any():
        return
    if np.isnan(result.df).any():
        raise ValueError(f"{name} must have {needs}")
    cell = describe_first((counts == 0) & (result.expected > 0), name, counts)
    raise ValueError(f"Neyman's statistic divides by each count, so none may be zero, but {cell}")
