"""`umpbt.special` inside `numba.njit`. Numba calls `register` itself, through an entry point.

Compiled code refers to the C interface by symbol name and not by address, so it can be cached.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite.binding import add_symbol
from numba import types
from numba.core.typing.templates import infer, infer_global, make_overload_template
from numba.extending import get_cython_function_address, register_jitable

from umpbt import _core

REAL = (types.Boolean, types.Integer, types.Float)


def _external(name: str, signature: Any) -> Any:
    add_symbol(f"umpbt_{name}", get_cython_function_address("umpbt._core", name))
    return types.ExternalFunction(f"umpbt_{name}", signature)


_pointer = types.CPointer(types.float64)
_map_arrays = _external("map_arrays", types.void(types.intc, types.intp, *[_pointer, types.intp] * 3, _pointer))


@register_jitable  # type: ignore[untyped-decorator]
def _flatten(value: Any, out: Any) -> tuple[Any, int]:
    """Contiguous float64 values, and the step that walks them as if broadcast like `out`."""
    array = np.asarray(value, np.float64)
    if array.size == 1 or array.size == out.size:
        return array.ravel(), int(array.size > 1)
    return np.broadcast_to(array, (1, *out.shape)).ravel(), 1  # Numba cannot compile this for a shape of ()


@register_jitable  # type: ignore[untyped-decorator]
def _apply(function: int, first: Any, second: Any, third: Any) -> Any:
    out = np.empty(np.broadcast_shapes(np.shape(first), np.shape(second), np.shape(third)))
    (a, a_step), (b, b_step), (c, c_step) = _flatten(first, out), _flatten(second, out), _flatten(third, out)
    _map_arrays(function, out.size, a.ctypes, a_step, b.ctypes, b_step, c.ctypes, c_step, out.ctypes)
    return out


def _teach(function: int, ufunc: np.ufunc) -> None:
    scalar = _external(ufunc.__name__, types.float64(*[types.float64] * ufunc.nin))

    def implement(*arguments: Any) -> Callable[..., Any] | None:
        if len(arguments) != ufunc.nin or not all(isinstance(getattr(a, "dtype", a), REAL) for a in arguments):
            return None
        if all(isinstance(argument, REAL) for argument in arguments):
            return lambda *arguments: scalar(*arguments)
        if ufunc.nin == 2:
            return lambda *arguments: _apply(function, arguments[0], arguments[1], 0.0)
        return lambda *arguments: _apply(function, *arguments)

    # What `numba.extending.overload` does, but keyed on a plain function: Numba would otherwise see a
    # ufunc, and turn a call on arrays into a loop of scalar calls.
    template = make_overload_template(implement, implement, {}, strict=False, inline="never")
    infer_global(ufunc, types.Function(infer(template)))


def register() -> None:
    """Teach Numba each public ufunc, for numbers and for arrays."""
    for function, name in enumerate(_core.C_FUNCTIONS):
        _teach(function, getattr(_core, name))
