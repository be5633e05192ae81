"""Reading p-values from text, which can hold numbers far smaller than float64 can."""

import math
import sys
from decimal import Decimal
from typing import Any

import numpy as np

from umpbt._support.arrays import as_floats, unmasked
from umpbt._support.typing import FloatArray

RICH_TYPES = "OSTUg"
MISSING = frozenset(["", ".", "na", "n/a", "#na", "#n/a", "<na>", "none", "null"])


def as_written(value: object) -> np.ndarray | None:
    """The values as an array if they may say more than float64 does: text, Decimals or long doubles. Else None."""
    kind = getattr(value, "dtype", None)
    if isinstance(value, (float, int)) or value is None or (isinstance(kind, np.dtype) and kind.char not in RICH_TYPES):
        return None
    array = np.asarray(unmasked(value), object if isinstance(value, (list, tuple)) else None)
    return array if array.dtype.char in RICH_TYPES else None


@np.errstate(all="ignore")
def read_numbers(written: np.ndarray, name: str) -> FloatArray:
    """The nearest float64 to each, in a new array, with NaN for the usual spellings of a missing value."""
    items = written.astype(object)
    try:
        return items.astype(float)
    except (ValueError, TypeError, OverflowError):  # something is missing, or is at fault
        for place, item in enumerate(items.flat):
            if isinstance(item, (str, bytes)):
                try:
                    items.flat[place] = None if _text(item) in MISSING else float(item)
                except ValueError:
                    index = list(map(int, np.unravel_index(place, items.shape))) or ""
                    raise ValueError(f"{name} must be a number, but {name}{index} is {item!r}") from None
        return as_floats(items, name)


def tiny_logs(written: np.ndarray, numbers: FloatArray) -> tuple[np.ndarray, list[float]]:
    """The flat places of the numbers from 0 to float64's least normal one, and their logarithms as written."""
    places = np.flatnonzero((numbers >= 0) & (numbers < sys.float_info.min))
    return places, [_log(item) for item in written.flat[places]]


def _text(item: Any) -> str:
    return (item.decode("latin-1") if isinstance(item, bytes) else str(item)).strip().lower()


def _log(item: Any) -> float:
    """The log of a decimal number of any size; -inf unless it is positive."""
    digits, _, exponent = _text(Decimal(item) if isinstance(item, float) else item).partition("e")
    return float(Decimal(digits).ln()) + float(exponent or 0) * math.log(10) if Decimal(digits) > 0 else -math.inf
