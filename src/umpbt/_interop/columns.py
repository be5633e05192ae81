"""Counts from the named columns of any frame that Narwhals reads."""

import math
from collections.abc import Hashable
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from umpbt._interop.counts import COUNT, Counts, Names, as_labels
from umpbt._interop.labels import Axis
from umpbt._support.arrays import as_floats
from umpbt._support.typing import FloatArray

MOST_CELLS = 10**8  # 800 MB. Beyond that, a column is more likely to hold measurements than categories.
FILL_ZEROS = {"pandas": ".fillna(0)", "polars": ".fill_null(0).fill_nan(0)", "pyarrow": ".to_pandas().fillna(0)"}


class Frame:
    """A frame, perhaps lazy, whose columns Narwhals knows by their places, since pandas allows any names."""

    def __init__(self, native: Any, argument: str) -> None:
        self.argument = argument
        if nw.dependencies.is_pandas_dataframe(native):
            self.names: list[Any] = list(native.columns)
            self.data: Any = nw.from_native(native.set_axis(self.all_keys(), axis=1))
        else:
            is_arrow = nw.dependencies.is_pyarrow_table(native)  # which cannot group chunks whose categories differ
            self.data = nw.from_native(native.unify_dictionaries() if is_arrow else native)
            self.names = self.data.collect_schema().names()
            self.data = self.data.rename(dict(zip(self.names, self.all_keys(), strict=True)))

    def all_keys(self) -> list[str]:
        """Narwhals's names for the columns."""
        return list(map(str, range(len(self.names))))

    def keys(self, names: Names) -> list[str]:
        """Narwhals's names for these columns."""
        for name in listed(names):
            if self.names.count(name) != 1:
                raise ValueError(f"{self.argument} must have one column named {name!r}, but has {self.names[:20]}")
        return [str(self.names.index(name)) for name in listed(names)]

    def name(self, keys: list[str]) -> Any:
        """The caller's name for one column, or a list of several."""
        names = [self.names[int(key)] for key in keys]
        return names[0] if len(names) == 1 else names

    def numbers(self, columns: Any) -> FloatArray:
        """Some of the columns, which are to hold counts, as a matrix."""
        for key, dtype in columns.schema.items():
            if not dtype.is_numeric() and dtype not in (nw.Object, nw.Unknown):
                raise TypeError(
                    f"{self.argument} must hold real numbers in its column {self.name([key])!r}, not {dtype}"
                )
        cells = as_floats(columns.to_numpy(), self.argument)
        if (empty := np.isnan(cells).any(axis=0)).any():
            remedy = FILL_ZEROS.get(str(columns.implementation), FILL_ZEROS["pandas"])
            raise ValueError(
                f"{self.argument} has an empty cell in its column {self.name([columns.columns[empty.argmax()]])!r}. "
                f"If nothing was counted there, pass {self.argument}{remedy}"
            )
        return cells


def listed(names: Names) -> list[Any]:
    """The names of no column, one, or several. A tuple is one name."""
    return [] if names is None else [names] if isinstance(names, Hashable) else list(names)


def collect(data: Any) -> Any:
    """The frame in memory."""
    return data.collect() if isinstance(data, nw.LazyFrame) else data


def labels_in(data: Any, keys: list[str]) -> list[Any]:
    """Each row's label: a tuple, if several columns hold it."""
    parts = [data.get_column(key).to_list() for key in keys]
    return as_labels(parts[0] if len(parts) == 1 else zip(*parts, strict=True))


def read_long(frame: Frame, axes: list[list[str]], counts: list[str], unused: bool) -> Counts:
    """Cross-tabulate rows that each stand for a subject, or for as many as a column of counts says.

    Each axis is labelled by some columns. The last keeps its `unused` categories if that is true.
    """
    keys = [key for axis in axes for key in axis]
    data = frame.data.select(*keys, *counts)
    if counts:
        data = collect(data)
        COUNT.view(frame.numbers(data.select(counts))[:, 0], f"{frame.argument}[{frame.name(counts)!r}]")
        data = data.with_columns(nw.col(counts).cast(nw.Float64))
    size = nw.col(counts).sum() if counts else nw.len()
    cells = _labelled_rows(collect(data.group_by(keys, drop_null_keys=True).agg(size.alias("size"))), keys)
    lines = [_sorted_lines(frame, cells, axis, unused and axis is axes[-1]) for axis in axes]
    return _scatter(frame, lines, cells.get_column("size").to_numpy())._replace(origin=None if counts else "subjects")


def read_wide(frame: Frame, rows: list[str], counts: list[str], by: list[str]) -> Counts:
    """Take each row of the frame as a row of a table, in the frame's order."""
    data = _labelled_rows(collect(frame.data.select(*by, *rows, *counts)), by)
    cells, columns = frame.numbers(data.select(counts)), Axis(index=[frame.name([key]) for key in counts])
    if not rows:
        return Counts(cells, (Axis(), columns))
    if len(set(labels_in(data, by + rows))) < len(data):
        raise ValueError(
            f"{frame.argument} repeats a label in {frame.name(by + rows)!r}, so its rows are not those of a table. "
            "Name every column that holds labels; or, for one row to a subject or cell, the column of categories too"
        )
    labels = labels_in(data, rows)
    lines = [_sorted_lines(frame, data, by, False)] if by else []
    stack = _scatter(frame, [*lines, _lines(frame.name(rows), list(dict.fromkeys(labels)), labels)], cells)
    return Counts(stack.values, (*stack.labels, columns))


def _labelled_rows(data: Any, keys: list[str]) -> Any:
    """The rows that have a label in each of these columns. Polars and Arrow have NaN as well as null."""
    if floats := [key for key in keys if data.schema[key].is_float()]:
        data = data.with_columns(nw.col(floats).fill_nan(None))
    return data.drop_nulls(keys) if keys else data


def _lines(name: Any, levels: list[Any], labels: list[Any]) -> tuple[Axis, np.ndarray]:
    """An axis, and each label's place along it."""
    places = {level: place for place, level in enumerate(levels)}
    axis = Axis(tuple(name) if isinstance(name, list) else name, levels)
    return axis, np.fromiter(map(places.__getitem__, labels), np.intp, len(labels))


def _sorted_lines(frame: Frame, data: Any, keys: list[str], unused: bool) -> tuple[Axis, np.ndarray]:
    labels, orders = labels_in(data, keys), [_order(data.get_column(key)) for key in keys]
    present = set(labels)
    if len(keys) == 1:
        levels = [level for level in orders[0] if unused or level in present]
    else:
        levels = sorted(present, key=lambda level: [order[part] for order, part in zip(orders, level, strict=True)])
    return _lines(frame.name(keys), levels, labels)


def _order(column: Any) -> dict[Any, int]:
    """The rank of each category: as the column's type declares them, or else sorted, with text last."""
    if nw.is_ordered_categorical(column) or (column.dtype == nw.Categorical and column.implementation.is_pandas_like()):
        levels = column.cat.get_categories().to_list()
    else:
        levels = sorted(set(column.to_list()), key=lambda level: (isinstance(level, str), level))
    return {level: rank for rank, level in enumerate(levels)}


def _scatter(frame: Frame, lines: list[tuple[Axis, np.ndarray]], values: np.ndarray) -> Counts:
    """An array with the values in their places, and 0 wherever there is none."""
    axes, places = zip(*lines, strict=True)
    shape = (*(len(axis.index) for axis in axes), *values.shape[1:])
    if math.prod(shape) > max(MOST_CELLS, values.size):
        sizes = " by ".join(f"{len(axis.index):,} levels of {axis.name!r}" for axis in axes)
        raise ValueError(f"{frame.argument} would make over {MOST_CELLS:,} cells, with {sizes}. Group the values first")
    array = np.zeros(shape)
    array[places] = values
    return Counts(array, axes)
