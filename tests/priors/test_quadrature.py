"""The built-in priors' quadrature, against mpmath and closed forms."""

import tracemalloc

import numpy as np
import pytest
import reference_densities
from mpmath import mp, mpf
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import umpbt
from umpbt.priors import Beta, Cauchy, Moment, Normal, StudentT

CLOSED_G = ["NormalMean", "Binomial", "NegativeBinomial", "Poisson", "Exponential", "NormalVariance"]
# These take g from the model, whose own tests hold it to mpmath.
SLOW_G = ["OddsRatio", "ChiSquared", "CohensW", "FisherF", "CohensF", "StudentT", "CohensD", "Correlation"]


def by_quadrature(prior):
    """The same prior, without its shortcuts."""
    return type("Plain", (type(prior),), {"shortcut": lambda *_: None})(**prior.parameters)


def log_bf(model, prior, y, alternative=None):
    return model.design(prior=by_quadrature(prior), alternative=alternative).log_bf(y)


def assert_accurate(found, expected):
    size = np.clip(np.abs(expected), 1, 1e300)
    assert_allclose(found / size, expected / size, rtol=0, atol=1e-10, equal_nan=False)


@pytest.mark.parametrize("name", CLOSED_G + SLOW_G)
def test_random_arguments_against_mpmath(name):
    rng, checked = np.random.default_rng(list(name.encode())), 0
    while checked < 3:
        model, prior, y, side, peak = reference_densities.random_case(rng, name)
        try:
            model.design(prior=prior, alternative=side)
        except ValueError:  # most of its mass is out of range
            continue
        expected = reference_densities.log_bf(model, prior, y, side, peak, trust_g=name in SLOW_G)
        assert_accurate(log_bf(model, prior, y, side), expected)
        checked += 1


@pytest.mark.parametrize(
    ("model", "prior", "y", "side", "peak"),
    [
        (umpbt.Exponential(14492, 4.666), Moment(0.0016, 1.1), 67536.25, "two-sided", 4.66),  # a cusp at the null
        (umpbt.Binomial(229389176, 0.9517), StudentT(474, 0.035, 0.984), 227095689.0, "less", 0.99),  # rounded nodes
        (umpbt.NormalMean(1e9, 1e4), Cauchy(1e-4), 1e4 + 6e-5, "two-sided", 1e4 + 6e-5),
        (umpbt.NormalMean(1e4), StudentT(3000, 0.01, 2.46), 0.0, "two-sided", 0.0),  # modes far from both centres
        (umpbt.NormalMean(1e4), StudentT(3000, 0.01, 1.6), 0.0, "two-sided", 0.0),
        (umpbt.NormalMean(100), Normal(0.1, 3), -0.2, "less", -0.2),  # a side that holds 5e-198 of the prior
    ],
)
def test_hard_cases_against_mpmath(model, prior, y, side, peak):
    assert_accurate(log_bf(model, prior, y, side), reference_densities.log_bf(model, prior, y, side, peak))


def test_a_normal_prior_far_from_the_data():
    rng = np.random.default_rng(1)
    n, scale, loc = 10 ** rng.uniform(0, 9, 500), 10 ** rng.uniform(-6, 3, 500), rng.normal(0, 3, 500)
    y = rng.standard_cauchy(500) * 3 / np.sqrt(n)
    expected = stats.norm.logpdf(y, loc, np.sqrt(scale**2 + 1 / n)) - stats.norm.logpdf(y, 0, 1 / np.sqrt(n))
    assert_accurate(log_bf(umpbt.NormalMean(n), Normal(scale, loc), y), expected)


@mp.workdps(40)
def test_beta_priors_with_poles_and_counts_at_the_ends():
    def log_beta(a, b):
        return mp.loggamma(a) + mp.loggamma(b) - mp.loggamma(a + b)

    def exact(n, p, a, b, y):
        return float(log_beta(a + y, b + n - y) - log_beta(a, b) - y * mp.log(p) - (n - y) * mp.log(1 - p))

    rng = np.random.default_rng(2)
    n, p = (10 ** rng.uniform(0, 9, 400)).round(), rng.uniform(0.01, 0.99, 400)
    a, b = 10 ** (rng.uniform(-6, 9, (2, 400)) * rng.choice([0.2, 1], 400))
    y = np.choose(rng.integers(4, size=400), [0 * n, n, rng.binomial(n.astype(int), p), (n * rng.random(400)).round()])
    expected = [exact(*map(mpf, row)) for row in zip(n, p, a, b, y, strict=True)]
    assert_accurate(log_bf(umpbt.Binomial(n, p), Beta(a, b), y), expected)


@pytest.mark.parametrize(("side", "ends"), [("less", (0, 0.3)), ("greater", (0.3, 1))])
@pytest.mark.parametrize("y", [0, 9, 40])
def test_one_sided_beta_priors(side, ends, y):
    a, b = mpf(0.05), mpf(0.4)
    with mp.workdps(60):
        ratio = mp.betainc(a + y, b + 40 - y, *ends) / mp.betainc(a, b, *ends) / (0.3**y * 0.7 ** (40 - y))
    assert_accurate(log_bf(umpbt.Binomial(40, 0.3), Beta(0.05, 0.4), y, side), float(mp.log(ratio)))


def test_a_moment_prior_is_the_gamma_prior_on_the_noncentrality():
    y, r, closed = np.array([0, 0.4, 3, 25]), np.array([[1], [2.5]]), umpbt.bayes.moment_prior_log_bf
    # A gamma density of shape k and scale 2τ² peaks at 2τ²(k − 1), and that of its root at √(τ²(2k − 1)).
    assert_accurate(log_bf(umpbt.ChiSquared(6), Moment(7, r), y), closed(y, 6, 7 / (4 + 2 * r), r=r))
    assert_accurate(log_bf(umpbt.FisherF(6, 30), Moment(7, r), y), closed(y, 6, 7 / (4 + 2 * r), r=r, dfd=30))
    assert_accurate(log_bf(umpbt.CohensW(50, 6), Moment(0.4, r), y), closed(y, 6, 8 / (5 + 2 * r), r=r))
    assert_accurate(log_bf(umpbt.CohensF(50, 6), Moment(0.4, r), y), closed(y, 6, 8 / (5 + 2 * r), r=r, dfd=43))
    assert_accurate(log_bf(umpbt.CohensD(50), Moment(0.4, r), y), closed(y**2, 1, 4 / r, r=r, dfd=49))


@pytest.mark.parametrize(
    "model",
    [
        umpbt.NormalMean(1e9, 3),
        umpbt.Binomial(30, 0.3),
        umpbt.NegativeBinomial(5, 0.4),
        umpbt.Poisson(3, 2),
        umpbt.Exponential(1, 2),
        umpbt.OddsRatio(12, 15, 10),
        umpbt.ChiSquared(4),
        umpbt.CohensD(2),
        umpbt.CohensF(50, 3),
        umpbt.Correlation(20),
        umpbt.ExponentialFamily(lambda s: -0.5 / s**2, lambda s: 2 * np.log(s), 1, n=20, bounds=(0, np.inf)),
    ],
    ids=repr,
)
@pytest.mark.parametrize("prior", [Normal(0.2), Cauchy(0.1), Moment(0.2)], ids=repr)
def test_the_bayes_factor_is_monotone_to_the_ends_of_the_range(model, prior):
    y = np.array([1e-300, 0.5, 3, 1e5, 1e20, 1e150, np.inf])
    y = np.unique(np.clip([*-y, 0, *y], 0 if hasattr(model, "theta0") else model.extreme(-1), model.extreme(1)))
    found = np.arcsinh(np.clip(log_bf(model, prior, y, "greater"), -1e305, 1e305))
    assert np.all(np.diff(found) * model.direction > -1e-9)


def test_a_statistic_that_no_theta_inside_the_range_can_give():
    assert log_bf(umpbt.Exponential(1, 2), Normal(0.2), 0.0) == np.inf  # g is 2 / θ
    assert_accurate(log_bf(umpbt.Exponential(1, 2), Normal(1e-9), 0.0, "greater"), -1e-9 / np.sqrt(2 * np.pi))
    assert_array_equal(log_bf(umpbt.Correlation(20), Cauchy(0.3), [-1, 1]), np.inf)
    with mp.workdps(30):  # this prior falls faster than g rises
        model, density = umpbt.Correlation(5), lambda x: (1 - x * x) ** 5 / mp.beta(0.5, 6)
        expected = mp.quad(lambda x: mp.exp(reference_densities.log_g(model, 1, x)) * density(x), [-1, 0, 1 - 1e-15])
    assert_accurate(log_bf(model, Beta(6, 6), 1.0), float(mp.log(expected)))


def test_an_element_has_the_same_bits_alone_and_missing_ones_give_nan():
    rng = np.random.default_rng(3)
    n, scale, y = rng.integers(2, 500, 300).astype(float), rng.uniform(0.01, 1, 300), rng.normal(0, 4, 300)
    n[3], scale[5], y[8] = np.nan, np.nan, np.nan
    together = log_bf(umpbt.CohensD(n), StudentT(3, scale, 0.3), y)
    assert_array_equal(np.flatnonzero(np.isnan(together)), [3, 5, 8])
    alone = [log_bf(umpbt.CohensD(n[k]), StudentT(3, scale[k], 0.3), y[k]) for k in range(0, 300, 3)]
    assert_array_equal(together[::3], alone)
    assert log_bf(umpbt.CohensD(9), Normal(1), np.empty((0, 2))).shape == (0, 2)


def test_a_users_model_with_an_array_of_sample_sizes():
    n, y = np.array([4.0, 30, 200]), np.array([[0.5], [-9]])
    model = umpbt.ExponentialFamily(
        np.positive, lambda x: x * x / 2, 0, n=n, distribution=lambda x: stats.norm(n * x, n**0.5)
    )
    expected = stats.norm.logpdf(y, 0.2 * n, np.sqrt(n + n * n)) - stats.norm.logpdf(y, 0, np.sqrt(n))
    assert_accurate(log_bf(model, Normal(1, 0.2), y), expected)
    design = model.design(gamma=3, alternative="greater")
    assert_allclose(design.power(Normal(1, 0.2)), stats.norm.sf(design.critical_value, 0.2 * n, np.sqrt(n + n * n)))


def test_a_users_formula_may_overflow_only_where_it_does_not_matter():
    def log_g(y, theta):
        return np.where(abs(theta) < 30, y * theta - theta**2 / 2, np.nan)

    design = umpbt.CustomModel(log_g, 0).design(prior=Normal(10))
    assert_accurate(design.log_bf(2.0), 200 / 101 - np.log(101) / 2)
    with pytest.raises(RuntimeError, match="did not converge where y is 29"):
        design.log_bf(29.0)


@pytest.mark.memory
def test_memory_does_not_grow_with_the_nodes_of_every_element():
    design, y = umpbt.NormalMean(9).design(prior=StudentT(3, 1, 0.5)), np.linspace(-2, 2, 10_000)
    tracemalloc.start()
    design.log_bf(y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10e6  # one array of all the nodes would take 40 MB
