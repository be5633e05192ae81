"""The ufunc machinery: layouts, aliasing, the same bits everywhere, and the choice of instruction set."""

import ctypes
import os
import pickle
import subprocess
import sys
import tracemalloc

import accuracy
import hostile
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import umpbt
from umpbt import _core
from umpbt._support.evaluate import evaluate, noting_nan

PUBLIC = [budget for budget in accuracy.BUDGETS if budget.name in umpbt.special.__all__]
ALL_NAMES = list(_core.make_ufuncs("baseline"))


@pytest.fixture(params=PUBLIC, ids=lambda budget: budget.name)
def case(request, kernels, rng):
    """A ufunc, arguments from all of its regions, and its answers."""
    ufunc, points = getattr(kernels, request.param.name), np.array(request.param.draw(rng, 1100))
    points[0, ::37] = np.nan
    return ufunc, points, ufunc(*points)


def test_bits_do_not_depend_on_length_or_neighbours(case, rng):
    ufunc, points, answers = case
    order = rng.permutation(len(answers))
    assert_array_equal(ufunc(*points[:, order]), answers[order])
    assert_array_equal([ufunc(*point) for point in points.T], answers)
    for length in (0, 2, 7, 9, 511, 513):
        assert_array_equal(ufunc(*points[:, :length]), answers[:length])


@pytest.mark.parametrize("simd", _core.SUPPORTED)
@pytest.mark.parametrize("budget", PUBLIC, ids=lambda budget: budget.name)
def test_the_c_functions_of_numbers_have_the_ufuncs_bits(budget, simd, rng):
    ufunc = _core.make_ufuncs(simd)[budget.name]
    signature = ctypes.CFUNCTYPE(None, *[ctypes.c_double] * 3, ctypes.c_void_p)
    function = signature(_core.kernels("scalar", simd).FUNCTIONS[budget.name])
    points = np.hstack([budget.draw(rng, 1000), rng.choice([*hostile.VALUES, 0.5, 1, 60], (ufunc.nin, 500))])
    answers = np.zeros(points.shape[1])
    for k, point in enumerate(points.T):
        function(*[*point, 0][:3], answers[k:].ctypes.data)
    assert_array_equal(answers, ufunc(*points))


def test_bits_do_not_depend_on_what_is_shared(case):
    ufunc, points, _ = case
    for k in range(ufunc.nin):
        for value in points[k, :25]:
            shared, spelt_out = list(points), list(points)
            shared[k], spelt_out[k] = value, np.full(points.shape[1], value)
            assert_array_equal(ufunc(*shared), ufunc(*spelt_out))


def test_bits_do_not_depend_on_layout(case):
    ufunc, points, answers = case
    for held in hostile.layouts(points.reshape(-1, 44, 25)).values():
        assert_array_equal(ufunc(*held).ravel(), answers)
    for name, out in hostile.layouts(np.zeros_like(answers)).items():
        if name != "read-only":
            assert_array_equal(ufunc(*points, out=out), answers)


def test_out_may_alias_an_input(case):
    ufunc, points, answers = case
    for k in range(ufunc.nin):
        copy = points.copy()
        assert_array_equal(ufunc(*copy, out=copy[k]), answers)
        copy = points.copy()
        assert_array_equal(ufunc(*copy[:, 1:], out=copy[k, :-1]), answers[1:])
        copy = points.copy()
        assert_array_equal(ufunc(*copy[:, :-1], out=copy[k, 1:]), answers[:-1])


@pytest.mark.parametrize("name", ALL_NAMES)
def test_every_kernel_survives_hostile_numbers_with_the_same_bits(kernels, name, rng):
    ufunc = getattr(kernels, name)
    points = rng.choice([*hostile.VALUES, *[0.25, 1, 2, 7, 40] * 6], (ufunc.nin, 600))
    assert_array_equal(np.flip(ufunc(*points[:, ::-1]), -1), ufunc(*points))


@pytest.mark.parametrize("offset", range(8))
def test_a_long_output_may_start_anywhere_in_a_cache_line(kernels, offset, rng):
    y = rng.uniform(0, 900, 9001)
    expected = np.concatenate([kernels.chi2_log_bf(part, 6, 7) for part in np.array_split(y, 9)])
    padded = np.full(len(y) + 8, -1.0)
    out = padded[offset : offset + len(y)]
    assert_array_equal(kernels.chi2_log_bf(y, 6, 7, out=out), expected)
    assert np.count_nonzero(padded == -1) == 8
    out[:] = y
    assert_array_equal(kernels.chi2_log_bf(out, 6, 7, out=out), expected)


def test_the_loop_notes_a_nan_wherever_it_is():
    def gave_nan(a):
        return noting_nan(evaluate, (_core.log_add_exp, (a, -np.inf)))[1]

    for size in range(1, 42):
        numbers = np.resize([np.inf, -np.inf, hostile.HUGE, -hostile.HUGE, 0], size)
        assert not gave_nan(numbers)
        assert all(gave_nan(np.where(np.arange(size) == place, np.nan, numbers)) for place in range(size))


def test_accumulate_feeds_each_result_forward():
    values = np.arange(1.0, 20)
    expected = [values[0]]
    for x in values[1:]:
        expected.append(umpbt.special.iv_ratio(expected[-1], x))
    assert_array_equal(umpbt.special.iv_ratio.accumulate(values), expected)
    assert umpbt.special.iv_ratio.reduce(values) == expected[-1]


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int64", "float16", "float32"])
def test_narrow_types_are_computed_in_float64(dtype):
    result = umpbt.special.log_iv(np.array([3], dtype), np.array([7], dtype))
    assert result.dtype == np.float64
    assert result[0] == umpbt.special.log_iv(3.0, 7.0)


@pytest.mark.memory
def test_out_allocates_nothing_that_grows():
    y, out = np.linspace(0, 100, 10**6), np.empty(10**6)
    tracemalloc.start()
    umpbt.special.chi2_log_bf(y, 6, 7, out=out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200_000


@pytest.mark.parametrize("name", ALL_NAMES)
def test_ufuncs_pickle(name):
    assert pickle.loads(pickle.dumps(getattr(_core, name))) is getattr(_core, name)


def show_config_with(simd):
    command = [sys.executable, "-c", "import umpbt; umpbt.show_config()"]
    return subprocess.run(command, env=os.environ | {"UMPBT_SIMD": simd}, capture_output=True, text=True)


@pytest.mark.parametrize("simd", ["", *_core.SUPPORTED[1:]])
def test_the_best_instruction_set_is_picked_unless_another_is_forced(simd):
    assert f"instruction set  {simd or _core.SUPPORTED[0]}\n" in show_config_with(simd).stdout


def test_an_unknown_instruction_set_is_refused():
    assert "UMPBT_SIMD is 'sse9', but this CPU supports only" in show_config_with("sse9").stderr
