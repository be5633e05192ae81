"""Objects whose attributes, arrays included, cannot be changed."""

import copy
import dataclasses
from types import MethodType
from typing import Any, NamedTuple, Self

import numpy as np

from umpbt._support.attributes import frozen, lazy, set_attributes

__all__ = ["Elementwise", "Immutable", "Selection", "frozen", "lazy"]


class Immutable:
    """A base whose constructors set attributes through `_set`, and hand over any arrays in doing so."""

    _workers = 1  # threads for the lazy attributes
    _set = set_attributes

    def __setstate__(self, state: dict[str, object]) -> None:
        self._set(**state)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")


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

    shape: tuple[int, ...] = ()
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
