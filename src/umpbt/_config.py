"""What this installation runs on."""

import platform

import numpy as np
import scipy

from umpbt import _core
from umpbt._support.report import report

__version__ = "0.2.0"


def show_config() -> None:
    """Print the versions in use, and the instruction set that the kernels run on.

    The best set that the CPU supports is picked at import. The environment variable ``UMPBT_SIMD``
    (``avx512``, ``avx2`` or ``baseline``) forces another.

    Examples
    --------
    >>> umpbt.show_config()  # doctest: +ELLIPSIS
    umpbt ...
      instruction set ...
    """
    rows = {
        "instruction set": _core.SIMD,
        "supported": ", ".join(_core.SUPPORTED),
        "machine": platform.machine(),
        "Python": platform.python_version(),
        "NumPy": np.__version__,
        "SciPy": scipy.__version__,
    }
    print(report(f"umpbt {__version__}", rows))
