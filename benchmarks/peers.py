"""What the peers of several jobs share."""

import numpy as np
from scipy.optimize import brentq
from scipy.optimize.elementwise import find_root


def single(values):
    """A number in place of an array of one, as a user would pass it."""
    return values.item() if values.size == 1 else values


def plain(*arrays):
    return [single(array) for array in arrays]


def root(residual, low, high, *args):
    """SciPy's faster root finder for this size."""
    if all(np.ndim(each) == 0 for each in (low, high, *args)):
        return brentq(residual, low, high, args, xtol=1e-15)
    return find_root(residual, (low, high), args=args).x
