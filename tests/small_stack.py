"""A program that makes every kind of call in one thread: `small_stack.py KILOBYTES kernels|examples`.

It names each job before it starts, so that the last line of a crash says which overflowed.
"""

import ctypes
import doctest
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import hostile
import numpy as np

import umpbt
from umpbt import _core
from umpbt._support.evaluate import evaluate

ORDINARY = [-2, -1, 0.05, 0.25, 0.9, 1, 2, 7, 40, 300, 1e5]


def run_ufunc(ufunc):
    """On blocks that mix its regions, which nests the kernels most deeply, and on single numbers."""
    rng = np.random.default_rng(0)
    points = rng.choice([*hostile.VALUES, *ORDINARY * 5], (ufunc.nin, 1024))
    ufunc(*points)
    for point in points.T[:30].tolist():
        evaluate(ufunc, tuple(point))


def run_c_function(address):
    function = ctypes.CFUNCTYPE(None, *[ctypes.c_double] * 3, ctypes.c_void_p)(address)
    for point in np.random.default_rng(0).choice(ORDINARY, (100, 3)):
        function(*point, ctypes.byref(ctypes.c_double()))


def run_stacks():
    for shape in (20, 16, 16), (2, 40, 600):
        umpbt.contingency_test(np.full(shape, 9))
        umpbt.goodness_of_fit_test(np.full(shape, 9))
    umpbt.wald_test(np.ones((20, 24)), np.eye(24))


def kernels():
    for name, ufunc in _core.make_ufuncs(_core.SIMD).items():
        yield name, partial(run_ufunc, ufunc)
    for name, address in _core.kernels("scalar").FUNCTIONS.items():
        yield f"{name} in C", partial(run_c_function, address)
    yield "stacks of tables", run_stacks


def run_examples(text):
    names = {"umpbt": umpbt, "np": np}
    for example in doctest.DocTestParser().get_examples(text):
        if example.exc_msg is None:
            exec(example.source, names)


def examples():
    """The README's and the docstrings', which between them use every module of kernels. Then Numba."""
    yield "README", partial(run_examples, (Path(__file__).parents[1] / "README.md").read_text("utf-8").replace("`", ""))
    public = {name: getattr(umpbt, name) for name in umpbt.__all__ if name != "plot"}
    for package in [item for item in public.values() if hasattr(item, "__all__")]:
        public |= {f"{package.__name__}.{name}": getattr(package, name) for name in package.__all__}
    for name, item in public.items():
        if callable(item):
            yield name, partial(run_examples, item.__doc__)
    try:
        import numba
    except ImportError:
        return
    boundaries = numba.njit(lambda x: umpbt.special.chi2_boundary(x, x, 1) + umpbt.special.chi2_ilogsf(-1, x[0]))
    boundaries.compile("(float64[::1],)")
    yield "Numba", partial(boundaries, np.geomspace(0.1, 1e4, 1000))


def kilobytes_used():
    """How far down this thread's stack, which began as zeros, has been written. For Linux."""
    libc, attributes = ctypes.CDLL(None), (ctypes.c_void_p * 32)()
    bottom, size = ctypes.c_void_p(), ctypes.c_size_t()
    libc.pthread_getattr_np(ctypes.c_void_p(threading.get_ident()), attributes)
    libc.pthread_attr_getstack(attributes, ctypes.byref(bottom), ctypes.byref(size))
    return len(ctypes.string_at(bottom, size.value).lstrip(b"\0")) // 1024


if __name__ == "__main__":
    threading.stack_size(1024 * int(sys.argv[1]))
    with ThreadPoolExecutor(1) as thread:
        for name, job in {"kernels": kernels, "examples": examples}[sys.argv[2]]():
            print(name, flush=True)
            thread.submit(job).result()
            if sys.platform == "linux":
                print(f"{thread.submit(kilobytes_used).result()} KB after {name}")
