from collections.abc import Callable
from typing import Any

def carry(
    increment_of: Callable[[float], tuple[float, Any]],
    amounts: Any,
    least: Any,
    most: Any,
    cuts: Any,
    moves: Any,
    farthest: float,
    rates: Any,
) -> tuple[float, Any] | None: ...
