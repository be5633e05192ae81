from typing import Any

import numpy as np

SUPPORTED: tuple[str, ...]
SIMD: str
C_FUNCTIONS: tuple[str, ...]

def kernels(module: str, simd: str = ...) -> Any: ...
def make_ufuncs(simd: str) -> dict[str, np.ufunc]: ...
def __getattr__(name: str) -> np.ufunc: ...
