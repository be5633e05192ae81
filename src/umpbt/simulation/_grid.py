"""Reading a study's grid of conditions."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Mapping, Set
from typing import Any, NamedTuple

from umpbt._interop.frames import rows_of
from umpbt.simulation._engine.description import Label, as_label, fingerprint

MOST_POINTS = 10**5


class Point(NamedTuple):
    """One combination of the conditions."""

    values: dict[str, Any]  # as the user's functions get them
    labels: dict[str, Label]  # as they are shown and stored

    def stream(self) -> bytes:
        """What seeds the point: its labels alone, in whatever order the conditions were listed."""
        return fingerprint(tuple(sorted(self.labels.items()))).encode()

    def __str__(self) -> str:
        return ", ".join(f"{name}={label!r}" for name, label in self.labels.items()) or "the study's only point"


def read_grid(grid: Any) -> tuple[list[Point], tuple[int, ...]]:
    """The points and their shape: every combination of a mapping's levels, or the rows of a list or a frame."""
    if grid is None or isinstance(grid, Mapping):
        axes = {name: _levels(name, levels) for name, levels in (grid or {}).items()}
        shape = tuple(map(len, axes.values()))
        _check_size(math.prod(shape))
        rows = [dict(zip(axes, levels, strict=True)) for levels in itertools.product(*axes.values())]
    else:
        listed = _listed(rows_of(grid) if hasattr(type(grid), "columns") else grid)
        if listed is None or not all(isinstance(row, Mapping) and row.keys() == listed[0].keys() for row in listed):
            raise TypeError(
                "grid must be a dict of each condition's levels, a frame, or a list of dicts with the same keys"
            )
        _check_size(len(listed))
        shape, rows = (len(listed),), [{name: _level(name, row[name]) for name in listed[0]} for row in listed]
    for name in rows[0]:
        if not isinstance(name, str):
            raise TypeError(f"the grid's names are passed as keywords, so they must be text, not {name!r}")
    points = [
        Point({k: level.value for k, level in row.items()}, {k: level.label for k, level in row.items()})
        for row in rows
    ]
    _require_distinct(points)
    return points, shape


class _Level(NamedTuple):
    label: Label
    value: Any


def _levels(name: str, levels: Any) -> list[_Level]:
    """A condition's levels. A mapping labels them, and one value stands for itself."""
    if isinstance(levels, Mapping):
        return [_Level(_level(name, label).label, value) for label, value in levels.items()]
    if isinstance(levels, Set):
        raise TypeError(f"grid[{name!r}] is a set, whose order may change from run to run; give a list")
    listed = _listed(levels)
    return [_level(name, value) for value in ([levels] if listed is None else listed)]


def _level(name: str, value: Any) -> _Level:
    try:
        return _Level(as_label(value), value)
    except TypeError as error:
        remedy = f"label such levels with a dict, as in grid={{{name!r}: {{'first': ..., 'second': ...}}}}"
        raise TypeError(f"in the grid's {name!r}, {error}: {remedy}") from None


def _listed(items: Any) -> list[Any] | None:
    """The items, up to one more than a grid may have; None for text or anything else that is one value."""
    if isinstance(items, str) or not isinstance(items, Iterable) or getattr(items, "ndim", 1) == 0:
        return None
    return list(itertools.islice(items, MOST_POINTS + 1))


def _check_size(points: int) -> None:
    if not 1 <= points <= MOST_POINTS:
        raise ValueError(f"grid must have from 1 to {MOST_POINTS} points, but has {'more' if points else 'none'}")


def _require_distinct(points: list[Point]) -> None:
    seen = set()
    for point in points:
        if (stream := point.stream()) in seen:
            raise ValueError(f"the grid has the point {point} twice; raise replicates for more draws there")
        seen.add(stream)
