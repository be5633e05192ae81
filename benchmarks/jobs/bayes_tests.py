"""The Bayes tests with a prior of the user's, and the Dirichlet Bayes factors of tables."""

from functools import partial

import numpy as np
from scipy import integrate, optimize, special, stats
from scipy.optimize.elementwise import find_minimum

from benchmarks.harness import Case, Job
from benchmarks.peers import plain
from umpbt import bayes

CELLS = np.array([[104, 140, 52], [116, 117, 52], [28, 39, 11], [28, 12, 8]]) / 707


def read(result):
    """Everything that the peers compute."""
    return (result.reject, result.bf, result.posterior_null())[-1]


def conclude(log_bf, log_gamma=0):
    return (log_bf > log_gamma, np.exp(log_bf), special.expit(log_gamma - log_bf))[-1]


def simple(size, rng):
    null, other = plain(*rng.normal(-50, 2, (2, size)))
    return Case(lambda: read(bayes.simple_test(null, other)), {"NumPy": lambda: conclude(other - null)})


def one_sided(size, rng):
    (mean,) = plain(rng.normal(0.1, 0.4, size))

    def logit(z):
        smaller = special.log_ndtr(-abs(z))
        return np.copysign(np.log1p(-np.exp(smaller)) - smaller, z)

    def peer(n=25, centre=0.1, spread=0.5):
        precision, log_gamma = n + spread**-2, logit(-centre / spread)
        return conclude(logit(mean * (n / precision**0.5) + centre / spread**2 / precision**0.5) + log_gamma, log_gamma)

    return Case(lambda: read(bayes.normal_one_sided(mean, 25, 1, 0, 0.1, 0.5)), {"log_ndtr": peer})


def point_null(size, rng):
    (mean,) = plain(rng.normal(0.1, 0.4, size))

    def peer(n=25, centre=0.1, spread=0.5):
        variance = spread**2 + 1 / n
        return conclude(n / 2 * mean**2 - (mean - centre) ** 2 * (0.5 / variance) - np.log(n * variance) / 2)

    return Case(lambda: read(bayes.normal_point_null(mean, 25, 1, 0, 0.1, 0.5)), {"NumPy": peer})


def composite(size, rng):
    mean, prior = rng.normal(0.3, 0.1), stats.cauchy(0, 0.7)

    def log_lik(mu):
        return -50 * (mean - mu) ** 2

    def by_quad():
        halves = ((-np.inf, mean), (mean, np.inf))
        total = sum(integrate.quad(lambda mu: np.exp(log_lik(mu)) * prior.pdf(mu), *half)[0] for half in halves)
        return np.log(total) - log_lik(0)

    def by_tanhsinh():
        halves = integrate.tanhsinh(
            lambda mu: log_lik(mu) + prior.logpdf(mu), [-np.inf, mean], [mean, np.inf], log=True
        )
        return np.logaddexp(*halves.integral.real) - log_lik(0)

    peers = {"quad, told the peak": by_quad, "tanhsinh, told the peak": by_tanhsinh}
    return Case(lambda: bayes.composite_test(log_lik, prior, 0, vectorized=True).log_bf, peers)


def draw_tables(size, rng):
    return rng.multinomial(707, CELLS.ravel(), size).reshape(size, *CELLS.shape)


def log_rising(a, y):
    return special.gammaln(a + y) - special.gammaln(a)


def empirical(size, rng, maximised):
    tables = draw_tables(size, rng)

    def peer():
        rows, columns = tables.sum(axis=2), tables.sum(axis=1)
        total = rows.sum(axis=1, keepdims=True)
        a, b, cells = rows / total, columns / total, tables.reshape(size, -1)
        shares = (a[:, :, None] * b[:, None]).reshape(size, -1)

        def loss(log_k, i):
            k = np.exp(log_k)[..., None]
            margins = log_rising(k * a[i], rows[i]).sum(axis=-1) + log_rising(k * b[i], columns[i]).sum(axis=-1)
            return margins - log_rising(k * shares[i], cells[i]).sum(axis=-1) - log_rising(k, total[i])[..., 0]

        if not maximised:
            return -loss(np.log(600.0), slice(None))
        grid = np.arange(-2.0, 17, 2)
        best = grid[loss(grid[:, None], slice(None)).argmin(axis=0)]
        if size == 1:
            return max(0, -optimize.minimize_scalar(loss, bounds=(best[0] - 2, best[0] + 2), args=(0,)).fun)
        found = find_minimum(
            lambda x, i: loss(x, i.astype(int)),
            (best - 2, best, best + 2),
            args=(np.arange(size),),
            tolerances={"xatol": 1e-4},
        )
        return np.fmax(-found.f_x, 0)

    return Case(lambda: bayes.empirical_dirichlet_log_bf(tables, None if maximised else 600), {"gammaln": peer})


def albert(size, rng):
    tables = draw_tables(size, rng)

    def by_sampling(table):
        """From widened Dirichlets, with about the fewest points that are good to 0.5% on such tables."""
        margins = table.sum(axis=1), table.sum(axis=0)
        shapes = [margin / 3 + 1 for margin in margins]
        gammas = special.gammaincinv(np.concatenate(shapes), stats.qmc.Sobol(7, rng=0).random_base2(12))
        a, b = (g / g.sum(axis=1, keepdims=True) for g in np.split(gammas, [4], axis=1))
        weights = sum(
            special.gammaln(707 + len(margin)) - special.gammaln(margin + 1).sum() - stats.dirichlet.logpdf(x.T, shape)
            for x, shape, margin in zip((a, b), shapes, margins, strict=True)
        )
        shares = a[:, :, None] * b[:, None]

        def loss(log_k):
            k = np.exp(log_k)
            return log_rising(k, 707) - special.logsumexp(
                log_rising(k * shares, table).sum(axis=(1, 2)) + weights, b=2**-12
            )

        return max(0, -optimize.minimize_scalar(loss, bounds=(2, 16), options={"xatol": 0.03}).fun)

    return Case(lambda: bayes.albert_log_bf(tables), {"Sobol, gammaln": lambda: [by_sampling(t) for t in tables]})


JOBS = [
    Job("simple_test", simple),
    Job("normal_one_sided", one_sided),
    Job("normal_point_null", point_null),
    Job("composite_test", composite, largest=1),
    Job("empirical_dirichlet_log_bf, 4×3, one K", partial(empirical, maximised=False), largest=10**6),
    Job("empirical_dirichlet_log_bf, 4×3, best K", partial(empirical, maximised=True), largest=10**5),
    Job("albert_log_bf, 4×3, best K", albert, largest=20),
]
