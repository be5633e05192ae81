"""Calling users' vectorised functions, and finding their roots with SciPy."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from umpbt._support.arrays import as_floats
from umpbt._support.typing import FloatArray

Function: TypeAlias = Callable[..., Any]


def require_function(function: Any, name: str) -> Function:
    """The function, if it is one."""
    if not callable(function):
        raise TypeError(f"{name} must be a function, not {function!r}")
    return function  # type: ignore[no-any-return]


@np.errstate(all="ignore")
def call(function: Function, name: str, *arguments: Any) -> FloatArray:
    """The function's float64 values, one for each element of the broadcast arguments."""
    arrays = [np.asarray(argument, float) for argument in arguments]
    shape = np.broadcast(*arrays).shape if len(arrays) > 1 else arrays[0].shape
    # NumPy rounds some functions of scalars differently, and the caller's data must not be written to.
    views = [np.atleast_1d(array).view() for array in arrays]
    for view in views:
        view.flags.writeable = False
    values = as_floats(function(*views), name)
    if values.shape != (shape or (1,)):
        raise ValueError(f"{name} must be vectorised, but gave shape {values.shape} for arguments of shape {shape}")
    return values.reshape(shape)


@np.errstate(all="ignore")
def root_between(
    residual: Function, start: Any, end: Any, *arguments: Any, tolerance: float = 1e-15, known: Any = ()
) -> FloatArray:
    """Each root of `residual(x, *arguments)`, to a share of its bracket's width; NaN where the signs agree.

    `known` may hold the residuals at `start` and at `end`, which spares two calls in seven.
    """
    from scipy.optimize.elementwise import find_root

    def scaled(x: Any, *more: Any) -> Any:
        unit, *arguments = more
        x = x * unit
        values = [value for place, value in zip((start, end), known, strict=False) if np.array_equal(x, place)]
        return np.clip(values[0] if values else residual(x, *arguments), -1e150, 1e150)

    if not np.size(start):
        return np.empty(0)
    unit = power_of_two(end / 2 - start / 2)
    bracket = np.minimum(start, end) / unit, np.maximum(start, end) / unit
    found = find_root(scaled, bracket, args=(unit, *arguments), tolerances={"xatol": tolerance}, maxiter=200)
    return np.where(found.success, found.x * unit, np.nan)


def filled(values: FloatArray) -> Any:
    """The values with each dip along the first axis filled to its lower rim. Only a single peak is left as it was."""
    return np.minimum(np.fmax.accumulate(values), np.fmax.accumulate(values[::-1])[::-1])


def power_of_two(x: Any) -> Any:
    """The largest power of two up to |x|, by which scaling and stepping are exact."""
    return np.ldexp(0.5, np.frexp(x)[1])
