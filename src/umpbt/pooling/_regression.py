"""Checking a linear regression's data, and reducing them to one small triangular matrix."""

from collections.abc import Hashable, Sequence

import numpy as np

from umpbt._support.typing import FloatArray

ROWS_AT_ONCE = 2**12  # so that they stay in the cache, and Ctrl-C is seen
# A column is taken to be uncertain by the greater of these shares of its spread, and of its size with its mean.
OF_SPREAD = 1e-11
OF_SIZE = 4e-15


def triangular_factor(columns: Sequence[FloatArray], names: Sequence[Hashable]) -> FloatArray:
    """R of the centred predictors and then the response, each of length 1. `names` are the predictors'."""
    called = [*(f"X[{name!r}]" for name in names), "y"]
    if (rows := len(columns[0])) < len(names) + 2:
        raise ValueError(
            f"X has too few rows: {rows}, where its {len(names)} columns and the intercept need {len(names) + 2}"
        )
    low, high = (np.array([end(column) for column in columns]) for end in (np.min, np.max))
    _refuse(np.isnan(low), called, "values are missing in {}; drop those rows, or fill them in")
    _refuse(np.isinf(low) | np.isinf(high), called, "values are infinite in {}")
    size, spread = np.maximum(-low, high), high / 2 - low / 2
    constant = spread <= OF_SIZE * size
    _refuse(constant[-1:], called[-1:], "{} is constant, which leaves nothing to explain")
    _refuse(constant, called, "a constant column adds nothing to the intercept that every model has; drop {}")

    # With the intercept first, the rest of R is that of the centred columns. A power of 2 scales without rounding.
    unit = np.ldexp(0.5, np.frexp(size)[1])
    centres = [np.median(column[:: rows // 100 + 1] / scale) for column, scale in zip(columns, unit, strict=True)]
    factor: FloatArray = np.empty((0, len(columns) + 1))
    for start in range(0, rows, ROWS_AT_ONCE):
        block = np.stack([column[start : start + ROWS_AT_ONCE] for column in columns]).T / unit - centres
        stacked = np.vstack([factor, np.column_stack([np.ones(len(block)), block])])
        factor = np.asarray(np.linalg.qr(stacked, mode="r"))
    lengths = np.linalg.norm(factor[1:, 1:], axis=0)
    centred: FloatArray = factor[1:, 1:] / lengths
    _require_full_rank(centred, np.maximum(OF_SPREAD, OF_SIZE * np.sqrt(rows) * np.abs(centres) / lengths), called)
    return centred


def _require_full_rank(factor: FloatArray, noise: FloatArray, called: list[str]) -> None:
    """Refuse the first column that those before it explain to within the noise of them all."""
    for j in range(1, len(factor)):
        weights = np.abs(np.linalg.solve(factor[:j, :j], factor[:j, j]))
        if abs(factor[j, j]) <= (doubt := noise[j] + weights @ noise[:j]):
            involved = weights >= min(max(1e-6, 10 * doubt), weights.max())
            last = j == len(factor) - 1
            fault = "which leaves no error to weigh the models by" if last else "so they are collinear; drop one"
            _refuse(involved, called[:j], "{1} is a linear function of {0}, to within rounding, " + fault, called[j])


def _refuse(faulty: np.ndarray, called: list[str], message: str, *more: str) -> None:
    if faulty.any():
        listed = ", ".join(name for name, is_faulty in zip(called, faulty, strict=True) if is_faulty)
        raise ValueError(message.format(listed, *more))
