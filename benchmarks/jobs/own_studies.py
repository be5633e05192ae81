"""`simulate_study` beside a hand-written loop over the same functions. The size is the number of replicates."""

import numpy as np

import umpbt
from benchmarks.harness import Case, Job

JZS = umpbt.priors.Cauchy(2**-0.5)


def t_of(x):
    return x.mean(axis=1) / x.std(axis=1, ddof=1) * np.sqrt(x.shape[1])


T_TESTS = (
    lambda rng, size, n, d: rng.normal(d, 1, (size, n)),
    {
        "UMPBT": lambda x, n, d: umpbt.from_t(t_of(x), n - 1),
        "JZS": lambda x, n, d: umpbt.CohensD(n).design(prior=JZS).test(t_of(x)),
    },
    [{"n": 20, "d": 0.3}],
)
ONE_NUMBER = (lambda rng, size, d: rng.normal(d, 1, size), {"UMPBT": lambda z, d: umpbt.from_z(z)}, [{"d": 2}])


def by_hand(draw, methods, points, replicates, batch, rng):
    """The rates and means, without quantiles."""
    totals = np.zeros((len(points), len(methods), 4))
    for of_point, point in zip(totals, points, strict=True):
        for start in range(0, replicates, batch):
            data = draw(rng, min(batch, replicates - start), **point)
            for total, method in zip(of_point, methods.values(), strict=True):
                result = method(data, **point)
                flags = result.reject, result.log_bf < -result.design.log_gamma, np.isnan(result.log_bf)
                total += *map(np.count_nonzero, flags), result.log_bf.sum()
    return totals[..., 0] / replicates


def study(setting):
    def build(size, rng):
        loops = {
            f"the same by hand, {batch:,} at a time": lambda batch=batch: by_hand(*setting, size, batch, rng)
            for batch in (4000, 30_000, 250_000)
        }
        return Case(lambda: umpbt.simulate_study(*setting, replicates=size, rng=rng, progress=False).rate, loops)

    return build


JOBS = [
    Job(f"simulate_study, {name}", study(setting), floor=0.91, target=0.91, largest=10**6, random=True)
    for name, setting in {"two t tests of 20": T_TESTS, "one normal number": ONE_NUMBER}.items()
]
