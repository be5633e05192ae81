"""The labels that counts and estimates carry: in pandas and Polars objects, and in dictionaries."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from umpbt._arrays import row_labels


def last_labels(value: Any) -> list[Any] | None:
    """The labels along the last axis: a frame's columns, a pandas Series's index, or a dictionary's keys."""
    if type(value) in (np.ndarray, list):
        return None
    if isinstance(value, Mapping):
        return list(value)
    labels = row_labels(value)
    labels = getattr(value, "columns", None) if labels is None else labels
    return None if labels is None else list(labels)


def frame_index(value: object) -> Any:
    """A pandas DataFrame's index, else None."""
    pandas = sys.modules.get("pandas")
    return value.index if pandas and isinstance(value, pandas.DataFrame) else None


def unlabelled(value: Any) -> Any:
    """A dictionary's values; anything else as it is."""
    return list(value.values()) if isinstance(value, Mapping) else value


def positions(labels: list[Any], name: str) -> dict[Any, int]:
    """Where each label stands."""
    places = {label: place for place, label in enumerate(labels)}
    if len(places) < len(labels):
        repeated = next(label for place, label in enumerate(labels) if places[label] != place)
        raise ValueError(f"{name} cannot be matched by label, since it repeats {repeated!r}")
    return places


def split_frame(table: Any) -> tuple[Any, list[Any] | None, list[Any] | None]:
    """A table's cells, row labels and column labels. A frame's first column holds its row labels if it is words."""
    columns = last_labels(table)
    if not columns or not hasattr(table, "columns"):
        return table, None, None
    cells, index = np.asarray(table), frame_index(table)
    if cells.dtype.kind == "O" and any(map(_is_word, cells[:, 0])):
        return cells[:, 1:], list(cells[:, 0]), columns[1:]
    return cells, None if index is None else list(index), columns


def _is_word(cell: object) -> bool:
    """Counts that were read as text, such as "1,200", are no labels."""
    return isinstance(cell, str) and any(map(str.isalpha, cell)) and cell.casefold() not in ("na", "n/a", "nan")
