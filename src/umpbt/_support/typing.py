"""Type names shared across the package."""

from collections.abc import Sequence
from typing import Any, Literal, Protocol, TypeAlias, TypedDict, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Real: TypeAlias = float | np.floating | np.integer
Numbers: TypeAlias = np.ndarray | Sequence[Any]
FloatArray: TypeAlias = NDArray[np.float64]
IntArray: TypeAlias = NDArray[np.int64]
Float: TypeAlias = np.float64 | FloatArray
Bool: TypeAlias = np.bool_ | NDArray[np.bool_]
Alternative: TypeAlias = Literal["two-sided", "greater", "less"]


class DesignOptions(TypedDict, total=False):
    """The keywords of `Model.design`."""

    alpha: ArrayLike | None
    gamma: ArrayLike | None
    log_gamma: ArrayLike | None
    alternative: Alternative | None
    workers: int


class Holder(Protocol):
    """A container with labels or chunks of its own, which ufuncs hand back: a Series, DataArray or Dask array."""

    @property
    def name(self) -> Any: ...

    def __array_ufunc__(self, ufunc: Any, method: Any, /, *inputs: Any, **options: Any) -> Any: ...


Container = TypeVar("Container", bound=Holder)
