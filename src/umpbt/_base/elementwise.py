"""The boundary between users' containers and formulas on plain arrays: aligning, checking, and handing back."""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from umpbt._interop.containers import defer, is_deferred, like
from umpbt._interop.labels import Labels, align, labels_of, require_order
from umpbt._support.arrays import PLAIN, as_floats, unravel
from umpbt._support.evaluate import evaluate, noting_nan
from umpbt._support.immutable import Selection
from umpbt._support.validation import Domain, common_shape

SMALL = 4096  # elements; checking these many first costs less than noting NaN


class Formula(NamedTuple):
    """A function of float64 arrays, with the name and domain of each argument."""

    function: Callable[..., Any]
    names: tuple[str, ...]
    domains: tuple[Domain, ...]
    nan_outside_domains: bool = True  # as kernels give, so that the checks need to run only after a NaN
    shape: tuple[int, ...] = ()  # of the model or design that the function is a method of
    labels: Labels = ()

    def __call__(self, *given: Any) -> Any:
        """The function's values, in the container that the arguments came in."""
        if PLAIN.issuperset(map(type, given)):
            return self._on_values(given)
        require_order(self.names[0], labels_of(given[0]), self.labels)
        labels, aligned = align(self.labels, **dict(zip(self.names, given, strict=True)))
        arguments = list(aligned.values())
        if not any(map(is_deferred, arguments)):
            return like(given, self._on_values(arguments), labels)
        positions = np.arange(math.prod(self.shape)).reshape(self.shape)
        pending = defer(self._on_piece, [*arguments, positions])
        return like(given, pending, labels) if labels else pending

    def _on_values(self, given: Any) -> Any:
        if self.nan_outside_domains and getattr(given[0], "size", 0) + getattr(given[-1], "size", 0) > SMALL:
            values = [as_floats(value, name)[()] for value, name in zip(given, self.names, strict=True)]
            common_shape(**dict(zip(self.names, values, strict=True)), parameters=self)
            answer, gave_nan = noting_nan(self.function, values)
            if gave_nan:
                self._checked(values)
            return answer
        return self.function(*self._checked(given))

    def _checked(self, given: Any) -> list[Any]:
        return list(map(Domain.view, self.domains, given, self.names))

    def _on_piece(self, *pieces: Any) -> Any:
        """Deferred data cannot be checked ahead, so an invalid element gives NaN."""
        *given, positions = pieces
        own = Selection(self.shape, unravel(positions, self.shape)).of(self) if self.shape else self
        values = map(as_floats, given, self.names)
        valid = (np.where(domain.outside(x), np.nan, x) for domain, x in zip(own.domains, values, strict=True))
        return like(given, np.asarray(own.function(*valid)), ())


def of_kernel(kernel: np.ufunc, **domains: Domain) -> Formula:
    """The formula of a kernel that takes these arguments."""
    return Formula(functools.partial(_run, kernel), tuple(domains), tuple(domains.values()))


def _run(kernel: np.ufunc, *arguments: Any) -> Any:
    return evaluate(kernel, arguments)
