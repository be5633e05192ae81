"""What the peers of several jobs share."""

from functools import partial

import numpy as np
from scipy.optimize import brentq, newton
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


def secant(residual, low, high, *args):
    """From the middle of the bracket, without its safety. On a smooth residual that is often quicker."""
    return newton(residual, np.broadcast_arrays((low + high) / 2, *args)[0][()], args=args, tol=1e-9, disp=False)


def solvers(peer, function):
    """The routes of a peer that takes its root finder as an argument."""
    return {f"find_root on {function}": partial(peer, root), f"newton on {function}": partial(peer, secant)}
