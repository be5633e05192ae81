"""Using the library from many threads, and from forked and spawned processes."""

import multiprocessing
import operator
import sys
import sysconfig
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import umpbt


def test_many_threads_share_designs_and_lazy_results(rng):
    y = rng.chisquare(30, 20_000)
    expected = umpbt.from_chi2(y, 30)
    shared = umpbt.from_chi2(y, 30)

    def work(_):
        return shared.pvalue, shared.log_bf, shared.design.log_bf(y), umpbt.from_chi2(y, 30).log_bf

    with ThreadPoolExecutor(8) as pool:
        for answers in pool.map(work, range(64)):
            assert_array_equal(answers, [expected.pvalue, *[expected.log_bf] * 3])


@pytest.mark.filterwarnings("ignore:.*fork")  # other tests' libraries leave threads running
@pytest.mark.parametrize("method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods())))
def test_objects_work_in_other_processes(method, rng):
    y, design = rng.chisquare(6, 100_000), umpbt.ChiSquared(6).design()
    expected = design.log_bf(y, workers=2)
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        assert_array_equal(pool.submit(design.log_bf, y, workers=2).result(), expected)
        assert_array_equal(pool.submit(umpbt.special.chi2_log_bf, y, 6, design.theta).result(), expected)
        assert_array_equal(pool.submit(operator.attrgetter("log_bf"), design.test(y)).result(), expected)
        assert_array_equal(pool.submit(umpbt.from_chi2, y, 6).result().log_bf, expected)


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="needs free-threaded Python")
def test_the_gil_stays_off():
    assert np.isfinite(umpbt.special.log_iv(1, 1))
    assert not sys._is_gil_enabled()
