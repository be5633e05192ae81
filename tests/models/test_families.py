"""The exponential families' Bayes factors, optima and tails, against mpmath and published values."""

import math

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import umpbt

# Each family as equation 19 has it, log f = η(θ) y − A(θ) + ..., in mpmath.


def odds_cumulant(odds, n1, n2, successes):
    counts = range(max(0, successes - n2), min(n1, successes) + 1)
    return mp.log(mp.fsum(mp.binomial(n1, k) * mp.binomial(n2, successes - k) * odds**k for k in counts))


FORMS = {
    "normal": lambda t, error, _: (t / mp.mpf(error) ** 2, (t / error) ** 2 / 2),
    "scale": lambda t, a, share, _: (-share / t, a * mp.log(t)),
    "binomial": lambda t, n, _: (mp.log(t / (1 - t)), -n * mp.log1p(-t)),
    "negative_binomial": lambda t, r, _: (mp.log1p(-t), -r * mp.log(t)),
    "poisson": lambda t, exposure, _: (mp.log(t), exposure * t),
    "odds": lambda t, *margins: (mp.log(t), odds_cumulant(t, *margins)),
}
CASES = [
    ("normal", (1, 0)),
    ("normal", (1e-3, -2)),
    ("normal", (1e-200, 0)),
    ("scale", (1, 1, 3)),
    ("scale", (0.5, 0.5, 1e-200)),
    ("scale", (25, 0.5, 4)),
    ("scale", (1e9, 1, 1e200)),
    ("binomial", (1, 1e-3)),
    ("binomial", (30, 0.3)),
    ("binomial", (1e9, 0.5)),
    ("binomial", (1e9, 1e-8)),
    ("binomial", (1e9, 1 - 1e-8)),
    ("binomial", (10, 1e-200)),
    ("negative_binomial", (1, 1e-9)),
    ("negative_binomial", (0.3, 1e-3)),
    ("negative_binomial", (10, 0.3)),
    ("negative_binomial", (1e9, 0.9)),
    ("poisson", (1, 1e-9)),
    ("poisson", (12, 2)),
    ("poisson", (1e9, 1)),
    ("odds", (12, 15, 10)),
    ("odds", (10**9, 10**7, 8)),
    ("odds", (60, 40, 85)),
    ("odds", (350, 900, 150)),
]


def exact_line(family, fixed, theta):
    """Log g = slope y − offset."""
    null = 1 if family == "odds" else fixed[-1]
    (eta, cumulant), (eta0, cumulant0) = (FORMS[family](mp.mpf(t), *fixed) for t in (theta, null))
    return eta - eta0, cumulant - cumulant0


def exact_boundary(family, fixed, theta, level):
    slope, offset = exact_line(family, fixed, theta)
    return (level + offset) / slope


@pytest.mark.parametrize(("family", "fixed"), CASES)
@pytest.mark.parametrize("level", [0.1, 1.9, 5])
@mp.workdps(60)
def test_optimum_is_the_turning_point_of_equation_22(kernels, family, fixed, level):
    optimum, boundary, log_bf = (getattr(kernels, f"{family}_{name}") for name in ("optimum", "boundary", "log_bf"))
    null = 1 if family == "odds" else fixed[-1]
    interior = 0
    for side in (1, -1):
        theta = optimum(level, side, *fixed)
        assert side * (theta - null) > 0
        if family != "normal" and (
            theta == 0 or (theta == 1 and family != "odds") or np.isclose(abs(np.log(theta)), 100)
        ):
            continue  # no count can reject
        interior += 1
        step = mp.mpf(1e-12 * min(abs(theta - null), abs(theta)) + 4 * abs(np.spacing(theta)))
        before, at, after = (exact_boundary(family, fixed, mp.mpf(theta) + k * step, level) for k in (-2, 0, 2))
        assert (before - at) * (after - at) > 0
        assert_allclose(boundary(level, theta, *fixed), float(at), rtol=1e-12)
        slope, offset = exact_line(family, fixed, theta)
        for y in float(at), float(at) / 3:
            condition = 1 + abs(slope * y) + abs(offset)
            assert abs(log_bf(y, theta, *fixed) - (slope * y - offset)) < 2e-14 * condition
    assert interior


def test_bayes_factors_do_not_cancel_near_certainty_or_far_from_the_null():
    with mp.workdps(60):
        for model, family, fixed, y, theta in [
            (umpbt.Binomial(1e9, 1 - 1e-8), "binomial", (1e9, 1 - 1e-8), 1e9 - 4, 1 - 4e-9),
            (umpbt.Exponential(2, 1), "scale", (2, 1, 1), 3e-20, 1e-20),
            (umpbt.Exponential(2, 1), "scale", (2, 1, 1), 3, 1e20),
            (umpbt.NormalMean(1, 1e9, 1), "normal", (1, 1e9), 1e9 + 3, 1e9 + 2),
        ]:
            slope, offset = exact_line(family, fixed, theta)
            assert_allclose(model.log_bf(y, theta), float(slope * y - offset), rtol=1e-14)


@pytest.mark.parametrize(
    "margins",
    [(0, 0, 0), (1, 1, 1), (9, 9, 7), (9, 14, 11), (7, 7, 7), (3, 10**9, 40), (700, 700, 600), (90, 2000, 250)],
)
def test_fishers_pvalue_at_every_count(kernels, margins):
    """By whole-number arithmetic, so that ties are exact."""
    n1, n2, successes = margins
    counts = range(max(0, successes - n2), min(n1, successes) + 1)
    ways = [math.comb(n1, k) * math.comb(n2, successes - k) for k in counts]
    with mp.workdps(30):
        expected = [float(mp.log(mp.mpf(sum(w for w in ways if w <= own)) / sum(ways))) for own in ways]
    assert_allclose(kernels.odds_pvalue(counts, *margins), expected, rtol=1e-13, atol=1e-13)
    assert np.isnan(kernels.odds_pvalue([counts[0] - 1, counts[0] + 0.5, counts[-1] + 1], *margins)).all()


def test_counts_that_share_a_table_get_the_bits_that_each_would(rng):
    n1, n2 = rng.integers(8, 600, (2, 50))
    model, theta = umpbt.OddsRatio(n1, n2, np.minimum(n1, n2)), np.r_[0, 1, 1e200, rng.lognormal(size=47)]
    counts = np.arange(4.0)[:, None]
    assert_array_equal(model.log_bf(counts, theta), [model.log_bf(y, theta) for y in counts])


def test_odds_ratio_with_a_billion_in_each_group():
    """Values from a sum of mpmath's log binomial coefficients over twelve standard deviations either side."""
    n, successes, odds, y = 10**9, 10**8, 1.0005, 50_012_000
    k = np.arange(y - 60_000, y + 60_000, dtype=np.longdouble)
    with mp.workdps(40):
        first = mp.log(
            mp.binomial(n, int(k[0])) * mp.binomial(n, successes - int(k[0])) / mp.binomial(2 * n, successes)
        )
    steps = np.log((n - k) * (successes - k) / ((k + 1) * (n - successes + k + 1)))
    log_mass = float(first) + np.cumsum(steps) - steps
    model = umpbt.OddsRatio(n, n, successes)
    assert_allclose(model.log_bf(y, odds), -np.log(np.exp(log_mass + (k - y) * np.log(odds)).sum()), atol=1e-10)
    pvalue = model.design(alternative="greater").test(y).pvalue
    assert_allclose(pvalue, np.exp(log_mass[k >= y]).sum(), rtol=1e-10)


@pytest.mark.parametrize(
    ("model", "options", "name", "expected", "rtol"),
    [  # The R package MSPRT, versions 2.1 and 3.0; its optimiser sets the tolerances.
        (umpbt.Binomial(10, 0.3), {"gamma": 3, "alternative": "greater"}, "theta", 0.5252653885751837, 1e-7),
        (umpbt.NormalMean(30), {"alpha": 0.005, "alternative": "greater"}, "theta", 0.4702799379455181, 1e-9),
        (umpbt.NormalMean(1000, -2, 0.3), {"alpha": 1e-7, "alternative": "less"}, "theta", -2.049325247251527, 1e-9),
    ],
)
def test_designs_agree_with_msprt(model, options, name, expected, rtol):
    assert_allclose(getattr(model.design(**options), name), expected, rtol=rtol)


@pytest.mark.parametrize(
    ("model", "alpha", "alternative", "theta"),
    [(umpbt.Binomial(10, 0.3), 0.05, "greater", 0.5000022146), (umpbt.Binomial(200, 0.1), 0.01, "less", 0.0549852779)],
)
def test_msprts_binomial_alternative_has_the_last_accepted_count_as_its_mean(model, alpha, alternative, theta):
    critical = model.design(alpha=alpha, alternative=alternative).critical_value
    assert_allclose((np.floor if alternative == "greater" else np.ceil)(critical) / model.n, theta, rtol=5e-4)


def test_z_test_of_section_4():
    result = umpbt.from_z([0, 2 * stats.norm.isf(0.05)], alternative="greater")
    assert_allclose(result.bf, [0.258, 57.9], rtol=3e-3)
    assert_allclose(result.posterior_null()[0], 0.795, atol=5e-4)


@pytest.mark.parametrize("theta", [0.0, 0.2, 1.0, 7.0, 1e6])
def test_odds_ratio_tails_and_draws(kernels, theta):
    y, margins = np.arange(-1, 13), (12, 15, 18)
    mass = np.array(
        [float(mp.binomial(12, k) * mp.binomial(15, 18 - k) * mp.mpf(theta) ** (k - 3)) for k in range(3, 13)]
    )
    mass = np.concatenate([np.zeros(4), mass / mass.sum()])
    assert_allclose(np.exp(kernels.odds_tail(y + 0.5, theta, -1, *margins)), np.cumsum(mass), rtol=1e-12)
    assert_allclose(np.exp(kernels.odds_tail(y - 1, theta, 1, *margins)), np.cumsum(mass[::-1])[::-1], rtol=1e-12)
    draws = kernels.odds_draw((np.arange(10_000) + 0.5) / 10_000, theta, *margins)
    assert_allclose((draws[:, None] == y).mean(axis=0), mass, atol=1.01e-4)


@mp.workdps(30)
def test_log_pvalues_far_beyond_underflow():
    n = 10**6
    hypergeometric = -mp.log(mp.binomial(2 * n, n))
    for result, expected in [
        (umpbt.from_z(1e4), mp.log(mp.erfc(1e4 / mp.sqrt(2)))),
        (umpbt.binomial_test(n, n), (1 - n) * mp.log(2)),
        (umpbt.binomial_test(1, n, 0.3, alternative="less"), (n - 1) * mp.log(0.7) + mp.log(0.7 + 0.3 * n)),
        (umpbt.poisson_test(5000, 1, 2), mp.log(mp.gammainc(5000, 0, 2, regularized=True))),
        (umpbt.fisher_test([[n, 0], [0, n]]), hypergeometric + mp.log(2)),
        (umpbt.fisher_test([[1, n - 1], [n - 1, 1]], alternative="less"), hypergeometric + mp.log(1 + n**2)),
        (umpbt.NegativeBinomial(1, 0.5).design(alternative="less").test(n), -n * mp.log(2)),
        (umpbt.Exponential(1, 1).design().test(n), mp.log(2) - n),
        (umpbt.NormalVariance(2, 1).design(alternative="greater").test(n), -n / 2),
    ]:
        assert_allclose(result.log_pvalue, float(expected), rtol=1e-13)
        assert np.isfinite(result.log_bf)


def test_ends_of_the_parameter_range_give_the_limits():
    assert_allclose(umpbt.Binomial(4, 0.25).log_bf([3, 4], 1), [-np.inf, 4 * np.log(4)])
    assert_allclose(umpbt.Binomial(4, 0.75).log_bf([0, 1], 0), [4 * np.log(4), -np.inf])
    assert_allclose(umpbt.Poisson(2, 3).log_bf([0, 1, np.inf], [[0], [3]]), [[6, -np.inf, -np.inf], [0, 0, 0]])
    assert_allclose(umpbt.NegativeBinomial(2, 0.5).log_bf([0, 1], 1), [np.log(4), -np.inf])
    assert_allclose(umpbt.OddsRatio(2, 2, 2).log_bf([0, 1], 0), [np.log(6), -np.inf])
    assert_array_equal(umpbt.Binomial(40, 0.5).design(alternative="greater").power([0, 1]), [0, 1])
    assert_array_equal(umpbt.from_z([-np.inf, np.inf], alternative="less").log_bf, [np.inf, -np.inf])
    assert_array_equal(umpbt.from_z([-np.inf, np.inf]).log_bf, np.inf)
    assert umpbt.poisson_test(np.inf, 1, 1).pvalue == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: umpbt.NormalMean(30, 0, -1), "sigma must be positive"),
        (lambda: umpbt.NormalMean(1, 1e20, 1), r"sigma / sqrt\(n\) must be above"),
        (lambda: umpbt.NormalMean([1, 2], [0, 0, 0]), r"n \(2,\), mu0 \(3,\)"),
        (lambda: umpbt.NormalVariance(5, 0), "var0 must be"),
        (lambda: umpbt.Exponential(0, 1), "n must be"),
        (lambda: umpbt.Exponential(1, 1).design(log_gamma=1e3, alternative="less"), "float64 to hold"),
        (lambda: umpbt.NormalVariance(1, 1).design(alpha=1e-300, alternative="less"), "alpha must be"),
        (lambda: umpbt.Binomial([10, 2.5], 0.5), r"n\[1\] is 2.5"),
        (lambda: umpbt.Binomial(-1, 0.5), "n must be"),
        (lambda: umpbt.Binomial(10, 1), "p0 must be strictly between"),
        (lambda: umpbt.Binomial(10, 0.5).log_bf(11, 0.6), "y must be from 0 to n, but y is 11"),
        (lambda: umpbt.Binomial([20, 10], 0.5).log_bf(11, 0.6), r"y\[1\] is 11"),
        (lambda: umpbt.Binomial(10, 0.5).log_bf(5, 1.2), "theta must be from 0 to 1"),
        (lambda: umpbt.Binomial(10, 0.5).boundary([0.4, 0.5], gamma=3), r"theta\[1\] is 0.5"),
        (lambda: umpbt.Binomial(10, 0.5).design().test(2.5), "whole number"),
        (lambda: umpbt.NegativeBinomial(1, 1e-20), "at most 1e"),
        (lambda: umpbt.Poisson(1e10, 1e10), r"exposure \* rate0"),
        (lambda: umpbt.OddsRatio(3, 4, 8), "successes must be at most n1 . n2"),
        (lambda: umpbt.OddsRatio(1e12, 1e12, 8), "n1 . n2 must be at most"),
        (lambda: umpbt.OddsRatio(3, 4, 6).log_bf(1, 2), "y must be from max"),
    ],
)
def test_invalid_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
