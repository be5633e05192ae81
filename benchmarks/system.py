"""Measurements that have no peer: threads, growth with size, import time, and the distance from one logarithm."""

import os
import subprocess
import sys
import tracemalloc
from functools import partial

import numpy as np

import umpbt
from benchmarks.harness import best_times
from benchmarks.jobs.own_studies import T_TESTS

SIZES = 10**6, 10**7


def large_calls(size, rng):
    """Calls on `size` elements, each of which takes `workers`."""
    y, theta, p = rng.chisquare(6, size), rng.uniform(1, 40, size), rng.random(size)
    tables, model = rng.poisson(60, (size, 4, 3)), umpbt.ChiSquared(6)
    cells = np.full((4, 3), 1 / 12)
    return {
        "log_bf": partial(model.design().log_bf, y),
        "boundary": partial(model.boundary, theta, gamma=3),
        "design": partial(umpbt.ChiSquared(theta).design, alpha=0.01),
        "from_pvalue": lambda workers: umpbt.from_pvalue(p, chi2_df=4, workers=workers).log_bf,
        "contingency_test": lambda workers: umpbt.contingency_test(tables, workers=workers).log_bf,
        "simulate_tables": partial(umpbt.simulate_tables, cells, 707, replicates=size, rng=1, progress=False),
        "simulate_study": partial(umpbt.simulate_study, *T_TESTS, replicates=size, rng=1, progress=False),
    }


def peak_bytes(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def scaling(rng):
    """For each call and size: nanoseconds and peak bytes per element on one thread, and the gain from a second."""
    rows = {}
    for size in SIZES:
        for name, call in large_calls(size, rng).items():
            one, two = best_times({workers: partial(call, workers=workers) for workers in (1, 2)}).values()
            memory = peak_bytes(partial(call, workers=1))
            rows.setdefault(name, []).extend([1e9 * one / size, memory / size, one / two])
    return rows


def import_ratio():
    """The time to start Python and import umpbt, over that for NumPy and scipy.special."""
    commands = {code: [sys.executable, "-c", f"import {code}"] for code in ("umpbt", "numpy, scipy.special")}
    ours, theirs = best_times(
        {code: partial(subprocess.run, line, check=True) for code, line in commands.items()}
    ).values()
    return ours / theirs


def fresh_memory_ratio():
    """The time of the quickest Bayes factor when glibc gives every output new pages, over that with warm ones."""
    code = (
        "import timeit, numpy, umpbt; y = numpy.linspace(0, 30, 10**6); log_bf = umpbt.ChiSquared(6).design().log_bf;"
        "print(min(timeit.repeat(lambda: log_bf(y), number=1, repeat=100)))"
    )

    def seconds(threshold):
        settings = dict.fromkeys(["MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"], str(threshold))
        return float(subprocess.check_output([sys.executable, "-c", code], env=os.environ | settings))

    return seconds(2**17) / seconds(2**25)


def logarithms_per_bayes_factor(rng):
    """The time of a Bayes factor, in units of `np.log` on the same array, by df."""
    costs = {}
    for df in (1, 6, 500):
        design = umpbt.ChiSquared(df).design()
        y = rng.noncentral_chisquare(df, design.theta, SIZES[0])
        ours, log = best_times({"umpbt": partial(design.log_bf, y), "log": partial(np.log, y)}).values()
        costs[df] = ours / log
    return costs
