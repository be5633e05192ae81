"""The other Bayes factors of a statistic, against their formulas in NumPy and SciPy."""

import numpy as np
from scipy import special

import umpbt
from benchmarks.harness import Case, Job
from benchmarks.jobs.t_and_f import degrees, root, single

DF, DFD = 6, 40


def statistics(size, rng):
    return single(rng.noncentral_chisquare(DF, 8, size))


def maximum(size, rng):
    df = degrees(rng, size, 1, 40)
    y = single(df + rng.uniform(0.5, 40, size))

    def excess(z, y, df):
        return z * special.ive(df / 2 + 1, z) / special.ive(df / 2, z) - (y - df)

    def peer():
        z = root(excess, np.sqrt((y - df) * y), np.sqrt((y - df) * (y + 2)), y, df)
        return np.log(special.hyp0f1(df / 2, z * z / 4)) - z * z / (2 * y)

    return Case(lambda: umpbt.bayes.max_log_bf(y, df), {"root": peer})


def gamma_prior(size, rng):
    y = statistics(size, rng)

    def peer():
        ratio = np.maximum(y / DF, 1)
        return DF / 2 * (ratio - 1 - np.log(ratio))

    return Case(lambda: umpbt.bayes.gamma_prior_log_bf(y, DF), {"NumPy": peer})


def chi2_moment(r):
    def build(size, rng):
        y, tau2 = statistics(size, rng), single(rng.uniform(0.1, 5, size))

        def formula(log_kummer):
            return log_kummer(tau2 / (1 + tau2) * y / 2) - (r + DF / 2) * np.log1p(tau2)

        peers = {"hyp1f1": lambda: formula(lambda x: np.log(special.hyp1f1(DF / 2 + r, DF / 2, x)))}
        if r == 1:
            peers["closed form"] = lambda: formula(lambda x: x + np.log1p(x / (DF / 2)))
        return Case(lambda: umpbt.bayes.moment_prior_log_bf(y, DF, tau2, r=r), peers)

    return build


def f_moment(r):
    def build(size, rng):
        f, tau2 = single(rng.noncentral_f(DF, DFD, 8, size)), single(rng.uniform(0.1, 5, size))
        a, c = DF / 2, DFD / 2

        def formula(log_gauss):
            return log_gauss(tau2 / (1 + tau2) * f / (f + c / a)) - (r + a) * np.log1p(tau2)

        peers = {"hyp2f1": lambda: formula(lambda w: np.log(special.hyp2f1(a + r, a + c, a, w)))}
        if r == 1:
            peers["closed form"] = lambda: formula(lambda w: np.log1p(c / a * w) - (a + c + 1) * np.log1p(-w))
        return Case(lambda: umpbt.bayes.moment_prior_log_bf(f, DF, tau2, r=r, dfd=DFD), peers)

    return build


def pvalue_bound(size, rng):
    p = single(rng.beta(0.4, 1, size))

    def peer():
        surprise = np.maximum(-np.log(p), 1)
        return surprise - 1 - np.log(surprise)

    return Case(lambda: umpbt.bayes.pvalue_bound_log_bf(p), {"NumPy": peer})


JOBS = [
    Job("max_log_bf", maximum, largest=10**5),
    Job("gamma_prior_log_bf", gamma_prior),
    Job("moment_prior_log_bf, chi2, r = 1", chi2_moment(1)),
    Job("moment_prior_log_bf, chi2, r = 2.5", chi2_moment(2.5)),
    Job("moment_prior_log_bf, F, r = 1", f_moment(1)),
    Job("moment_prior_log_bf, F, r = 2.5", f_moment(2.5)),
    Job("pvalue_bound_log_bf", pvalue_bound),
]
