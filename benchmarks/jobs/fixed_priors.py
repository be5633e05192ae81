"""Gunel and Dickey's Bayes factors and the BIC's, against their formulas in NumPy and SciPy."""

import numpy as np
from scipy.special import gammaln, logsumexp

from benchmarks.harness import Case, Job
from benchmarks.jobs.bayes_tests import draw_tables
from benchmarks.peers import plain
from umpbt import bayes


def log_q(counts, n, c):
    size = counts.shape[1]
    return np.einsum("ki->k", gammaln(counts + c)) - gammaln(n + size * c) + (gammaln(size * c) - size * gammaln(c))


def fixed_total(size, rng):
    tables = draw_tables(size, rng)

    def peer():
        rows, columns = np.einsum("kij->ki", tables), np.einsum("kij->kj", tables)
        n = np.einsum("ki->k", rows)
        return log_q(tables.reshape(size, -1), n, 1.0) - log_q(rows, n, 1.0) - log_q(columns, n, 1.0)

    return Case(lambda: bayes.gunel_dickey_log_bf(tables), {"gammaln": peer})


def fixed_margins(a):
    def build(size, rng):
        tables = rng.multinomial(100, [0.3, 0.2, 0.2, 0.3], size).reshape(size, 2, 2)

        def peer():
            y11, y12, y21, y22 = cells = tables.reshape(size, 4).T
            margins = np.array([y11 + y12, y21 + y22, y11 + y21, y12 + y22])
            ratio = gammaln(cells + a).sum(axis=0) + gammaln(margins[0] + margins[1] + 1) - gammaln(margins + 1).sum(0)
            if a == 1:
                return ratio - np.log1p(margins.min(axis=0))
            k = np.arange(margins.min(axis=0).max() + 1)[:, None] - np.minimum(y11, y22)
            log_weights = np.append(gammaln(np.arange(101) + a) - gammaln(np.arange(101) + 1), -np.inf)
            others = (y11 + k, y12 - k, y21 - k, y22 + k)
            return ratio - logsumexp(sum(log_weights[y.clip(-1, 100)] for y in others), axis=0)

        return Case(lambda: bayes.gunel_dickey_log_bf(tables, fixed="both", concentration=a), {"gammaln": peer})

    return build


def bic(size, rng):
    y, n = plain(rng.noncentral_chisquare(3, 8, size), rng.uniform(20, 1000, size).round())
    return Case(lambda: bayes.bic_log_bf(y, 3, n), {"NumPy": lambda: (y - 3 * np.log(n)) / 2})


JOBS = [
    Job("gunel_dickey_log_bf, 4×3", fixed_total, largest=10**6),
    Job("gunel_dickey_log_bf, both margins", fixed_margins(1), largest=10**6),
    Job("gunel_dickey_log_bf, both margins, a = 2", fixed_margins(2), largest=10**5),
    Job("bic_log_bf", bic),
]
