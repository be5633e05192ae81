"""The χ² Bayes factor, its boundary and design, and the ufuncs beneath them."""

from functools import partial

import numpy as np
from scipy import special

import umpbt
from benchmarks.harness import Case, Job
from benchmarks.peers import solvers
from tests import reference


def log_bf_by_hyp0f1(y, df, theta):
    return np.log(special.hyp0f1(df / 2, y * (theta / 4))) - theta / 2


def log_0f1_by_ive(b, z):
    return np.log(special.ive(b - 1, z)) + z - (b - 1) * np.log(z / 2) + special.gammaln(b)


def log_bf_by_ive(y, df, theta):
    return log_0f1_by_ive(df / 2, np.sqrt(theta * y)) - theta / 2


def ratio_by_ive(v, z):
    return special.ive(v + 1, z) / special.ive(v, z)


def ratio_by_hyp0f1(v, z):
    return z / (2 * v + 2) * special.hyp0f1(v + 2, z * z / 4) / special.hyp0f1(v + 1, z * z / 4)


def log_0f1_by_hyp0f1(b, z):
    return np.log(special.hyp0f1(b, z * z / 4))


def log_iv_by_hyp0f1(v, z):
    return log_0f1_by_hyp0f1(v + 1, z) + v * np.log(z / 2) - special.gammaln(v + 1)


def draw(workload, size, rng):
    """y, df and θ. A number is one df at its 5% alternative; "mixed" and "wide" vary both by element."""
    if workload == "mixed":
        df, theta = rng.integers(1, 121, size).astype(float), rng.uniform(1, 40, size)
    elif workload == "wide":
        df, theta = 10 ** rng.uniform(0, 4, size), 10 ** rng.uniform(-1, 3, size)
    else:
        df, theta = float(workload), float(umpbt.ChiSquared(workload).design().theta)
    return rng.noncentral_chisquare(df, theta, size), df, theta


def at(function, *arguments):
    """The truth at element i."""
    arrays = np.broadcast_arrays(*arguments)
    return lambda i: function(*(array[i] for array in arrays))


def log_bf_case(y, df, theta, ours=None):
    return Case(
        ours or partial(umpbt.ChiSquared(df).log_bf, y, theta),
        {"hyp0f1": partial(log_bf_by_hyp0f1, y, df, theta), "ive": partial(log_bf_by_ive, y, df, theta)},
        at(reference.chi2_log_bf, np.atleast_1d(y), df, theta),
    )


def log_bf(workload, size, rng):
    return log_bf_case(*draw(workload, size, rng))


def log_bf_by_name(df, function, size, rng):
    """At 1 and 2 df the Bessel function has a quicker routine of its own."""
    y, df, theta = draw(df, size, rng)
    ours = partial(umpbt.ChiSquared(df).log_bf, y, theta)
    peers = {function.__name__: lambda: np.log(function(np.sqrt(theta * y))) - theta / 2}
    return Case(ours, peers, at(reference.chi2_log_bf, y, df, theta))


def log_bf_float(size, rng):
    y, df, theta = draw(6, None, rng)
    return log_bf_case(y, df, theta, partial(umpbt.ChiSquared(df).design().log_bf, y))


def bessel_case(name, workload, size, rng):
    y, df, theta = draw(workload, size, rng)
    arguments = (df / 2, theta * y / 4) if name == "log_hyp0f1" else (df / 2 - 1, np.sqrt(theta * y))
    ours = partial(getattr(umpbt.special, name), *arguments)
    peers = {route: partial(peer, *arguments) for route, peer in BESSEL_PEERS[name].items()}
    return Case(ours, peers, at(getattr(reference, name), *arguments))


def every_route(peer):
    """A peer that takes a root finder, log 0F1 and the Bessel ratio, with each choice of them."""
    bessels = {"hyp0f1": (log_0f1_by_hyp0f1, ratio_by_hyp0f1), "ive": (log_0f1_by_ive, ratio_by_ive)}
    routes = (solvers(partial(peer, *functions), name) for name, functions in bessels.items())
    return {name: route for some in routes for name, route in some.items()}


def boundary(size, rng):
    _, df, theta = draw("mixed", size, rng)
    gamma = rng.uniform(2, 100, size)

    def peer(log_0f1, _, solve):
        b, level = df / 2, np.log(gamma) + theta / 2
        bracket = np.maximum(2 * np.sqrt(b * level), level), 2 * np.sqrt(level * (b + level))
        return solve(lambda z, b, level: log_0f1(b, z) - level, *bracket, b, level) ** 2 / theta

    return Case(partial(umpbt.ChiSquared(df).boundary, theta, gamma=gamma), every_route(peer))


def design_from_alpha(size, rng):
    df, alpha = rng.integers(1, 121, size).astype(float), 10 ** rng.uniform(-8, -1, size)

    def peer(log_0f1, ratio, solve):
        y = special.chdtri(df, alpha)
        z = solve(lambda z, v, y: z / ratio(v, z) - y, np.sqrt((y - df) * y), y + 1, df / 2 - 1, y)
        return log_0f1(df / 2, z) - z * z / (2 * y)

    return Case(lambda: umpbt.ChiSquared(df).design(alpha=alpha).log_gamma, every_route(peer))


def design_from_gamma(size, rng):
    df, gamma = rng.integers(1, 121, size).astype(float), rng.uniform(2, 100, size)

    def peer(log_0f1, ratio, solve):
        b, level = df / 2, np.log(gamma)
        excess = 2 * (level + np.sqrt(level * (level + df)))
        bracket = 2 * np.sqrt(b * level), np.sqrt(excess * (excess + df + 2))
        z = solve(lambda z, b, level: log_0f1(b, z) - z * ratio(b - 1, z) / 2 - level, *bracket, b, level)
        return z * ratio(b - 1, z)

    return Case(lambda: umpbt.ChiSquared(df).design(gamma=gamma).theta, every_route(peer))


def logsf(size, rng):
    y, df, _ = draw("mixed", size, rng)
    peers = {"chdtrc": lambda: np.log(special.chdtrc(df, y))}
    return Case(partial(umpbt.special.chi2_logsf, y, df), peers, at(reference.chi2_logsf, y, df))


def ilogsf(size, rng):
    _, df, _ = draw("mixed", size, rng)
    log_p = np.log(rng.random(size))
    return Case(partial(umpbt.special.chi2_ilogsf, log_p, df), {"chdtri": lambda: special.chdtri(df, np.exp(log_p))})


def from_chi2(size, rng):
    y, df, _ = draw(6, size, rng)

    def ours():
        result = umpbt.from_chi2(y, df)
        return result.log_bf, result.pvalue

    theta = umpbt.ChiSquared(df).design().theta  # the peer is spared the design
    return Case(ours, {"hyp0f1, chdtrc": lambda: (log_bf_by_hyp0f1(y, df, theta), special.chdtrc(df, y))})


def posterior(size, rng):
    result = umpbt.from_chi2(draw(6, size, rng)[0], 6)
    return Case(lambda: result.posterior_null(0.8), {"NumPy": lambda: 4 / (4 + np.exp(result.log_bf))})


BESSEL_PEERS = {
    "log_ive": {"ive": lambda v, z: np.log(special.ive(v, z)), "hyp0f1": lambda v, z: log_iv_by_hyp0f1(v, z) - z},
    "log_iv": {"ive": lambda v, z: np.log(special.ive(v, z)) + z, "hyp0f1": log_iv_by_hyp0f1},
    "iv_ratio": {"ive": ratio_by_ive, "hyp0f1": ratio_by_hyp0f1},
    "log_hyp0f1": {"hyp0f1": lambda b, x: np.log(special.hyp0f1(b, x))},
}

JOBS = [
    Job("log_bf, df = 1", partial(log_bf_by_name, 1, np.cosh)),
    Job("log_bf, df = 2", partial(log_bf_by_name, 2, special.i0)),
    *(Job(f"log_bf, df = {df}", partial(log_bf, df), 30, 150) for df in (6, 9, 17.5, 45, 100)),
    Job("log_bf, df = 500", partial(log_bf, 500), 30, 100),
    *(Job(f"log_bf, {workload}", partial(log_bf, workload), 30, 100) for workload in ("mixed", "wide")),
    Job("design.log_bf, one float", log_bf_float, 0.5, 2, largest=1),
    *(Job(f"log_ive, {load}", partial(bessel_case, "log_ive", load), 25, 100) for load in ("mixed", "wide")),
    *(Job(f"{name}, mixed", partial(bessel_case, name, "mixed")) for name in BESSEL_PEERS if name != "log_ive"),
    Job("boundary", boundary, 40, 150, largest=10**5),
    Job("design from alpha", design_from_alpha, 15, 50, largest=10**5),
    Job("design from gamma", design_from_gamma, 15, 50, largest=10**5),
    Job("chi2_logsf", logsf),
    Job("chi2_ilogsf", ilogsf),
    Job("from_chi2", from_chi2),
    Job("posterior_null", posterior),
]
