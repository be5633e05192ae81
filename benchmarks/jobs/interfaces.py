"""The χ² Bayes factor through each way in, and on awkward data."""

import ctypes
from functools import cache, partial

import numba
import numpy as np
import pandas as pd
from numba.extending import get_cython_function_address

import umpbt
from benchmarks.harness import Case, Job
from benchmarks.jobs.chi_squared import draw, log_bf_by_hyp0f1, log_bf_case

DF = 9


@numba.njit
def numba_on_arrays(y, df, theta):
    return umpbt.special.chi2_log_bf(y, df, theta)


@numba.njit
def numba_on_numbers(y, df, theta):
    return np.array([umpbt.special.chi2_log_bf(value, df, theta) for value in y])


@numba.njit
def numba_series(y, df, theta):
    """What a Numba user would write: the power series, summed until it stops changing."""
    out = np.empty_like(y)
    for i in range(len(y)):
        x, term, total, k = y[i] * theta / 4, 1.0, 1.0, 0
        while term > 1e-17 * total:
            term *= x / ((k + 1) * (df / 2 + k))
            total += term
            k += 1
        out[i] = np.log(total) - theta / 2
    return out


@cache
def map_arrays():
    """The function that Cython callers bind to."""
    column = [ctypes.c_void_p, ctypes.c_ssize_t]
    signature = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_ssize_t, *column * 3, ctypes.c_void_p)
    return signature(get_cython_function_address("umpbt._core", "map_arrays"))


def from_c(y, df, theta):
    out, df, theta = np.empty_like(y), ctypes.c_double(df), ctypes.c_double(theta)
    map_arrays()(4, len(y), y.ctypes.data, 1, ctypes.byref(df), 0, ctypes.byref(theta), 0, out.ctypes.data)
    return out


def through(route, size, rng):
    arguments = draw(DF, size, rng)
    return log_bf_case(*arguments, partial(route, *arguments))


def series(size, rng):
    y, df, theta = draw(DF, size, rng)
    y = pd.Series(y)
    return Case(partial(umpbt.ChiSquared(df).log_bf, y, theta), {"hyp0f1": partial(log_bf_by_hyp0f1, y, df, theta)})


def numba_loop(size, rng):
    arguments = draw(DF, size, rng)
    return Case(partial(numba_on_numbers, *arguments), {"Numba series": partial(numba_series, *arguments)})


def against_numba(size, rng):
    """The series is right only for moderate θy, as here: it overflows, and slows, as that grows."""
    y, df, theta = draw(DF, size, rng)
    return Case(
        partial(umpbt.ChiSquared(df).log_bf, y, theta), {"a series in Numba": partial(numba_series, y, df, theta)}
    )


def awkward(change, size, rng):
    y, df, theta = draw(DF, size, rng)
    y = change(y, rng)
    case = log_bf_case(y, df, theta)
    return Case(case.ours, case.peers)


def with_nans(y, rng):
    return np.where(rng.random(len(y)) < 0.1, np.nan, y)


JOBS = [
    Job("log_bf, ufunc", partial(through, umpbt.special.chi2_log_bf), 30, 100),
    Job("log_bf, from_chi2", partial(through, lambda y, df, _: umpbt.from_chi2(y, df).log_bf), 30, 100),
    Job("log_bf, pandas", series, 30, 100),
    Job("log_bf, C arrays", partial(through, from_c), 30, 100),
    Job("log_bf, Numba arrays", partial(through, numba_on_arrays), 30, 100),
    Job("log_bf, Numba numbers", numba_loop),
    Job("log_bf, against Numba", against_numba),
    Job("log_bf, strided", partial(awkward, lambda y, _: np.repeat(y, 2)[::2]), 30, 100),
    Job("log_bf, 10% NaN", partial(awkward, with_nans), 30, 100),
    Job("log_bf, far tail", partial(awkward, lambda y, rng: y * 10 ** rng.uniform(0, 3, len(y))), 30, 100),
]
