"""Bayes factors under the built-in priors in mpmath, by Gauss–Legendre rules on a dense fixed grid."""

import numpy as np
import reference
import reference_t_and_f
from mpmath import mp, mpf
from scipy import optimize

import umpbt
from umpbt import priors

NODES, WEIGHTS = np.polynomial.legendre.leggauss(14)


def log_g(model, y, theta):
    """The log Bayes factor of one θ."""
    given = {name: mpf(float(value)) for name, value in model.parameters.items()}
    n, null, y = given.get("n"), mpf(float(model.null)), mpf(y)
    match type(model).__name__:
        case "NormalMean":
            return n * ((y - null) ** 2 - (y - theta) ** 2) / (2 * given["sigma"] ** 2)
        case "Binomial" | "NegativeBinomial":
            successes, failures = (y, n - y) if n else (given["r"], y)
            return successes * mp.log(theta / null) + failures * mp.log((1 - theta) / (1 - null))
        case "Poisson":
            return y * mp.log(theta / null) - given["exposure"] * (theta - null)
        case "Exponential" | "NormalVariance":
            return (y / null - y / theta - n * mp.log(theta / null)) / (2 if "var0" in given else 1)
        case "OddsRatio":
            n1, n2, total = map(int, given.values())
            ways = {k: mp.binomial(n1, k) * mp.binomial(n2, total - k) for k in range(n1 + 1) if 0 <= total - k <= n2}
            return -mp.log(mp.fsum(w * theta ** (k - y) for k, w in ways.items()) / mp.fsum(ways.values()))
        case "ChiSquared" | "CohensW":
            return reference.chi2_log_bf(y, given["df"], n * theta**2 if n else theta)
        case "FisherF" | "CohensF":
            return reference_t_and_f.f_log_bf(y, given["dfn"], given["dfd"], n * theta**2 if n else theta)
        case "Correlation":
            ratio = mp.hyp2f1(0.5, 0.5, n - 0.5, (1 + theta * y) / 2) / mp.hyp2f1(0.5, 0.5, n - 0.5, 0.5)
            return (n - 1) / 2 * mp.log(1 - theta**2) + (1.5 - n) * mp.log(1 - theta * y) + mp.log(ratio)
        case "StudentT":
            return reference_t_and_f.t_log_bf(y, given["df"], theta)
        case "CohensD":
            return reference_t_and_f.t_log_bf(y, n - 1, theta * mp.sqrt(n))


def shape_of(model, prior):
    """The prior's log density up to a constant, and a place near its bulk."""
    given, null = {name: mpf(float(value)) for name, value in prior.parameters.items()}, mpf(float(model.null))
    if isinstance(prior, priors.Moment):
        mode, r, df = given["mode"], given["r"], model.parameters.get("dfn", model.parameters.get("df"))
        if isinstance(model, (umpbt.ChiSquared, umpbt.FisherF)):
            return lambda x: (df / 2 + r - 1) * (mp.log(x) - x / mode), mode
        power = df + 2 * r - 1 if isinstance(model, (umpbt.CohensW, umpbt.CohensF)) else 2 * r
        return lambda x: power * (mp.log(abs(x - null)) - ((x - null) / mode) ** 2 / 2), null + mode
    loc, scale, df = given.get("loc", null), given["scale"], given.get("df", 1)
    if isinstance(prior, priors.Normal):
        return lambda x: -(((x - loc) / scale) ** 2) / 2, loc
    return lambda x: -(df + 1) / 2 * mp.log1p(((x - loc) / scale) ** 2 / df), loc


def log_integral(exact, rough, places, low, high):
    """The log of the integral of exp(`exact`). `rough` is a quicker form, which only chooses the grid."""

    def grid_about(places):
        steps = np.concatenate([2.0 ** np.arange(-70, 40), 16.0 ** np.arange(10, 80)])
        grid = np.unique(np.clip(np.add.outer(places, np.concatenate([-steps, [0], steps])), low, high))
        return grid, np.array([float(rough(mpf(x))) if low < x < high else -np.inf for x in grid])

    places = [place for place in (*places, low, high) if abs(place) < 1e90]
    grid, heights = grid_about(places)
    for k in np.flatnonzero((heights[1:-1] > heights[:-2] + 0.1) & (heights[1:-1] >= heights[2:])):
        # A mode between the places, found as a share of its bracket so that it may be narrow.
        start, width = grid[k], grid[k + 2] - grid[k]

        def depth(share, start=start, width=width, top=heights[k + 1]):
            return float(top - rough(start + width * mpf(share)))

        if (best := optimize.minimize_scalar(depth, bounds=(0, 1), options={"xatol": 1e-12})).fun < -0.1:
            places.append(start + width * best.x)
    grid, heights = grid_about(places)
    sizes = np.maximum(heights[1:], heights[:-1]) + np.log(np.diff(grid))
    terms = []
    for k in np.flatnonzero(sizes > sizes.max() - 36):
        edges = np.geomspace(*grid[k : k + 2], 5) if min(abs(grid[k : k + 2])) > 2**39 else grid[k : k + 2]
        for start, end in zip(map(mpf, edges), map(mpf, edges[1:]), strict=False):
            half = (end - start) / 2
            terms += [half * w * mp.exp(exact(start + half + half * x)) for x, w in zip(NODES, WEIGHTS, strict=True)]
    return mp.log(mp.fsum(terms))


@mp.workdps(35)
def log_bf(model, prior, y, alternative, peak, *, trust_g=False):
    """The log Bayes factor, where g peaks near `peak`. `trust_g` takes g from the model, which is much quicker."""
    low, high = max(model.theta_domain.low, -1e95), min(model.theta_domain.high, 1e95)
    low, high = (model.null if alternative == "greater" else low), (model.null if alternative == "less" else high)
    log_density, centre = shape_of(model, prior)
    places = [model.null, float(centre), 2 * model.null - float(centre)]

    def rough(theta):
        return model.log_bf(y, float(theta)) + log_density(theta)

    exact = rough if trust_g else lambda theta: log_g(model, y, theta) + log_density(theta)
    mass = log_integral(log_density, log_density, places, low, high)
    return float(log_integral(exact, rough, [*places, peak], low, high) - mass)


def random_case(rng, name):
    """A model of this kind, a prior, a statistic, a side, and roughly the θ that fits best. The prior may not suit."""

    def spread(low, high):
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    n, df, p = round(spread(2, rng.choice([100, 1e9]))), round(spread(1, 100)), rng.uniform(0.02, 0.98)
    arguments = {
        "NormalMean": (n, rng.normal(), spread(0.1, 10)),
        "Binomial": (n, p),
        "NegativeBinomial": (n, p),
        "OddsRatio": (df + 1, df % 7 + 9, df // 2 + 4),
        "ChiSquared": (df,),
        "StudentT": (n,),
        "FisherF": (df, n),
        "CohensD": (n,),
        "Correlation": (n + 2,),
        "CohensW": (n, df),
        "CohensF": (n + df, df),
    }
    model = getattr(umpbt, name)(*arguments.get(name, (n, spread(0.1, 10))))
    low, high, null = model.theta_domain.low, model.theta_domain.high, float(model.null)
    unit = (
        30
        if name in ("ChiSquared", "FisherF", "StudentT")
        else min(null - low, 1 - null)
        if high == 1
        else abs(null) or 1
    )
    truth = np.clip(null + unit * rng.normal() * spread(1e-5, 3), low + 0.01, high - 0.01)
    y = float(model.draw(np.float64(truth), (1,), rng)[0])
    if rng.random() < 0.15 and np.isfinite(end := model.extreme(rng.choice([-1, 1]))):
        y = float(end) if model.discrete or name not in ("Exponential", "NormalVariance") else y
    scale = unit * spread(1e-4, 10)
    loc = None if rng.random() < 0.4 else null + unit * rng.normal()
    prior = [
        priors.Normal(scale, loc),
        priors.Cauchy(scale, loc),
        priors.StudentT(spread(0.3, 1e4), scale, loc),
        priors.Moment(scale, spread(1, 30)),
    ][rng.integers(4)]
    with np.errstate(all="ignore"):
        peak = float(np.nan_to_num(model.estimate(np.float64(y), 1)))
    return model, prior, y, str(rng.choice(model.alternatives)), peak
