"""Turning what users hold into float64."""

import sys
from typing import Any

import numpy as np

from umpbt._support.typing import FloatArray

PLAIN = frozenset([float, int, np.float64, np.ndarray, list, type(None)])  # the usual types, which have no labels


def is_container(value: object) -> bool:
    """Whether ufuncs hand this object's own type back: a Series, DataArray, masked array, Dask array and so on."""
    return type(value) is not np.ndarray and hasattr(value, "__array_ufunc__") and not isinstance(value, np.generic)


def is_lazy(value: Any) -> bool:
    """Whether reading the values would start a computation, by Dask's collection protocol."""
    return hasattr(value, "__dask_graph__") and value.__dask_graph__() is not None


def as_floats(value: object, name: str) -> FloatArray:
    """The values as float64, with NaN for those that are missing. This may be the caller's own array."""
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} must be a number or a rectangular array of numbers") from error
    if isinstance(value, np.ma.MaskedArray):
        array = np.where(np.ma.getmaskarray(value), np.nan, array) if array.dtype.kind in "biufO" else array
    if array.dtype.kind == "O" and value is not None:
        return _objects_as_floats(array, name)
    if array.dtype.kind not in "biuf":
        found = f"an array of {array.dtype}" if array.ndim else repr(value)
        raise TypeError(f"{name} must hold real numbers, not {found}")
    if array.itemsize > 8:
        with np.errstate(all="ignore"):
            return array.astype(np.float64)
    return array.astype(np.float64, copy=False)


def _objects_as_floats(array: np.ndarray, name: str) -> FloatArray:
    if pandas := sys.modules.get("pandas"):
        array = np.where(pandas.isna(array), None, array)  # type: ignore[call-overload]
    for kind in set(map(type, array.flat)):
        if kind is not type(None) and (issubclass(kind, str | bytes | complex) or not hasattr(kind, "__float__")):
            raise TypeError(f"{name} must hold real numbers, not {kind.__name__}")
    try:
        return array.astype(np.float64)
    except OverflowError as error:
        raise ValueError(f"{name} holds a number too large for float64") from error


def row_labels(value: Any) -> Any:
    """The index of a pandas Series, or of a one-dimensional DataArray that has one; else None."""
    return None if type(value) in PLAIN or getattr(value, "ndim", 0) != 1 else last_index(value)


def last_index(value: Any) -> Any:
    """The index of a pandas Series, or of a DataArray's last dimension; else None."""
    pandas, xarray = sys.modules.get("pandas"), sys.modules.get("xarray")
    if xarray and isinstance(value, xarray.DataArray) and value.ndim:
        return value.indexes.get(value.dims[-1])
    return value.index if pandas and isinstance(value, pandas.Series) else None


def shared_labels(names: tuple[str, ...], *values: object) -> Any:
    """The row labels, if any, of arguments that are paired by position, and so must agree in them."""
    for value in values:
        if type(value) not in PLAIN:
            break
    else:
        return None
    indexes = {name: index for name, index in zip(names, map(row_labels, values), strict=True) if index is not None}
    first = next(iter(indexes), "")
    for name, index in indexes.items():
        if not index.equals(indexes[first]):
            raise ValueError(
                f"{first} and {name} must have the same index, in the same order. Reindex one like the other, "
                "or pass .to_numpy() to pair them by position"
            )
    return indexes.get(first)
