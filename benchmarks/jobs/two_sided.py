"""Two-sided designs from α on a skewed and on a discrete model, which take roots within roots."""

from functools import partial

import numpy as np
from scipy import special

import umpbt
from benchmarks.harness import Case, Job
from benchmarks.jobs.families import FAMILIES, z_distance
from benchmarks.peers import root, single


def size_by_scipy(name, tails, level, n):
    """The size of the two-sided test of log γ = `level`."""
    log_g, divergence, mean = FAMILIES[name]
    thetas = [root(lambda t, n, goal: divergence(t, n) - goal, 0.3, end, n, level + np.log(2)) for end in (1e-3, 2.0)]

    def excess(y, n, level, lower, upper):
        return np.logaddexp(log_g(y, n, lower), log_g(y, n, upper)) - np.log(2) - level

    middle = mean(0.3, n)
    return tails(*(root(excess, middle, middle + 1.001 * (mean(t, n) - middle), n, level, *thetas) for t in thetas), n)


def exponential(size, rng):
    n = single(rng.uniform(20, 2000, size))

    def tails(lower, upper, n):
        return special.gammainc(n, lower / 0.3) + special.gammaincc(n, upper / 0.3)

    return Case(
        lambda: umpbt.Exponential(n, 0.3).design().log_gamma,
        {
            "SciPy roots": lambda: root(
                lambda *both: np.log(size_by_scipy("Exponential", tails, *both) / 0.05), 1, 1.5, n
            )
        },
    )


def poisson(size, rng):
    n = single(rng.uniform(20, 2000, size))

    def tails(lower, upper, n):
        return special.pdtr(np.ceil(lower) - 1, 0.3 * n) + special.pdtrc(np.floor(upper), 0.3 * n)

    def peer():
        """Bisection to ten digits, wherever the z test's γ gives too large a size."""
        levels, size_at = np.full(size, z_distance(0.05) ** 2 / 2 - np.log(2)), partial(size_by_scipy, "Poisson", tails)
        if (large := np.atleast_1d(size_at(single(levels), n) > 0.05)).any():
            low, high, some = single(levels[large]), 2.0, single(np.atleast_1d(n)[large])
            for _ in range(33):
                fits = size_at(middle := (low + high) / 2, some) <= 0.05
                low, high = np.where(fits, low, middle), np.where(fits, middle, high)
            levels[large] = high
        return levels

    return Case(lambda: umpbt.Poisson(n, 0.3).design(alpha=0.05).log_gamma, {"SciPy roots": peer})


JOBS = [
    Job("Exponential.design, two-sided", exponential, largest=10**4),
    Job("Poisson.design, two-sided", poisson, largest=10**4),
]
