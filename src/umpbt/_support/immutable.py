"""Objects whose attributes, arrays included, cannot be changed."""

from collections.abc import Callable
from typing import Any, Generic, NoReturn, Self, TypeVar, overload

import numpy as np

from umpbt._support.threads import on_threads

T = TypeVar("T")


def frozen(value: T) -> T:
    """The value, made read-only in place if it is an array."""
    if isinstance(value, np.ndarray):
        value.flags.writeable = False
    return value


class Immutable:
    """A base whose constructors set attributes through `_set`, and hand over any arrays in doing so."""

    _workers = 1  # threads for the lazy attributes

    def _set(self, **attributes: object) -> None:
        for value in attributes.values():
            if type(value) is np.ndarray:
                value.flags.writeable = False
        self.__dict__.update(attributes)

    @classmethod
    def _trusted(cls, **attributes: object) -> Self:
        """An instance with these attributes, unchecked."""
        instance = cls.__new__(cls)
        instance._set(**attributes)
        return instance

    def __setstate__(self, state: dict[str, object]) -> None:
        self._set(**state)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")


class lazy(Generic[T]):
    """An attribute computed when first read. Unlike `cached_property` in Python 3.11, it takes no lock."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type) -> T: ...
    def __get__(self, instance: object, owner: type) -> Self | T:
        if instance is None:
            return self
        workers = getattr(instance, "_workers", 1)
        value = instance.__dict__[self._compute.__name__] = frozen(
            self._compute(instance) if workers == 1 else on_threads(workers, self._compute, instance)
        )
        return value
