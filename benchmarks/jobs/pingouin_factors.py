"""The Bayes factors that pingouin has too. It takes one test at a time, so the peer is a Python loop."""

import numpy as np

import umpbt
from benchmarks.harness import Case, Job
from benchmarks.peers import plain

UNIFORM = umpbt.priors.Beta(1, 1)


def against(name, ours, statistics, n, **options):
    import pingouin

    pairs = list(zip(statistics.tolist(), n.tolist(), strict=True))
    function, arguments = getattr(pingouin, name), plain(statistics, n)
    peers = {f"pingouin's {name}, in a loop": lambda: np.log([float(function(*pair, **options)) for pair in pairs])}
    return Case(lambda: ours(*arguments), peers)


def t_test(size, rng):
    return against(
        "bayesfactor_ttest", umpbt.bayes.jzs_log_bf, rng.normal(1, 2, size), rng.integers(10, 300, size), r=2**-0.5
    )


def correlation(size, rng):
    def ours(r, n):
        return umpbt.Correlation(n).design(prior=UNIFORM).log_bf(r)

    return against("bayesfactor_pearson", ours, rng.uniform(-0.6, 0.6, size), rng.integers(10, 300, size))


def binomial(size, rng):
    def ours(k, n):
        return umpbt.Binomial(n, 0.5).design(prior=UNIFORM).log_bf(k)

    n = rng.integers(10, 300, size)
    return against("bayesfactor_binom", ours, rng.binomial(n, 0.45), n)


JOBS = [Job(f"pingouin, {build.__name__}", build, largest=10**3) for build in (t_test, correlation, binomial)]
