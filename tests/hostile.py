"""Numbers and array layouts that careless code breaks on."""

import sys

import numpy as np
from hypothesis import strategies as st

HUGE = sys.float_info.max
MAGNITUDES = [0.0, 5e-324, 1e-310, 1e-200, 1e-20, 0.5, 1.0, 3.0, 1e20, 1e200, 1e308, HUGE, np.inf]
VALUES = [*MAGNITUDES, *(-x for x in MAGNITUDES), np.nan]

numbers = st.sampled_from(VALUES) | st.floats()


def grid(arguments):
    """Every combination of hostile values, as one flat array per argument."""
    return [axis.ravel() for axis in np.meshgrid(*[VALUES] * arguments)]


def layouts(values):
    """The same float64 array, held in each awkward way, by name."""
    values = np.asarray(values, float)
    spaced = np.full((*values.shape, 3), -1.0)
    spaced[..., 1] = values
    unaligned = np.frombuffer(bytearray(values.nbytes + 1), float, offset=1).reshape(values.shape)
    unaligned[...] = values
    read_only = values.copy()
    read_only.flags.writeable = False
    return {
        "strided": spaced[..., 1],
        "reversed": np.flip(np.flip(values).copy()),
        "fortran": np.asfortranarray(values).reshape(values.shape),
        "unaligned": unaligned,
        "read-only": read_only,
        "byte-swapped": values.astype(values.dtype.newbyteorder()),
    }
