"""Reading p-values from text, which can hold numbers far smaller than float64 can."""

import math
import re
import sys
from typing import Any

import numpy as np

from umpbt._support.arrays import as_floats
from umpbt._support.decimal_text import read_floats
from umpbt._support.typing import FloatArray

RICH_TYPES = "OSTUg"
MISSING = frozenset(["", ".", "na", "n/a", "#na", "#n/a", "<na>", "none", "null"])
DECIMAL = re.compile(r"\+?(\d*)\.?(\d*)(?:e([-+]?\d+))?")


def as_written(value: object) -> np.ndarray | None:
    """The values as an array if they may say more than float64 does: text, Decimals or long doubles. Else None."""
    kind = getattr(value, "dtype", None)
    if isinstance(value, (float, int)) or value is None or (isinstance(kind, np.dtype) and kind.char not in RICH_TYPES):
        return None
    try:
        array = np.asarray(value, object if isinstance(value, (list, tuple)) else None)
    except ValueError:
        return None
    if array.dtype.char not in RICH_TYPES:
        return None
    return np.where(np.ma.getmaskarray(value), np.array(None), array) if isinstance(value, np.ma.MaskedArray) else array


def read_numbers(written: np.ndarray, name: str) -> FloatArray:
    """The nearest float64 to each, in a new array, with NaN for the usual spellings of a missing value."""
    items, numbers = written.astype(object, copy=False).ravel(), np.empty(written.size)
    if others := read_floats(items, numbers):
        rest = items[others]
        for k, item in enumerate(rest):
            if isinstance(item, (str, bytes)):
                if _text(item) not in MISSING:
                    index = list(map(int, np.unravel_index(others[k], written.shape))) or ""
                    raise ValueError(f"{name} must be a number, but {name}{index} is {item!r}")
                rest[k] = None
        with np.errstate(all="ignore"):
            numbers[others] = as_floats(rest, name)
    return numbers.reshape(written.shape)


def tiny_logs(written: np.ndarray, numbers: FloatArray) -> tuple[np.ndarray, list[float]]:
    """The flat places of the numbers from 0 to float64's least normal one, and their logarithms as written."""
    places = np.flatnonzero((numbers >= 0) & (numbers < sys.float_info.min))
    return places, [_log(item) for item in written.flat[places]]


def _text(item: Any) -> str:
    return (item.decode("latin-1") if isinstance(item, bytes) else str(item)).strip().lower()


def _log(item: Any) -> float:
    """The log of a decimal number of any size; -inf unless it is positive."""
    if isinstance(item, float):
        return math.log(item) if item else -math.inf
    parts = DECIMAL.fullmatch(_text(item))
    digits = (parts[1] + parts[2]).lstrip("0") if parts else ""
    if not parts or not digits:
        return -math.inf
    return math.log(float(f"0.{digits}")) + (float(parts[3] or 0) + len(digits) - len(parts[2])) * math.log(10)
