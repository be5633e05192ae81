from collections.abc import Callable
from typing import Any

def first_whole(holds: Callable[[Any], Any], low: Any, high: Any, guess: Any, longest_stride: float = ...) -> Any: ...
