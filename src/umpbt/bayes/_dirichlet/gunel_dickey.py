"""Gunel and Dickey's Bayes factors for a two-way table.

With D(v) = Π Γ(vᵢ) / Γ(Σ vᵢ) and Q(y, c) = D(y + c) / D(c, …, c), an I×J table of a fixed total has

    BF₁₀ = Q(cells, a) / (Q(row sums, Ja − (J − 1)) Q(column sums, Ia − (I − 1))).

A margin that is fixed goes without its discount of J − 1 or I − 1. The kernels give each log Γ less a large part,
and put back the sum of those parts. Here the tables lie along the last axis, so that the kernels' runs are long.
"""

from typing import Any, Literal, TypeAlias

import numpy as np

from umpbt import _core
from umpbt._support.typing import Float, FloatArray
from umpbt._support.validation import refuse

Fixed: TypeAlias = Literal["total", "rows", "columns", "both", "none"]

MOST_STEPS = 1e6  # as in `_kernels/priors/gunel_dickey.pxd`


def require_prior(counts: FloatArray, a: Float, fixed: Fixed) -> None:
    """Refuse tables, in the last two axes, for which the prior does not exist or cannot be summed."""
    height, width = counts.shape[-2:]
    if min(height, width) < 2:
        raise ValueError(f"table must have at least two rows and two columns, but has shape {counts.shape}")
    if fixed != "both":
        lines = max(_discounts(height, width, fixed)) + 1
        allowed = f"above 1 - 1/{lines} for a {height}×{width} table with fixed={fixed!r}, or the null has no prior"
        refuse(lines * (a - 1) + 1 <= 0, "concentration", a, allowed)
    elif (height, width) != (2, 2):
        raise ValueError(f"fixed='both' needs a 2×2 table, but table has shape {counts.shape}")
    elif np.any(a != 1):
        least = np.minimum(counts[..., 0, 0], counts[..., 1, 1]) + np.minimum(counts[..., 0, 1], counts[..., 1, 0])
        allowed = f"at most {MOST_STEPS:g} with fixed='both', unless concentration is 1"
        refuse((least > MOST_STEPS) & (a != 1), "the least margin of table", least, allowed)


def log_bfs(tables: FloatArray, a: Float, fixed: Fixed) -> Any:
    """The log Bayes factor of each table along the first axis."""
    y = np.ascontiguousarray(tables.transpose(1, 2, 0))
    if fixed == "both":
        return _log_hypergeometric_odds(y) - _core.log_table_weights(*y[0], *y[1], a)
    return _log_unnormalised(y, a, fixed) - _log_unnormalised(np.zeros((*y.shape[:2], 1)), a, fixed)


def _discounts(height: int, width: int, fixed: Fixed) -> tuple[int, int]:
    """What the null's prior takes from the concentration of each row's sum, and of each column's."""
    return (0 if fixed == "rows" else width - 1), (0 if fixed == "columns" else height - 1)


def _log_gamma_of_sum(count: Any, a: Any, cells: int, discount: int, lines: int = 1) -> Any:
    """The rest of log Γ(count + lines (cells a − discount)). In this order nothing is lost near the least a."""
    return _core.gunel_dickey_margin(count + lines * (cells * (a - 1) + (cells - discount)), lines * discount)


def _cells_and_margins(y: FloatArray, a: Any, row_discount: int, column_discount: int) -> tuple[Any, Any]:
    """Σ log Γ of the cells, less the same of their discounted margins; and the total count.

    Python's sum adds in one order, so that a table's bits do not depend on the size of its stack.
    """
    height, width = y.shape[:2]
    rows, columns = y.sum(axis=1), y.sum(axis=0)  # exact, being whole
    n = rows.sum(axis=0)
    shares = (rows + width * a) / (n + height * width * a)
    by_column: Any = sum(_core.gunel_dickey_cell(y, a, shares[:, None], columns + height * a))
    terms = sum(by_column) - sum(_log_gamma_of_sum(rows, a, width, row_discount))
    return terms - sum(_log_gamma_of_sum(columns, a, height, column_discount)), n


def _log_unnormalised(y: FloatArray, a: Float, fixed: Fixed) -> Any:
    """The log Bayes factor, but for the priors' constants: those are its value at a table of zeros."""
    height, width = y.shape[:2]
    row_discount, column_discount = _discounts(height, width, fixed)
    terms, n = _cells_and_margins(y, a, row_discount, column_discount)
    terms += _log_gamma_of_sum(n, a, width, row_discount, height)
    terms += _log_gamma_of_sum(n, a, height, column_discount, width)
    size, df = height * width, (height - 1) * (width - 1)
    if fixed == "none":  # Poisson counts: the total has a gamma prior, whose shape the null lowers by df
        return terms - _log_gamma_of_sum(n, a, size, df) - df * np.log(n + size * a)
    return terms - _log_gamma_of_sum(n, a, size, 0)


def _log_hypergeometric_odds(y: FloatArray) -> Any:
    """Minus the log of a 2×2 table's probability given its margins: Π cells! n! / Π margins!."""
    terms, n = _cells_and_margins(y, 1.0, 1, 1)
    return terms + _log_gamma_of_sum(n, 1.0, 4, 3)
