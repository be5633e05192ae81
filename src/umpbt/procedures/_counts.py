"""What the tests of independence and of goodness of fit share: from counts, through the kernel, to a result."""

import math
from typing import Any, Literal, TypeAlias

import numpy as np

from umpbt import _core
from umpbt._support.arrays import as_floats
from umpbt._support.threads import map_slices
from umpbt._support.typing import Float, FloatArray
from umpbt._support.validation import check_choice, describe_first, first_index, refuse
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


def tally_counts(counts: np.ndarray, name: str, weights: FloatArray | None, statistic: str, correction: bool) -> Any:
    """Run the kernel on tables in the last two axes, or with `weights` of the same shape, on rows in the last."""
    kind = KERNEL.KINDS[check_choice(statistic, "statistic", KERNEL.KINDS)]
    if weights is None:
        shape = (math.prod(counts.shape[:-2]), *counts.shape[-2:])
    else:
        shape = (math.prod(counts.shape[:-1]), 1, counts.shape[-1])
        weights = weights.reshape(shape)
    tables = counts.reshape(shape)
    # A stack's margins are most of what its result holds, so they are kept in float32 if that is exact.
    for narrow in (weights is None and counts.ndim > 2, False):
        tally = KERNEL.Tally(tables, weights, kind, correction, narrow)
        map_slices(tally.run, shape[0], counts.size // 4)
        if not tally.any_rounded:
            break
    if tally.any_invalid:
        check_counts(counts, name)
    return tally


def conclude(
    tally: Any, stack: tuple[int, ...], options: Options, ddof: Float | None = None, **more: Any
) -> TableResult:
    """The result for a stack of this shape. In the design, a table with no df borrows another's."""
    statistic, df = tally.statistic.reshape(stack)[()], tally.df.reshape(stack)[()]
    least, most = tally.least_df, tally.most_df
    if ddof is not None:
        statistic, df = np.where(df > ddof, statistic, np.nan)[()], np.where(df > ddof, df - ddof, np.nan)[()]
        least, most = np.fmin.reduce(df, None, initial=np.inf), np.fmax.reduce(df, None, initial=0)
    design = chi2_design(np.float64(most or 1) if least >= most else np.where(df > 0, df, most), options)
    return TableResult(design, statistic, _df=df, **more)


def refuse_untestable(result: TableResult, counts: np.ndarray, name: str, needs: str) -> None:
    """Say why a single table has no statistic, unless a count is missing."""
    if np.isnan(counts).any():
        return
    if np.isnan(result.df).any():
        raise ValueError(f"{name} must have {needs}")
    cell = describe_first((counts == 0) & (result.expected > 0), name, counts)
    raise ValueError(f"Neyman's statistic divides by each count, so none may be zero, but {cell}")


def guard_sparse(result: TableResult, sparse: np.ndarray, counts: np.ndarray, name: str) -> TableResult:
    """Withhold evidence for H₁ from the tables whose statistic comes mostly from cells expected to hold under 1."""
    unfounded = sparse & (result.log_bf > 0)
    if not unfounded.any():
        return result
    if sparse.ndim:
        kept = {key: np.where(unfounded, np.nan, getattr(result, key)) for key in ("statistic", "log_bf")}
        return TableResult._trusted(**{**vars(result), **kept})
    expected = result.expected
    with np.errstate(all="ignore"):
        terms = np.where((expected < 1) & (counts > 0), np.abs(counts - expected) / np.sqrt(expected), 0)
    worst = terms == terms.max()
    exact = "binomial_test for one category" if result._one_way else "fisher_test for a 2×2 table"
    raise ValueError(
        f"{name} is too sparse for Pearson's statistic, whose evidence would rest on cells expected to hold under 1: "
        f"{describe_first(worst, name, counts)} where {expected[first_index(worst)]:.3g} is expected. "
        f"Use {exact}, statistic='likelihood-ratio', or allow_sparse=True"
    )
