"""A broadcast grid as sources, in which points that differ only in their threshold share their draws."""

from __future__ import annotations

import hashlib
import math
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from umpbt._support.arrays import unravel
from umpbt._support.immutable import Selection
from umpbt.simulation._engine.description import Description, Label, as_label

MOST_POINTS = 10**7
MOST_BINNED_POINTS = 10**4  # each point's histogram takes some 20 KB
THRESHOLDS_AT_ONCE = 16  # any more are left to another source, which draws the same numbers again
BLOCK_WORK = 2**17  # held in memory at once, in units of about 10 ns: the cost of one cell of a table


class Layout:
    """The grid as a matrix, with a row for each population and a column for each threshold that shares its draws.

    A source is part of a row, and the totals list the points row by row.
    """

    def __init__(self, grid: tuple[int, ...], drawn: tuple[int, ...]) -> None:
        self.grid, self.drawn = grid, (1,) * (len(grid) - len(drawn)) + drawn
        self.order = sorted(range(len(grid)), key=lambda axis: self.drawn[axis] == 1)
        self.populations = math.prod(drawn)
        self.thresholds = math.prod(n for n, own in zip(grid, self.drawn, strict=True) if own == 1)
        self.starts = range(0, self.thresholds, THRESHOLDS_AT_ONCE)  # of the sources in a row

    @property
    def binned(self) -> bool:
        """Whether the grid is small enough for quantiles."""
        return math.prod(self.grid) <= MOST_BINNED_POINTS

    def points(self) -> list[int]:
        """How many each source has."""
        return [min(THRESHOLDS_AT_ONCE, self.thresholds - start) for start in self.starts] * self.populations

    def row(self, source: int) -> int:
        """The source's population."""
        return source // len(self.starts)

    def population(self, row: int) -> Selection:
        """What picks one population out of arrays that do not vary with the threshold."""
        return Selection(self.drawn, np.unravel_index(row, self.drawn) if self.drawn else ())

    def selection(self, source: int) -> Selection:
        """What picks the source's points out of arrays on the grid, along one axis."""
        row, part = divmod(source, len(self.starts))
        columns = np.arange(self.starts[part], min(self.starts[part] + THRESHOLDS_AT_ONCE, self.thresholds))
        index = unravel(row * self.thresholds + columns, self._sorted_grid()) if self.grid else ()
        return Selection(self.grid, tuple(index[self.order.index(axis)] for axis in range(len(self.grid))))

    def streams(self, numbers: Callable[[Selection], list[Any]]) -> list[bytes]:
        """What seeds each population: the `numbers` that define it, and how many before it have the same."""
        seen, streams = Counter[bytes](), []
        for row in range(self.populations):
            digest = hashlib.sha256(np.concatenate(numbers(self.population(row)), axis=None).tobytes()).digest()
            streams.append(b"%b %d" % (digest, seen[digest]))
            seen[digest] += 1
        return streams

    def to_grid(self, values: NDArray[Any]) -> NDArray[Any]:
        """A view of the listed points as the grid. Further axes stay last."""
        folded = values.reshape((*self._sorted_grid(), *values.shape[1:]))
        return folded.transpose((*map(self.order.index, range(len(self.grid))), *range(len(self.grid), folded.ndim)))

    def describe(
        self, settings: dict[str, Label], conditions: Mapping[str, ArrayLike], method: str, points: list[int]
    ) -> Description:
        """The study as a list of its points, for a checkpoint."""
        listed = {name: np.broadcast_to(x, self.grid).transpose(self.order).ravel() for name, x in conditions.items()}
        labels = {name: tuple(map(as_label, values)) for name, values in listed.items()}
        return Description(settings, labels, (sum(points),), (method,), tuple(points))

    def _sorted_grid(self) -> tuple[int, ...]:
        return tuple(self.grid[axis] for axis in self.order)
