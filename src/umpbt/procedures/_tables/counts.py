"""What the tests of counts share: from the caller's object, through the kernel, to a result."""

import math
from typing import Any, Literal, TypeAlias

import numpy as np

from umpbt import _core
from umpbt._interop.counts import Counts, Roles, read_labelled
from umpbt._interop.labels import Labels
from umpbt._support.arrays import PLAIN, as_floats
from umpbt._support.threads import map_slices
from umpbt._support.typing import Float, FloatArray
from umpbt._support.validation import check_choice, check_flags, describe_first
from umpbt.models._chi_squared import ChiSquared
from umpbt.procedures._designs import Options, design_for
from umpbt.procedures._tables.result import TableResult
from umpbt.procedures._tables.totals import find_totals

Statistic: TypeAlias = Literal["pearson", "likelihood-ratio", "neyman"]

KERNEL = _core.kernels("tables")


def read_counts(value: Any, name: str, roles: Roles | None, ways: int) -> Counts:
    """Counts in an array that the kernel can read and check, which is the caller's own wherever possible."""
    if type(value) not in PLAIN and hasattr(type(value), "columns"):
        from umpbt._interop.tables import read_frame  # which imports Narwhals

        return read_frame(value, name, roles, ways)
    if roles and not (roles.rows is roles.columns is roles.counts is roles.by is None):
        raise TypeError(f"{name} must be a frame for its columns to be named, not {type(value).__name__}")
    cells, labels, origin = (value, (), None) if type(value) in PLAIN else read_labelled(value)
    if type(cells) is not np.ndarray or cells.dtype.char not in "dflqihbLQIHB" or not cells.dtype.isnative:
        cells = as_floats(cells, name)
    return Counts(cells if cells.flags.aligned else cells.copy(), labels, origin)


def read_table(table: Any, roles: Roles, margins: bool | None) -> Counts:
    """A two-way table or a stack of them, without any totals."""
    if margins is not None:
        check_flags(margins=margins)
    counts = read_counts(table, "table", roles, 2)
    if counts.values.ndim < 2:
        advice = ". For counts indexed by two levels, pass table.unstack(fill_value=0)" if counts.labels else ""
        raise ValueError(f"table must have rows and columns of counts, but has shape {counts.values.shape}{advice}")
    for axis, place in find_totals(counts, "table", 2, margins).items():
        counts = counts.without(axis, place)
    return counts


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
    found: Any, stack: tuple[int, ...], labels: Labels, options: Options, ddof: Float | None = None, **more: Any
) -> TableResult:
    """The result for a stack of this shape, in which each table has the design of its own df."""
    statistic, df = found.statistic.reshape(stack)[()], found.df.reshape(stack)[()]
    least, most = found.least_df, found.most_df
    if ddof is not None:
        statistic, df = np.where(df > ddof, statistic, np.nan)[()], np.where(df > ddof, df - ddof, np.nan)[()]
        least, most = np.fmin.reduce(df, None, initial=np.inf), np.fmax.reduce(df, None, initial=0)
    design, labels = design_for(ChiSquared, statistic, labels, {"df": (most or 1) if least >= most else df, **options})
    return TableResult(design, statistic, labels, _df=df, _sparse=found.sparse.reshape(stack), **more)


def refuse_untestable(result: TableResult, counts: np.ndarray, name: str, needs: str) -> None:
    """Say why a single table has no statistic, unless a count is missing."""
    if np.isnan(counts).any():
        return
    if np.isnan(result.df).any():
        raise ValueError(f"{name} must have {needs}")
    cell = describe_first((counts == 0) & (result.expected > 0), name, counts)
    raise ValueError(f"Neyman's statistic divides by each count, so none may be zero, but {cell}")
