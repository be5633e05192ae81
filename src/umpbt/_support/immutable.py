"""Objects whose attributes, arrays included, cannot be changed."""

import copy
import dataclasses
from collections.abc import Callable
from types import MethodType
from typing import Any, Generic, NamedTuple, Self, TypeVar, overload

import numpy as np

from umpbt._support.threads import on_threads

T = TypeVar("T")


def frozen(value: T) -> T:
    """The value, made read-only in place if it is an array or a tuple of them."""
    if isinstance(value, np.ndarray):
        value.flags.writeable = False
    elif isinstance(value, tuple):
        for part in value:
            frozen(part)
    return value


class Immutable:
    """A base whose constructors set attributes through `_set`, and hand over any arrays in doing so."""

    _workers = 1  # threads for the lazy attributes

    def _set(self, **attributes: object) -> None:
        for value in attributes.values():
            if isinstance(value, (np.ndarray, tuple)):
                frozen(value)
        self.__dict__.update(attributes)

    def __setstate__(self, state: dict[str, object]) -> None:
        self._set(**state)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")


class lazy(Generic[T]):
    """An attribute computed when first read. Unlike `cached_property` in Python 3.11, it takes no lock."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: Immutable, owner: type) -> T: ...
    def __get__(self, instance: Immutable | None, owner: type) -> Self | T:
        if instance is None:
            return self
        workers = instance._workers
        value = self._compute(instance) if workers == 1 else on_threads(workers, self._compute, instance)
        instance.__dict__[self._compute.__name__] = frozen(value)
        return value


class Selection(NamedTuple):
    """Some elements of objects whose arrays all broadcast to one shape, such as a result, its design and its model."""

    shape: tuple[int, ...]
    key: tuple[Any, ...]  # a NumPy index
    labels: tuple[Any, ...] = ()  # of the elements that are kept

    def of(self, value: Any, own_axes: int = 0) -> Any:
        """The same kind of object, for those elements alone. An array's last `own_axes` are kept whole."""
        if isinstance(value, np.ndarray) and value.ndim > own_axes:
            whole = np.broadcast_to(value, self.shape + value.shape[value.ndim - own_axes :])
            return whole[(*self.key, *[slice(None)] * own_axes)]
        if isinstance(value, tuple):
            return getattr(value, "_make", tuple)(map(self.of, value))
        if isinstance(value, MethodType):
            return MethodType(value.__func__, self.of(value.__self__))
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            fields = dataclasses.fields(value)
            return dataclasses.replace(value, **{field.name: self.of(getattr(value, field.name)) for field in fields})
        return value.__select__(self) if isinstance(value, Elementwise) and value.shape else value


class Elementwise(Immutable):
    """An object that stands for an array of its kind: every array among its attributes broadcasts to `shape`."""

    shape: tuple[int, ...]
    labels: tuple[Any, ...] = ()

    def _own_axes(self, attribute: str) -> int:
        """How many last axes of an array belong to each element."""
        return 0

    def __select__(self, selection: Selection) -> Self:
        state = {
            name: selection.of(part, self._own_axes(name)) for name, part in vars(self).items() if name != "labels"
        }
        shape = np.shape(selection.of(np.broadcast_to(0, selection.shape)))
        selected = copy.copy(self)
        selected.__setstate__({**state, "shape": shape, "labels": selection.labels})
        return selected
