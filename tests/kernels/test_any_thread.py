"""Calls fit a small stack, share no scratch memory, and can be interrupted."""

import contextvars
import os
import re
import subprocess
import sys
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from umpbt import _core, special
from umpbt._kernels.cancel import STOP
from umpbt._support.evaluate import evaluate

VAST_MARGINS = 5e11, 5e11, 5e11


def run(program, *arguments, simd=_core.SIMD):
    """In a process of its own, since a failure is a crash or a hang."""
    command = [sys.executable, Path(__file__).parents[1] / program, *arguments]
    done = subprocess.run(command, env=os.environ | {"UMPBT_SIMD": simd}, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, f"in {done.stdout.splitlines()[-1:]}: {done.stderr}"
    return done.stdout


@pytest.mark.memory
@pytest.mark.parametrize("simd", _core.SUPPORTED)
@pytest.mark.parametrize("jobs", ["kernels", "examples"])
def test_every_call_runs_in_a_thread_of_128_kb(jobs, simd):
    run("small_stack.py", "128", jobs, simd=simd)


@pytest.mark.memory
@pytest.mark.skipif(sys.platform != "linux", reason="finds the stack with pthread_getattr_np")
@pytest.mark.parametrize("simd", _core.SUPPORTED)
def test_the_kernels_leave_half_of_that_to_their_callers(simd):
    """A large frame can also step over the end of a stack without a crash."""
    used = re.findall(r"(\d+) KB after (.*)", run("small_stack.py", "2048", "kernels", simd=simd))
    assert used
    assert not [(job, kilobytes) for kilobytes, job in used if not 0 < int(kilobytes) <= 64][:1]


def test_threads_share_no_scratch_memory(rng):
    """There are more of them than the pool of workspaces has room for."""
    df = rng.uniform(1, 300, (80, 3000))
    start = threading.Barrier(len(df))

    def boundaries(row):
        start.wait()
        return special.chi2_boundary(7, row, 1)

    with ThreadPoolExecutor(len(df)) as pool:
        assert_array_equal(list(pool.map(boundaries, df)), special.chi2_boundary(7, df, 1))


def test_ctrl_c_ends_calls_that_would_take_hours():
    run("endless_calls.py")


def watched(on_check, function, *arguments):
    """Call the function, and stop it once `on_check` returns true."""
    stop = threading.Event()
    stop.is_set = on_check
    context = contextvars.copy_context()
    context.run(STOP.set, stop)
    return context.run(function, *arguments)


def test_one_slow_number_can_be_stopped(kernels):
    """The slowest that is known, which lasts long enough for a check or two."""
    with pytest.raises(CancelledError):
        watched(lambda: True, evaluate, kernels.odds_estimate, (2.5e11 + 1, *VAST_MARGINS))


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("odds_log_bf", (2.5e11, 1.1)), ("odds_tail", (2.5e11, 1.1, 1)), ("odds_draw", (0.5, 1.1))],
    ids=["log_bf", "tail", "draw"],
)
def test_a_slow_block_is_stopped_part_way(kernels, name, arguments):
    out = np.full(512, np.nan)
    with pytest.raises(CancelledError):
        watched(lambda: True, getattr(kernels, name), *arguments, np.full(512, 5e11), 5e11, 5e11, out)
    assert np.isnan(out[-1])


def test_a_signals_handler_may_call_kernels_while_one_is_paused(rng):
    df, inner = rng.uniform(1, 300, 2000), []

    def reenter():
        inner.append(special.chi2_boundary(7, df, 1))

    size = 4
    while not inner:  # until a call lasts long enough for a check, however fast the machine is
        size *= 2
        outer = watched(reenter, _core.odds_estimate, np.full(size, 2.5001e7), 5e7, 5e7, 5e7)
    assert_array_equal(outer, _core.odds_estimate(2.5001e7, 5e7, 5e7, 5e7))
    assert_array_equal(inner[0], special.chi2_boundary(7, df, 1))
