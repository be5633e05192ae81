"""The exponential families: Bayes factors, designs and tests."""

from functools import partial

import numpy as np
from scipy import special, stats

import umpbt
from benchmarks.harness import Case, Job
from benchmarks.peers import plain, root, single

LEVEL = np.log(10)


# Each family's model, log g, divergence and mean, in terms of n and θ; its null, and a θ past any optimum.


def bernoulli(p, p0):
    return special.rel_entr(p, p0) + special.rel_entr(1 - p, 1 - p0)


FAMILIES = {
    "NormalMean": (lambda y, n, t: n * (t - 0.3) * (y - (t + 0.3) / 2), None, None),
    "NormalVariance": (
        lambda y, n, t: (0.5 / 0.3 - 0.5 / t) * y - n / 2 * np.log(t / 0.3),
        lambda t, n: n / 2 * (t / 0.3 - 1 - np.log(t / 0.3)),
        lambda t, n: n * t,
    ),
    "Exponential": (
        lambda y, n, t: (1 / 0.3 - 1 / t) * y - n * np.log(t / 0.3),
        lambda t, n: n * (t / 0.3 - 1 - np.log(t / 0.3)),
        lambda t, n: n * t,
    ),
    "Binomial": (
        lambda y, n, t: y * np.log(t / 0.3) + (n - y) * np.log((1 - t) / 0.7),
        lambda t, n: n * bernoulli(t, 0.3),
        lambda t, n: n * t,
    ),
    "NegativeBinomial": (
        lambda y, n, t: y * np.log((1 - t) / 0.7) + n * np.log(t / 0.3),
        lambda t, n: n / t * bernoulli(t, 0.3),
        lambda t, n: n * (1 - t) / t,
    ),
    "Poisson": (
        lambda y, n, t: y * np.log(t / 0.3) - n * (t - 0.3),
        lambda t, n: n * special.kl_div(t, 0.3),
        lambda t, n: n * t,
    ),
}


def sizes(size, rng):
    return rng.integers(20, 2000, size).astype(float)


def levels(size, rng):
    return rng.uniform(1, LEVEL, size)


def optimum(divergence, n, level):
    return root(lambda t, n, level: divergence(t, n) - level, 0.3, 1.0, n, level)


def log_bf(name, size, rng):
    """One model, with y and θ per element."""
    y, theta = plain(rng.integers(0, 100, size).astype(float), rng.uniform(0.1, 0.9, size))
    model = getattr(umpbt, name)(100, 0.3)
    return Case(lambda: model.log_bf(y, theta), {"NumPy": lambda: FAMILIES[name][0](y, 100, theta)})


def poisson_boundary(size, rng):
    (theta,), model = plain(rng.uniform(0.1, 0.9, size)), umpbt.Poisson(100, 0.3)
    peers = {"NumPy": lambda: (LEVEL + 100 * (theta - 0.3)) / np.log(theta / 0.3)}
    return Case(lambda: model.boundary(theta, log_gamma=LEVEL), peers)


def binomial_power(size, rng):
    (theta,), design = plain(rng.uniform(0.1, 0.9, size)), umpbt.Binomial(100, 0.3).design(alternative="greater")
    count = np.floor(design.critical_value)
    return Case(lambda: design.power(theta), {"betainc": lambda: special.betainc(count + 1, 100 - count, theta)})


def design(name, size, rng):
    """θ* and the critical value, with n and γ per element so that no two designs are alike."""
    n, level = plain(sizes(size, rng), levels(size, rng))
    _, divergence, mean = FAMILIES[name]

    def ours():
        found = getattr(umpbt, name)(n, 0.3).design(log_gamma=level, alternative="greater")
        return found.critical_value

    return Case(ours, {"SciPy root": lambda: mean(optimum(divergence, n, level), n)})


def normal_design(size, rng):
    """The two-sided θ*, with α per element."""
    (alpha,) = plain(rng.uniform(0.001, 0.2, size))
    return Case(lambda: umpbt.NormalMean().design(alpha=alpha).theta_upper, {"SciPy root": lambda: z_distance(alpha)})


def z_distance(alpha):
    z = -special.ndtri(alpha / 2)
    return root(lambda d, z: d * (d - z) - np.log1p(np.exp(-2 * d * z)), z, z + 0.1, z)


def binomial_match(size, rng):
    n, alpha = plain(sizes(size, rng), rng.uniform(0.005, 0.1, size))

    def peer():
        return n * bernoulli(stats.binom.isf(alpha, n, 0.3) / n, 0.3)

    return Case(
        lambda: umpbt.Binomial(n, 0.3).design(alpha=alpha, alternative="greater").log_gamma, {"binom.isf": peer}
    )


def tables(size, rng):
    return rng.integers(10, 40, (size, 2, 2))


def margins(cells):
    return cells[..., 0, :].sum(-1), cells[..., 1, :].sum(-1), cells[..., 0].sum(-1)


class Hypergeometric:
    """Every table's null masses in one padded array, which is far faster than `nchypergeom_fisher`."""

    def __init__(self, n1, n2, successes):
        n1, n2, successes = (np.reshape(each, (-1, 1)) for each in (n1, n2, successes))
        self.k = np.arange(np.minimum(n1, successes).max() + 1)
        log_factorial = np.append(special.gammaln(np.arange(1, (n1 + n2).max() + 2)), np.inf)
        cells = (self.k, n1 - self.k, successes - self.k, n2 - successes + self.k)
        log_mass = -sum(log_factorial[np.maximum(cell, -1)] for cell in cells)
        mass = np.exp(log_mass - log_mass.max(axis=1, keepdims=True))
        self.mass = mass / mass.sum(axis=1, keepdims=True)
        self.rows = plain(np.arange(len(mass)))[0]

    def tilted(self, x, rows):
        return self.mass[rows] * np.exp(np.multiply.outer(x, self.k))

    def log_bf(self, y, x):
        return x * y - np.log(self.tilted(x, self.rows).sum(-1))

    def optimum(self, level, side):
        def residual(x, rows):
            weights = self.tilted(x, rows)
            total = weights.sum(-1)
            return x * (weights @ self.k) / total - np.log(total) - level

        return root(residual, min(0, 3 * side), max(0, 3 * side), self.rows)


def odds_log_bf(size, rng):
    y, theta = plain(rng.integers(0, 41, size).astype(float), rng.uniform(0.2, 5, size))
    model, null = umpbt.OddsRatio(50, 60, 40), Hypergeometric(50, 60, 40)
    return Case(
        lambda: model.log_bf(y, theta),
        {
            "polyval": lambda: y * np.log(theta) - np.log(np.polyval(null.mass[0, ::-1], theta)),
            "NumPy": lambda: null.log_bf(y, np.log(theta)),
        },
    )


def odds_design(size, rng):
    fixed = plain(*margins(tables(size, rng)))
    return Case(
        lambda: umpbt.OddsRatio(*fixed).design(log_gamma=LEVEL, alternative="greater").theta,
        {"SciPy root": lambda: np.exp(Hypergeometric(*fixed).optimum(LEVEL, 1))},
    )


def evidence(result):
    """The log Bayes factor, having read the p-value too."""
    return (result.pvalue, result.log_bf)[1]


def z_test(size, rng):
    z, d = single(rng.normal(0, 2, size)), z_distance(0.05)

    def peer():
        return (2 * special.ndtr(-abs(z)), np.logaddexp(d * z, -d * z) - (d * d / 2 + np.log(2)))[1]

    return Case(lambda: evidence(umpbt.from_z(z)), {"ndtr": peer})


def count_test(name, test, size, rng):
    """One-sided, since SciPy has no vectorised two-sided p-value; n and γ per element."""
    n = sizes(size, rng)
    k, n, level = plain(rng.binomial(n.astype(int), 0.32).astype(float), n, levels(size, rng))
    formula, divergence, _ = FAMILIES[name]

    def peer():
        pvalue = special.betainc(k, n - k + 1, 0.3) if name == "Binomial" else special.gammainc(k, 0.3 * n)
        return (pvalue, formula(k, n, optimum(divergence, n, level)))[1]

    return Case(lambda: evidence(test(k, n, 0.3, log_gamma=level, alternative="greater")), {"SciPy": peer})


def binomtest(size, rng):
    """The default two-sided test, against SciPy's p-value alone."""
    n = sizes(size, rng).astype(int)
    pairs = list(zip(rng.binomial(n, 0.34).tolist(), n.tolist(), strict=True))
    k, n = plain(*np.transpose(pairs))

    def ours():
        result = umpbt.binomial_test(k, n, 0.3)
        return (result.log_bf, result.pvalue)[1]

    return Case(ours, {"binomtest, in a loop": lambda: [stats.binomtest(*pair, 0.3).pvalue for pair in pairs]})


def fisher(size, rng):
    cells = tables(size, rng)
    cells = cells[0] if size == 1 else cells

    def peer():
        null, a = Hypergeometric(*margins(cells)), cells[..., 0, 0]
        observed = np.take_along_axis(null.mass, np.reshape(a, (-1, 1)), axis=1)
        pvalue = np.where(null.mass <= observed * (1 + 1e-12), null.mass, 0).sum(axis=1)
        halves = [null.log_bf(a, null.optimum(LEVEL + np.log(2), side)) for side in (-1, 1)]
        return (pvalue, np.logaddexp(*halves) - np.log(2))[1]

    return Case(lambda: evidence(umpbt.fisher_test(cells, log_gamma=LEVEL)), {"NumPy on padded masses": peer})


JOBS = [
    *(Job(f"{name}.log_bf", partial(log_bf, name)) for name in FAMILIES),
    Job("OddsRatio.log_bf", odds_log_bf, largest=10**5),
    Job("Poisson.boundary", poisson_boundary),
    Job("Binomial power", binomial_power),
    Job("NormalMean.design", normal_design, largest=10**6),
    *(Job(f"{name}.design", partial(design, name), largest=10**6) for name in FAMILIES if name != "NormalMean"),
    Job("Binomial.design, from alpha", binomial_match, largest=10**6),
    Job("OddsRatio.design", odds_design, largest=10**5),
    Job("from_z", z_test),
    Job("binomial_test, one-sided", partial(count_test, "Binomial", umpbt.binomial_test), largest=10**6),
    Job("binomial_test, two-sided", binomtest, largest=10**3),
    Job("poisson_test, one-sided", partial(count_test, "Poisson", umpbt.poisson_test), largest=10**6),
    Job("fisher_test", fisher, largest=10**4),
]
