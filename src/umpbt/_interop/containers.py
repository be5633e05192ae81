"""Handing answers back in the container that the data came in, and putting off those for lazy data."""

import functools
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from umpbt._interop.labels import Labelled, Labels, fit_to_shape, is_a, labels_of
from umpbt._support.arrays import is_lazy


def is_deferred(value: Any) -> bool:
    """Whether these values do not exist yet: a Dask collection, or a Polars expression."""
    return is_lazy(value.values if isinstance(value, Labelled) else value) or is_a(value, "polars", "Expr")


def like(arguments: Sequence[Any], values: Any, labels: Labels) -> Any:
    """The values in the container of the first argument that can hold them. A null or a mask marks what is missing."""
    labels = fit_to_shape(labels, values.shape)
    for given in arguments:
        if is_a(given, "xarray", "DataArray") and all(axis.by_name for axis in labels):
            indexes = {axis.name: axis.index for axis in labels if axis.index is not None}
            in_order = given is next(filter(labels_of, arguments), given)  # so that its other coordinates still apply
            coordinates = indexes | dict(given.coords) if in_order else indexes
            return type(given)(values, coordinates, [axis.name for axis in labels], given.name)
        if is_lazy(values) or len(getattr(given, "shape", ())) != values.ndim:
            continue
        if is_a(given, "pandas", "Series") or is_a(given, "pandas", "DataFrame"):
            name = {"name": given.name} if values.ndim == 1 else {}
            return type(given)(values, *(axis.index for axis in labels or labels_of(given)), **name, copy=False)
        if is_a(given, "polars", "Series"):
            return type(given)(given.name, values, nan_to_null=True)
        if is_a(given, "polars", "DataFrame"):
            return type(given)(values, list(labels[1].index), orient="row").fill_nan(None)
    if any(is_a(given, "pyarrow", kind) for given in arguments for kind in ("Array", "ChunkedArray")):
        return sys.modules["pyarrow"].array(values, from_pandas=True) if values.ndim == 1 else values
    masks = [np.ma.getmaskarray(given) for given in arguments if isinstance(given, np.ma.MaskedArray)]
    if masks and not is_lazy(values):
        return np.ma.array(values, mask=functools.reduce(np.logical_or, masks, np.zeros(values.shape, bool)))
    return values


def defer(function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    """`function(*arguments)`, piece by piece once the deferred arguments' values are asked for."""
    arguments = [value.values if isinstance(value, Labelled) else value for value in arguments]
    deferred = {k: value for k, value in enumerate(arguments) if is_deferred(value)}
    first = next(iter(deferred.values()))
    if hasattr(first, "map_blocks"):
        dask = sys.modules["dask.array"]
        blocks = dask.broadcast_arrays(*(dask.asanyarray(value) for value in arguments))
        return dask.map_blocks(function, *blocks, meta=np.empty((0,) * blocks[0].ndim))

    def on_columns(*columns: Any) -> Any:
        found = dict(zip(deferred, columns, strict=True))
        return function(*(found.get(k, value) for k, value in enumerate(arguments)))

    if hasattr(first, "map_partitions"):
        return sys.modules["dask.dataframe"].map_partitions(on_columns, *deferred.values(), meta=(first.name, float))
    polars = sys.modules["polars"]
    rowwise = all(k in deferred or not np.ndim(value) for k, value in enumerate(arguments))
    return polars.map_batches(
        list(deferred.values()), lambda columns: on_columns(*columns), polars.Float64, is_elementwise=rowwise
    )
