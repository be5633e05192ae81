from typing import Any

from umpbt._support.typing import FloatArray, IntArray

SUM_UNIT: float

def inner_edges(bins: IntArray, unit: float) -> FloatArray: ...
def add_up(values: FloatArray, not_finite: IntArray, histogram: Any) -> FloatArray: ...
