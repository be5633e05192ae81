"""Checking arguments, with errors that name the argument, the value, its place and what is allowed."""

import math
import sys
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._support.arrays import as_floats, is_container, is_lazy
from umpbt._support.checks import Unchecked, admit_plain, any_outside, plainly_inside
from umpbt._support.evaluate import evaluate
from umpbt._support.typing import Float

Choice = TypeVar("Choice")

TINY = math.ulp(0)
HUGE = sys.float_info.max


class NoUMPBTError(ValueError):
    """No uniformly most powerful Bayesian test exists for the threshold that was asked for."""

    __module__ = "umpbt"


def first_index(faulty: ArrayLike) -> tuple[int, ...]:
    """The index of the first true element."""
    return tuple(map(int, np.unravel_index(np.argmax(faulty), np.shape(faulty))))


def describe_first(faulty: ArrayLike, name: str, values: ArrayLike) -> str:
    """The first faulty value and its place after broadcasting, as in "y[3] is -1"."""
    index = first_index(faulty)
    place = f"[{', '.join(map(str, index))}]" if index else ""
    value = repr(float(np.broadcast_to(values, np.shape(faulty))[index])).removesuffix(".0")
    return f"{name}{place} is {value}"


def refuse(faulty: ArrayLike, name: str, values: ArrayLike, allowed: str, error: type[ValueError] = ValueError) -> None:
    """Raise if any element is faulty."""
    if faulty is not np.False_ and np.any(faulty):
        raise error(f"{name} must be {allowed}, but {describe_first(faulty, name, values)}")


def refuse_level(unmatched: Any, alpha: Float, limits: Float, given: str = "these parameters") -> None:
    """Raise for the first α that is too large to match, with the limit that applies to it."""
    limit = np.broadcast_to(limits, np.shape(unmatched))[first_index(unmatched)]
    refuse(unmatched, "alpha", alpha, f"below {limit:.4g} for a UMPBT to exist with {given}", NoUMPBTError)


def holds_anywhere(flags: Any) -> bool:
    """`np.any`, without its cost on one flag."""
    return bool(flags.any() if flags.ndim else flags)


def check_choice(value: Choice, name: str, choices: Collection[object]) -> Choice:
    """The value, if it is one of the named options."""
    if not isinstance(value, str) or value not in choices:
        error = ValueError if isinstance(value, str) else TypeError
        raise error(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}")
    return value


def check_flags(**flags: object) -> None:
    """Refuse anything but truth values, such as the text "False"."""
    for name, flag in flags.items():
        if not isinstance(flag, (int, np.bool_)):
            raise TypeError(f"{name} must be True or False, not {flag!r}")


def common_shape(**arguments: Any) -> tuple[int, ...]:
    """The shape that the named arrays and numbers broadcast to."""
    shapes = {name: value.shape for name, value in arguments.items() if getattr(value, "shape", ())}
    try:
        return np.broadcast_shapes(*shapes.values()) if shapes else ()
    except ValueError:
        listed = ", ".join(f"{name} {shape}" for name, shape in shapes.items())
        raise ValueError(f"these shapes do not broadcast together: {listed}") from None


@dataclass(frozen=True, slots=True)
class Domain:
    """The numbers from `low` to `high` inclusive, described by `allowed`. NaN passes only if `missing`."""

    allowed: str
    low: float = -HUGE
    high: float = HUGE
    whole: bool = False
    missing: bool = False

    def view(self, value: object, name: str) -> Float:
        """The checked value as float64, perhaps in the caller's own array."""
        if (plain := plainly_inside(value, self)) is not None:
            return plain
        values = as_floats(value, name)
        if any_outside(values, self):
            faulty = (values < self.low) | (values > self.high) | (np.isnan(values) & (not self.missing))
            refuse(faulty | (np.floor(values) < values) if self.whole else faulty, name, values, self.allowed)
        return values if values.ndim else values[()]

    def copy(self, value: object, name: str) -> Float:
        """The checked value as float64 that the caller cannot change, for an object to keep."""
        if (plain := admit_plain(value, self, name)) is not None:
            return evaluate(_core.second, (0.0, plain)) if isinstance(plain, Unchecked) else plain
        values = self.view(value, name)
        if isinstance(values, np.ndarray) and (values is value or not values.flags.owndata or is_container(value)):
            return values.copy()
        return values

    def admit(self, value: Any, name: str) -> Any:
        """The value as an argument for `evaluate`, which checks plain arrays itself.

        Containers stay as they are, and lazy data passes unchecked.
        """
        if (plain := admit_plain(value, self, name)) is not None:
            return plain
        if not is_container(value):
            return self.view(value, name)
        if is_lazy(value):
            return value
        values = self.view(value, name)
        if not np.can_cast(np.asarray(value).dtype, np.float64):
            return _core.second((value == 0) * 1.0, values)  # the same container, of float64
        return value


FINITE = Domain("finite")
POSITIVE = Domain("positive and finite", low=TINY)
NON_NEGATIVE = Domain("at least 0 and finite", low=0)
OPEN_UNIT = Domain("strictly between 0 and 1", TINY, math.nextafter(1, 0))
EXTENDED = Domain("a number or an infinity", -math.inf, math.inf)
REAL_DATA = Domain("a number", -math.inf, math.inf, missing=True)
NON_NEGATIVE_DATA = Domain("at least 0", 0, math.inf, missing=True)
