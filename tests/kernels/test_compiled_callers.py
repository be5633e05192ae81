"""Calling the kernels from C and from Numba. `.ci/run` also builds `downstream/` against the wheel."""

import ctypes
import re
import subprocess
import sys
from importlib.resources import files

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from umpbt import _core, special

# These numbers are compiled into users' modules and Numba's caches: add to them, and never change one.
NUMBERS = {
    "log_iv": 0,
    "log_ive": 1,
    "iv_ratio": 2,
    "log_hyp0f1": 3,
    "chi2_log_bf": 4,
    "chi2_boundary": 5,
    "chi2_logsf": 6,
    "chi2_ilogsf": 7,
}


def test_the_c_interface_keeps_its_signatures():
    signatures = {name: re.search(r'"(.*)"', repr(capsule))[1] for name, capsule in _core.__pyx_capi__.items()}
    two, three = "double (double, double)", "double (double, double, double)"
    scalars = {
        **dict.fromkeys(["log_iv", "log_ive", "iv_ratio", "log_hyp0f1"], two),
        **dict.fromkeys(["chi2_log_bf", "chi2_boundary"], three),
        **dict.fromkeys(["chi2_logsf", "chi2_ilogsf"], two),
    }
    arrays = f"void (enum __pyx_t_5umpbt_5_core_Function, Py_ssize_t, {'double const *, Py_ssize_t, ' * 3}double *)"
    assert signatures == {**scalars, "map_arrays": arrays}


def test_cython_and_numba_are_given_the_released_numbers():
    header = (files("umpbt") / "_core.pxd").read_text(encoding="utf-8")
    members = re.search(r"cdef enum Function:(.*?)FUNCTIONS,", header, re.DOTALL)[1].replace(",", " ").split()
    assert {name.lower(): number for number, name in enumerate(members)} == NUMBERS
    assert {name: number for number, name in enumerate(_core.C_FUNCTIONS)} == NUMBERS


@pytest.mark.parametrize(("name", "number"), NUMBERS.items())
def test_each_number_selects_its_function(name, number):
    def ask(function, returns, *arguments):
        signature = ctypes.PYFUNCTYPE(returns, *map(type, arguments))
        return signature((function, ctypes.pythonapi))(*arguments)

    capsule = ctypes.py_object(_core.__pyx_capi__["map_arrays"])
    label = ctypes.c_char_p(ask("PyCapsule_GetName", ctypes.c_char_p, capsule))
    size, pointer = ctypes.c_ssize_t, np.ctypeslib.ndpointer(float)
    map_arrays = ctypes.CFUNCTYPE(None, ctypes.c_int, size, *[pointer, size] * 3, pointer)(
        ask("PyCapsule_GetPointer", ctypes.c_void_p, capsule, label)
    )
    a, b, c, out = np.array([[-0.5, 3.5], [2, 12], [1, 2], [0, 0]])
    map_arrays(number, 2, a, 1, b, 1, c, 1, out)
    ufunc = getattr(special, name)
    assert_array_equal(out, ufunc(*(a, b, c)[: ufunc.nin]))
    assert np.isfinite(out).any()


def run(*arguments):
    return subprocess.run([sys.executable, *arguments], check=True, capture_output=True, text=True).stdout.split()


def test_importing_umpbt_loads_nothing_heavy():
    loaded = run("-c", "import sys, umpbt; print(*sys.modules)")
    assert not {"numba", "pandas", "matplotlib", "tqdm", "scipy.special", "scipy.stats", "scipy.optimize"} & set(loaded)


def test_numba_gives_the_ufuncs_bits():
    numba = pytest.importorskip("numba")

    def everything(a, b):
        bessel = special.log_iv(a, b), special.log_ive(a, b), special.iv_ratio(a, b), special.log_hyp0f1(a, b)
        factors = special.chi2_log_bf(a, b, 2), special.chi2_boundary(a, b, 0.5)
        return bessel + factors + (special.chi2_logsf(a, b), special.chi2_ilogsf(-a, b))

    compiled = numba.njit(everything)
    broadcast = np.arange(6).reshape(2, 3).T, np.array([1.5, np.nan], np.float32)
    for arguments in [(3, 4.5), (np.array(3.0), 4.5), broadcast]:
        assert_array_equal(compiled(*arguments), everything(*arguments))


def test_numba_caches_across_processes(tmp_path):
    pytest.importorskip("numba")
    script = tmp_path / "cached.py"
    script.write_text(
        "import numba, umpbt\n"
        "@numba.njit(cache=True)\n"
        "def log_bf(y):\n"
        "    return umpbt.special.chi2_log_bf(y, 6, 7)\n"
        "print(log_bf(12.0), len(log_bf.stats.cache_hits))\n"
    )
    expected = str(special.chi2_log_bf(12, 6, 7))
    assert [run(script), run(script)] == [[expected, "0"], [expected, "1"]]
