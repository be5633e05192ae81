"""Turning what users hold into float64."""

import sys
from typing import Any

import numpy as np

from umpbt._typing import FloatArray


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


def row_labels(value: object) -> Any:
    """A pandas Series's index, else None."""
    pandas = sys.modules.get("pandas")
    return value.index if pandas and isinstance(value, pandas.Series) else None
