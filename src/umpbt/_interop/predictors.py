"""A regression's named columns and its response, from a frame, a mapping or an array."""

from collections.abc import Hashable, Mapping
from typing import Any

import narwhals.stable.v2 as nw

from umpbt._interop.columns import Frame, collect
from umpbt._interop.labels import Labelled, Labels, align, labels_of
from umpbt._support.arrays import as_floats
from umpbt._support.typing import FloatArray


def read_regression(predictors: Any, response: Any) -> tuple[dict[Hashable, FloatArray], FloatArray]:
    """The columns by name, and the response in the order of their rows. Text names the column that is the response."""
    columns, rows = _columns(predictors)
    if isinstance(response, str):
        if response not in columns:
            raise ValueError(f"y must be numbers or name a column of X, which has {list(columns)[:20]}: {response!r}")
        response = columns.pop(response)
    elif len(getattr(response, "shape", ())) == 2 and response.shape[1] == 1:
        column, own_rows = _columns(response)
        response = Labelled(column.popitem()[1], own_rows)
    named = {**{f"X[{name!r}]": column for name, column in columns.items()}, "y": response}
    values = {name: as_floats(value, name) for name, value in align(rows, **named)[1].items()}
    first = next(iter(values))
    for name, value in values.items():
        if value.ndim != 1:
            raise ValueError(f"{name} must have one dimension, but has shape {value.shape}")
        if len(value) != len(values[first]):
            raise ValueError(f"{name} has {len(value)} rows, but {first} has {len(values[first])}")
    *numbers, response = values.values()
    return dict(zip(columns, numbers, strict=True)), response


def _columns(table: Any) -> tuple[dict[Hashable, Any], Labels]:
    """The columns by name, and the labels of their rows."""
    if isinstance(table, Mapping):
        return dict(table), ()
    table = nw.to_native(table, pass_through=True)
    labels = labels_of(table)
    if nw.dependencies.is_pandas_dataframe(table) or isinstance(
        nw.from_native(table, pass_through=True), nw.DataFrame | nw.LazyFrame
    ):
        frame = Frame(table, "X")
        data, names = collect(frame.data), frame.names
        for name, dtype in zip(names, data.schema.dtypes(), strict=True):
            if not dtype.is_numeric() and dtype not in (nw.Boolean, nw.Object, nw.Unknown):
                raise TypeError(f"X[{name!r}] must hold numbers, not {dtype}; make indicator columns of a category")
        columns = [column.to_numpy() for column in data.iter_columns()]
    else:
        if (matrix := as_floats(table, "X")).ndim != 2:
            raise ValueError(f"X must have a row for each observation and a column for each predictor: {matrix.shape}")
        columns = list(matrix.T)
        names = list(range(len(columns)) if not labels or labels[1].index is None else labels[1].index)
    if len(set(names)) < len(names):
        raise ValueError(f"X has more than one column named {next(n for n in names if names.count(n) > 1)!r}")
    return dict(zip(names, columns, strict=True)), labels[:1]
