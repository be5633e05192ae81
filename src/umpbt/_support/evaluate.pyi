from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from typing_extensions import TypeVar

from umpbt._support.typing import Float

_Outputs = TypeVar("_Outputs", default=Float)  # as for a ufunc, the caller knows what comes back

def evaluate(ufunc: np.ufunc, arguments: tuple[Any, ...]) -> _Outputs: ...  # type: ignore[type-var]
def noting_nan(function: Callable[..., Any], arguments: Iterable[Any]) -> tuple[Any, bool]: ...
