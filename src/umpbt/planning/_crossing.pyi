from collections.abc import Callable
from typing import Any

def find_crossing(power_at: Callable[[Any], Any], wanted: Any, least: Any, most: Any, roughly: bool = ...) -> Any: ...
