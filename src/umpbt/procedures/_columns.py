"""Telling the columns of a pandas or Polars frame that name its rows from those that hold counts."""

import re
from typing import Any

import numpy as np

from umpbt._support.arrays import PLAIN, as_floats
from umpbt._support.typing import FloatArray
from umpbt.procedures._labels import as_labels, frame_index, last_labels

# One cell such as "1,200", "<5" or "n/a" makes a reader keep a whole column of counts as text.
SPOILT_COUNT = re.compile(r"\d{1,3}(,\d{3})+|<\s*\d+|n/?a|nan|[-.*?]", re.IGNORECASE)
KEY_NAMES = frozenset(["index", "id", "code", "year", "month", "week", "age", "dose", "site", "group"])
YEARS = (1900, 2050)


def is_frame(value: object) -> bool:
    """Whether this is a pandas or Polars DataFrame."""
    return type(value) not in PLAIN and hasattr(value, "columns") and hasattr(value, "dtypes")


def by_position(frame: Any) -> Any:
    """What takes ``[rows, columns]`` as positions."""
    return frame if frame_index(frame) is None else frame.iloc


def labels_in(frame: Any, columns: int) -> list[Any]:
    """The row labels that the first columns hold: tuples, if there are several."""
    parts = [by_position(frame)[:, place].to_list() for place in range(columns)]
    return as_labels(parts[0] if columns == 1 else zip(*parts, strict=True))


def split_frame(table: Any, name: str, least: int = 2) -> tuple[Any, list[Any] | None, list[Any] | None]:
    """The cells, row labels and column labels. Leading columns that are not numbers hold row labels.

    A column of numbers that may be labels raises, if the `least` columns that a test needs would follow it.
    """
    if not is_frame(table) or not (names := last_labels(table)):
        return table, None, None
    numeric = [_holds_numbers(table, place, dtype) for place, dtype in enumerate(table.dtypes)]
    first = numeric.index(True) if any(numeric) else 0
    for place in range(len(names)):
        if not numeric[place] and (place >= first or _is_spoilt(by_position(table)[:, place])):
            raise TypeError(
                f"{name} must hold real numbers, but its column {names[place]!r} does not. Convert that column if "
                "it is counts; if it is labels, drop it, or set the labels as the index"
            )
    cells = as_floats(by_position(table)[:, first:] if first else table, name)
    labels, index = labels_in(table, first) if first else None, frame_index(table)
    indexed = index is not None and (index.name is not None or index.dtype.kind != "i")
    # A crosstab names both axes, and after `reset_index` only its columns keep their name.
    was_index = index is not None and not first and any(table.columns.names)
    if not indexed and cells.shape[1] > least and (was_index or _is_key(cells[:, 0], names[first], labels)):
        raise ValueError(
            f"{name}'s column {names[first]!r} looks like labels, not counts. If it is labels, set it as the index "
            "or drop it; if it is counts, pass the columns of counts as an array, with .to_numpy()"
        )
    return cells, as_labels(index) if labels is None and index is not None else labels, names[first:]


def _holds_numbers(frame: Any, place: int, dtype: Any) -> bool:
    if hasattr(dtype, "is_numeric"):
        return bool(dtype.is_numeric())
    if dtype.kind != "O" or dtype.name == "category":
        return dtype.kind in "iuf"
    cells = frame.iloc[:, place].dropna()
    return all(hasattr(cell, "__float__") and not isinstance(cell, bool | np.bool_) for cell in cells)


def _is_spoilt(column: Any) -> bool:
    """Whether these are counts that were read as text. Digits alone were made text on purpose, as codes."""
    odd = [cell.strip() for cell in column if isinstance(cell, str) and not cell.strip().isdigit()]
    return bool(odd) and all(map(SPOILT_COUNT.fullmatch, odd))


def _is_key(values: FloatArray, name: object, labels: list[Any] | None) -> bool:
    """Whether a column of numbers, after any labels, has a name or a pattern that counts seldom have."""
    if not isinstance(name, str) or name == "column_0":  # a frame made from an array
        return False
    if name.casefold() in KEY_NAMES:
        return True
    column = values.tolist()
    levels = sorted(set(column))
    if len(levels) < 2 or not all(level.is_integer() for level in levels):
        return False
    if YEARS[0] <= levels[0] and levels[-1] <= YEARS[1]:
        return True
    if labels is not None:
        if len(set(labels)) < len(labels):  # the inner level of a key repeats too, and tells the rows apart
            return len(levels) < len(column) == len(set(zip(labels, column, strict=True)))
        if len(levels) < 4:
            return False
    step = levels[1] - levels[0]
    if any(level != levels[0] + place * step for place, level in enumerate(levels)):
        return False
    if len(set(np.unique_counts(values).counts.tolist())) > 1:
        return False
    # Three counts are often evenly spaced by chance, but seldom also in order and round.
    in_round_steps = len(levels) == 3 and column == sorted(column) and (levels[0] % step == 0 or step % 5 == 0)
    return (step == 1 and levels[0] in (0, 1)) or len(levels) > 3 or in_round_steps
