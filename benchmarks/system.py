"""Measurements that have no peer: a second worker, the import, and fresh memory."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

import umpbt
from benchmarks.harness import best_times
from benchmarks.jobs.own_studies import T_TESTS

SIZE = 10**7


def large_calls(rng):
    """Calls that each take `workers`."""
    y, theta, p = rng.chisquare(6, SIZE), rng.uniform(1, 40, SIZE), rng.random(SIZE)
    tables, model = rng.poisson(60, (SIZE, 4, 3)), umpbt.ChiSquared(6)
    simulation = {"replicates": SIZE, "rng": 1, "progress": False}
    return {
        "Bayes factors": partial(model.design().log_bf, y),
        "boundaries": partial(model.boundary, theta, gamma=3),
        "p-values": lambda workers: umpbt.from_pvalue(p, chi2_df=4, workers=workers).log_bf,
        "tables": lambda workers: umpbt.contingency_test(tables, workers=workers).log_bf,
        "simulated tables": partial(umpbt.simulate_tables, np.full((4, 3), 1 / 12), 707, **simulation),
        "a study on threads": partial(umpbt.simulate_study, *T_TESTS, **simulation),
    }


def gains_from_two_workers(rng):
    """For each large call, its time on one worker over that on two. Processes are started beforehand."""
    calls = large_calls(rng)
    gains = {name: gain(call, 1, 2) for name, call in calls.items()}
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        return gains | {"that study on processes": gain(calls["a study on threads"], 1, pool)}


def gain(call, one, two):
    alone, shared = best_times({workers: partial(call, workers=workers) for workers in (one, two)}).values()
    return alone / shared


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
