"""Users' models, and the one-sample t problem."""

import numpy as np
from scipy import optimize, special, stats
from scipy.optimize import elementwise

import umpbt
from benchmarks.harness import Case, Job
from benchmarks.peers import plain, root


def minimiser(loss, low, middle, high, *args):
    """SciPy's faster minimiser for this size."""
    if all(np.ndim(each) == 0 for each in args):
        return optimize.minimize_scalar(loss, bounds=(low, high), args=args, options={"xatol": 1e-8}).x
    return elementwise.find_minimum(loss, (low, middle, high), args=args).x


def gamma_shape():
    return umpbt.ExponentialFamily(np.positive, special.gammaln, 2, n=12, bounds=(0, np.inf))


def chi_squared_log_g(y, theta):
    return np.log(special.hyp0f1(3, theta * y / 4)) - theta / 2


def chi_squared():
    return umpbt.CustomModel(chi_squared_log_g, 0, bounds=(0, np.inf), support=(0, np.inf))


def family_log_bf(size, rng):
    (y,), design = plain(rng.normal(6, 3, size)), gamma_shape().design(gamma=5, alternative="greater")
    shape = design.theta
    return Case(lambda: design.log_bf(y), {"NumPy": lambda: y * (shape - 2) - 12 * special.gammaln(shape)})


def family_design(size, rng):
    (level,), model = plain(rng.uniform(0.5, 6, size)), gamma_shape()

    def r(shape, level):
        return (level + 12 * special.gammaln(shape)) / (shape - 2)

    return Case(
        lambda: model.design(log_gamma=level, alternative="greater").theta,
        {"minimising equation 22": lambda: minimiser(r, 2.001, 3, 100, level)},
    )


def custom_boundary(size, rng):
    (theta,), model = plain(rng.uniform(1, 40, size)), chi_squared()
    return Case(
        lambda: model.boundary(theta, log_gamma=1.2),
        {"find_root": lambda: root(lambda y, theta: chi_squared_log_g(y, theta) - 1.2, 0, 1000, theta)},
    )


def custom_design(size, rng):
    (level,), model = plain(rng.uniform(0.5, 6, size)), chi_squared()

    def r(theta, level):
        return root(lambda y, theta, level: chi_squared_log_g(y, theta) - level, 0, 1000, theta, level)

    return Case(
        lambda: model.design(log_gamma=level).theta, {"minimising r": lambda: minimiser(r, 0.5, 10, 200, level)}
    )


def t_log_bf(size, rng):
    (y, u), problem = plain(rng.normal(0.5, 0.3, size), rng.chisquare(9, size)), umpbt.existence.OneSampleT(10)
    return Case(
        lambda: problem.log_bf(y, 0.6, u), {"NumPy": lambda: 5 * np.log((u + 10 * y**2) / (u + 10 * (y - 0.6) ** 2))}
    )


def t_alternative(size, rng):
    (u,), problem = plain(rng.chisquare(9, size)), umpbt.existence.OneSampleT(10, 0.2)
    return Case(
        lambda: problem.approximate_alternative(u, gamma=3), {"NumPy": lambda: 0.2 + np.sqrt(u * ((3**0.2 - 1) / 10))}
    )


def ball(theta, truth, ratio=3**0.2):
    """The arguments of the non-central χ² distribution that gives the power."""
    return 10 * ratio * (theta / (ratio - 1)) ** 2, 10, 10 * (ratio * theta / (ratio - 1) - truth) ** 2


def t_power(size, rng):
    (truth,), problem = plain(rng.uniform(0, 2, size)), umpbt.existence.OneSampleT(10)
    return Case(lambda: problem.power(0.6, truth, gamma=3), {"chndtr": lambda: special.chndtr(*ball(0.6, truth))})


def t_most_powerful(size, rng):
    (truth,), problem = plain(rng.uniform(0.3, 3, size)), umpbt.existence.OneSampleT(10)
    return Case(
        lambda: problem.most_powerful(truth, gamma=3),
        {"ncx2": lambda: minimiser(lambda *both: stats.ncx2.logsf(*ball(*both)), 0.1, 0.6, 2, truth)},
    )


JOBS = [
    Job("ExponentialFamily log_bf", family_log_bf),
    Job("ExponentialFamily design from γ", family_design, largest=10**5),
    Job("CustomModel boundary", custom_boundary, largest=10**5),
    Job("CustomModel design from γ", custom_design, largest=10**4),
    Job("OneSampleT log_bf", t_log_bf),
    Job("OneSampleT approximate_alternative", t_alternative),
    Job("OneSampleT power", t_power, largest=10**5),
    Job("OneSampleT most_powerful", t_most_powerful, largest=10**4),
]
