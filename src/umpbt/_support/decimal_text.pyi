import numpy as np

from umpbt._support.typing import FloatArray

def read_floats(items: np.ndarray, numbers: FloatArray) -> list[int]: ...
