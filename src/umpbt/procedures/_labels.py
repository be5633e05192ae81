"""The labels that counts and estimates carry: in pandas and Polars objects, and in dictionaries."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

from umpbt._interop.labels import labels_of
from umpbt._support.arrays import PLAIN


def last_labels(value: Any) -> list[Any] | None:
    """The labels along the last axis: a frame's columns, a pandas Series's index, or a dictionary's keys."""
    if type(value) in PLAIN:
        return None
    if isinstance(value, Mapping):
        return as_labels(value)
    labels = axes[-1].index if (axes := labels_of(value)) else None
    return None if labels is None else as_labels(labels)


def as_labels(labels: Iterable[Any]) -> list[Any]:
    """A list with None for every kind of missing label, since NaN matches nothing."""
    return [label if type(label) in (str, int) else _comparable(label) for label in labels]


def _comparable(label: Any) -> Any:
    if isinstance(label, tuple):
        return tuple(as_labels(label))
    return None if label is getattr(sys.modules.get("pandas"), "NA", None) or label != label else label


def frame_index(value: object) -> Any:
    """A pandas DataFrame's index, else None."""
    pandas = sys.modules.get("pandas")
    return value.index if pandas and isinstance(value, pandas.DataFrame) else None


def positions(labels: list[Any], name: str) -> dict[Any, int]:
    """Where each label stands."""
    places = {label: place for place, label in enumerate(labels)}
    if len(places) < len(labels):
        repeated = next(label for place, label in enumerate(labels) if places[label] != place)
        raise ValueError(f"{name} cannot be matched by label, since it repeats {repeated!r}")
    return places
