"""Counts with their labels, apart from the objects that held them."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

import numpy as np

from umpbt._interop.labels import Axis, Labels, is_a, labels_of
from umpbt._support.validation import Domain

Names: TypeAlias = Hashable | list[Any] | None  # of a frame's columns: one, several, or none

# The kernel has the same limit, under which no total can overflow.
COUNT = Domain("whole counts from 0 to 1e290, not proportions or weights", 0, 1e290, whole=True, missing=True)
TALLIES = ("count", "len", "size", "proportion")  # what pandas and Polars call the values that they count


class IntoFrame(Protocol):
    """A pandas, Polars or Arrow frame, or any other that Narwhals reads."""

    @property
    def columns(self) -> Any: ...


class Roles(NamedTuple):
    """What the caller says of a frame's columns. One-way samples are rows, and their categories are columns."""

    rows: Names = None
    columns: Names = None
    counts: Names = None
    by: Names = None


class Counts(NamedTuple):
    """Values that are still unchecked, and the labels of all their axes or of none."""

    values: Any
    labels: Labels = ()
    origin: Literal["subjects", "tally"] | None = None  # counted here, or by the like of ``value_counts``

    def lines(self, axis: int) -> list[Any] | None:
        """The labels along an axis, if it has any."""
        return None if not self.labels or self.labels[axis].index is None else as_labels(self.labels[axis].index)

    def without(self, axis: int, place: int) -> "Counts":
        """The counts less one line."""
        labels = list(self.labels)
        if lines := self.lines(axis):
            labels[axis] = labels[axis]._replace(index=lines[:place] + lines[place + 1 :])
        return Counts(np.delete(self.values, place, axis), tuple(labels), self.origin)


def read_labelled(value: Any) -> Counts:
    """Anything but a frame: a dictionary, a Series, a DataArray, or an array with no labels."""
    if isinstance(value, Mapping):
        return Counts(list(value.values()), (Axis(index=list(value)),), "tally" if isinstance(value, Counter) else None)
    name = getattr(value, "name", None)
    return Counts(value, labels_of(value), "tally" if isinstance(name, str) and name in TALLIES else None)


def as_labels(labels: Iterable[Any]) -> list[Any]:
    """A list with None for every kind of missing label, since NaN matches nothing."""
    return [label if type(label) in (str, int) else _comparable(label) for label in labels]


def _comparable(label: Any) -> Any:
    if isinstance(label, tuple):
        return tuple(as_labels(label))
    return None if is_a(label, "pandas.api.typing", "NAType") or label != label else label
