"""The Bayes test of composite hypotheses, against conjugate closed forms."""

import math

import numpy as np
import pytest
from bayes.test_bayes_tests import example_6_25
from hostile import VALUES
from scipy import special, stats

from umpbt.bayes import composite_test


def normal(mean, error):
    return lambda mu: -0.5 * ((mean - mu) / error) ** 2


def binomial(k, n):
    return lambda p: special.xlogy(k, p) + special.xlog1py(n - k, -p)


def close(value, tolerance=1e-9):
    return pytest.approx(value, rel=tolerance, abs=tolerance)


@pytest.mark.parametrize(
    ("mean", "error", "mu0", "centre", "spread"),
    [
        (0.4, 0.2, 0, 0.1, 0.5),
        (1234.5, 1e-4, 1234.4997, 0, 1e6),  # a likelihood 1e10 times narrower than the prior
        (3e-9, 1e-9, 0, 5, 1e3),
        (300, 1, 0, 0, 1),  # far outside the prior
        (-80, 0.01, 60, 0, 1),
        (0.3, 1e3, 0, 1, 1e-3),
    ],
)
def test_normal_closed_forms(mean, error, mu0, centre, spread):
    log_bf, log_gamma, _, point = example_6_25(mean, 1, error, mu0, centre, spread)
    log_lik, prior = normal(mean, error), stats.norm(centre, spread)
    result = composite_test(log_lik, prior, (-np.inf, mu0), vectorized=True)
    assert (result.log_bf, result.log_gamma) == (close(log_bf), close(log_gamma))
    assert composite_test(log_lik, prior, mu0, vectorized=True).log_bf == close(point)


@pytest.mark.parametrize(("k", "n"), [(61, 100), (0, 30), (30, 30), (500_900, 10**6)])
@pytest.mark.parametrize("shape", [0.01, 0.5, 1, 40])
def test_beta_priors_with_poles(k, n, shape):
    expected = special.betaln(k + shape, n - k + shape) - special.betaln(shape, shape) + n * np.log(2)
    assert composite_test(binomial(k, n), stats.beta(shape, shape), 0.5, vectorized=True).log_bf == close(
        expected, 1e-8
    )


def test_an_interval_null():
    prior, posterior = stats.beta(2, 3), stats.beta(63, 42)
    before, after = (law.cdf(0.55) - law.cdf(0.45) for law in (prior, posterior))
    result = composite_test(binomial(61, 100), prior, (0.45, 0.55))
    assert (result.gamma, result.posterior_null()) == (close(before / (1 - before)), close(after))
    assert result.reject
    even = composite_test(binomial(61, 100), prior, (0.45, 0.55), prior_null=0.5)
    assert (even.log_bf, even.gamma) == (result.log_bf, 1)
    sliver = composite_test(normal(0.4, 0.2), stats.norm(0.1, 0.5), (-1e-13, 1e-13), vectorized=True)
    assert sliver.log_bf == close(example_6_25(0.4, 25, 1, 0, 0.1, 0.5)[3])


def test_a_vague_gamma_prior_and_a_scalar_likelihood():
    count, time, a = 7, 2.0, 0.001
    expected = a * np.log(a) - special.gammaln(a) + special.gammaln(a + count) - (a + count) * np.log(a + time) + time
    result = composite_test(lambda rate: count * math.log(rate) - rate * time, stats.gamma(a, scale=1 / a), 1)
    assert result.log_bf == close(expected)


def test_a_cauchy_prior_gives_the_voigt_profile():
    expected = np.log(special.voigt_profile(2.5, 0.01, 0.7) / stats.norm.pdf(2.5, 2.48, 0.01))
    assert composite_test(normal(2.5, 0.01), stats.cauchy(0, 0.7), 2.48, vectorized=True).log_bf == close(expected)


def test_newer_distributions_and_a_spike_in_the_prior():
    weights, centres, spreads = np.array([0.99, 0.01]), np.array([0, 0.77]), np.array([2, 1e-6])
    prior = stats.Mixture([stats.Normal(mu=m, sigma=s) for m, s in zip(centres, spreads, strict=True)], weights=weights)
    expected = weights @ stats.norm.pdf(1, centres, np.hypot(spreads, 0.5)) / stats.norm.pdf(1, 0, 0.5)
    assert composite_test(normal(1, 0.5), prior, 0, vectorized=True).bf == close(expected)


def test_a_likelihood_with_two_peaks():
    def log_lik(mu):
        return np.logaddexp(normal(-400, 1e-3)(mu), normal(35, 1e-2)(mu))

    expected = np.sqrt(2 * np.pi) * np.array([1e-3, 1e-2]) @ stats.norm.pdf([-400, 35], 0, 1e3)
    assert composite_test(log_lik, stats.norm(0, 1e3), 35, vectorized=True).bf == close(expected)


def normal_mixture(rng):
    """A likelihood with several modes, a prior, a null, and the log marginal likelihood."""
    modes, scale = rng.integers(2, 7), 10 ** rng.uniform(-1, 3)
    centres, heights = rng.normal(0, 1.5 * scale, modes), rng.normal(0, 4, modes)
    widths = scale * 10 ** (rng.uniform(-6, -2) + rng.uniform(0, 1, modes))
    exact = special.logsumexp(heights + stats.norm.logpdf(centres, 0, np.hypot(scale, widths)))
    return lambda mu: heights + stats.norm.logpdf(mu, centres, widths), stats.norm(0, scale), centres[0], exact


def binomial_mixture(rng):
    modes, n, (a, b) = rng.integers(2, 5), int(10 ** rng.uniform(1, 5)), 10 ** rng.uniform(-2, 1, 2)
    k = np.round(n * rng.uniform(-0.15, 1.15, modes).clip(0, 1))
    exact = special.logsumexp(stats.betabinom.logpmf(k, n, a, b))
    return lambda p: stats.binom.logpmf(k, n, p), stats.beta(a, b), (k[0] + 1) / (n + 2), exact


def periodic(rng):
    kappa, scale, phase, j = 10 ** rng.uniform(0, 3), rng.uniform(1, 10), rng.uniform(-2, 2), np.arange(-50, 51)
    exact = kappa + np.log(special.ive(j, kappa) @ (np.cos(j * phase) * np.exp(-((j * scale) ** 2) / 2)))
    return lambda mu: kappa * np.cos(mu - phase), stats.norm(0, scale), phase, exact


def cauchy_clusters(rng):
    centres, prior = rng.normal(0, 20, rng.integers(2, 5)), stats.norm(0, 10 ** rng.uniform(1, 3))
    sizes, grid = rng.integers(5, 50) + rng.integers(0, 4, len(centres)), np.arange(-150, 150, 0.02)

    def log_lik(mu):
        return -np.log1p((mu - centres) ** 2) @ sizes[:, None]

    return log_lik, prior, centres[0], special.logsumexp(log_lik(grid[:, None])[:, 0] + prior.logpdf(grid), b=0.02)


def shifted_atoms(rng):
    chance, shift, k = 10 ** rng.uniform(-3, -1), rng.normal(0, 5), np.arange(20000)[:, None]
    centres = rng.uniform(0, 12, 3) / chance
    exact = special.logsumexp(normal(centres, 2)(k + shift) + stats.geom.logpmf(k, chance))
    return normal(centres, 2), stats.geom(chance, shift), centres[0], exact


@pytest.mark.parametrize("problem", [normal_mixture, binomial_mixture, periodic, cauchy_clusters, shifted_atoms])
def test_random_likelihoods_with_many_modes(problem, rng):
    for _ in range(10):
        terms, prior, null, exact = problem(rng)

        def log_lik(theta, terms=terms):
            return np.logaddexp.reduce(terms(theta[:, None]), axis=1)

        expected = exact - log_lik(np.array([null]))[0]
        assert composite_test(log_lik, prior, null, vectorized=True).log_bf == close(expected, 1e-8)


@pytest.mark.parametrize("shape", [0.01, 0.024, 0.042, 1])
@pytest.mark.parametrize("k", [0, 10**5])
def test_mass_against_an_end_of_the_support(k, shape):
    n, prior = 10**5, stats.beta(shape, shape)
    null = (k + 1) / (n + 2)
    expected = special.betaln(k + shape, n - k + shape) - special.betaln(shape, shape) - binomial(k, n)(null)
    assert composite_test(binomial(k, n), prior, null, vectorized=True).log_bf == close(expected, 1e-8)


@pytest.mark.parametrize(
    ("newer", "frozen"),
    [
        (stats.truncate(stats.Normal(), lb=0), stats.halfnorm()),
        (stats.abs(stats.Normal()), stats.halfnorm()),
        (stats.exp(stats.Normal()), stats.lognorm(1)),
        (stats.Normal() ** 2, stats.chi2(1)),
        (stats.order_statistic(stats.Uniform(a=0, b=1), r=2, n=5), stats.beta(2, 4)),
        (stats.Mixture([stats.exp(stats.Normal())] * 2), stats.lognorm(1)),
    ],
)
def test_transformed_random_variables(newer, frozen):
    log_lik = normal(1, 0.2)
    expected = np.log(frozen.expect(lambda theta: np.exp(log_lik(theta)), lb=0, ub=min(frozen.support()[1], 4)))
    assert composite_test(log_lik, newer, 1, vectorized=True).log_bf == close(expected, 1e-8)


def test_only_one_turn_of_a_circular_prior_is_a_prior():
    with pytest.raises(ValueError, match="vonmises_line"):
        composite_test(np.cos, stats.vonmises(2), 0)
    result = composite_test(np.cos, stats.vonmises_line(2), 0, vectorized=True)
    assert result.bf == close(special.i0(3) / special.i0(2) / np.e)


def test_an_atom_on_an_end_of_the_null_is_in_it():
    result = composite_test(np.zeros_like, stats.poisson(100, loc=-99.9), (-np.inf, 0.1), vectorized=True)
    assert result.posterior_null() == close(stats.poisson.cdf(100, 100))
    tiny = stats.rv_discrete(values=([0, 1e-12, 2e-12], [0.5, 0.25, 0.25]))
    assert composite_test(np.zeros_like, tiny, (0, 0), vectorized=True).gamma == close(1)


def test_a_mode_beside_where_the_likelihood_is_undefined():
    def log_lik(mu):
        return np.where(mu < 0, np.nan, np.logaddexp(normal(0.05, 1e-3)(mu), normal(2, 1e-3)(mu)))

    expected = np.sqrt(2 * np.pi) * 1e-3 * stats.norm.pdf([0.05, 2], 0, np.hypot(1, 1e-3)).sum()
    assert composite_test(log_lik, stats.norm(), 2, vectorized=True).bf == close(expected)


def test_likelihoods_with_jumps():
    def uniform_scale(theta):  # five observations, the largest 3.3
        return np.where(theta >= 3.3, -5 * np.log(theta), -np.inf)

    assert composite_test(uniform_scale, stats.pareto(2), 4, vectorized=True).bf == close(2 / 7 * 3.3**-7 * 4**5)
    assert composite_test(uniform_scale, stats.pareto(2), (0, 3), vectorized=True).log_bf == np.inf

    def box(theta):
        return np.where(abs(theta - 123.4) < 1e-3, 0, -np.inf)

    with pytest.raises(RuntimeError, match="in points"):
        composite_test(box, stats.norm(0, 100), 0, vectorized=True)
    assert composite_test(box, stats.norm(0, 100), (-np.inf, 0), vectorized=True, points=123.4).log_bf == np.inf


@pytest.mark.parametrize(
    "prior",
    [stats.poisson(20), stats.geom(0.001), stats.randint(5, 40), stats.rv_discrete(values=([3, 30.5], [0.4, 0.6]))],
)
def test_discrete_priors(prior):
    values = np.arange(0, 60000, 0.5)
    mass, likelihood, null = prior.pmf(values), np.exp(normal(28, 6)(values)), values <= 25
    result = composite_test(normal(28, 6), prior, (-np.inf, 25), vectorized=True)
    assert result.posterior_null() == close((mass * likelihood)[null].sum() / (mass @ likelihood))
    assert result.gamma == close(mass[null].sum() / mass[~null].sum())
    assert composite_test(normal(28, 6), prior, 28).bf == close(mass @ likelihood)


def test_failure_to_converge_is_an_error():
    for log_lik in (lambda mu: np.sin(1e9 * mu), normal(1, 1e-17), lambda mu: mu**2):
        with pytest.raises(RuntimeError, match="did not converge"):
            composite_test(log_lik, stats.norm(), 1, vectorized=True)
    with pytest.raises(RuntimeError, match="did not converge"):  # SciPy's density underflows short of the data
        composite_test(normal(50, 0.1), stats.foldnorm(1), 50, vectorized=True)


def test_missing_data_and_bad_input():
    result = composite_test(normal(np.nan, 1), stats.norm(), 0)
    assert np.isnan(result.log_bf)
    assert not result.reject
    log_lik, prior = normal(1, 1), stats.norm()
    for arguments, error, message in [
        ((1.0, prior, 0), TypeError, "log_lik must be a function"),
        ((log_lik, "normal", 0), TypeError, "prior must be a univariate SciPy distribution"),
        ((log_lik, stats.norm([0, 1]), 0), ValueError, "one distribution"),
        ((log_lik, stats.norm(0, -1), 0), ValueError, "valid parameters"),
        ((log_lik, prior, (1, 0)), ValueError, "low <= high"),
        ((log_lik, stats.expon(), (-np.inf, 0)), ValueError, "both hypotheses"),
        ((lambda mu: stats.norm.logpdf([1, 2], mu), prior, 0), ValueError, "sum it over the observations"),
        ((lambda mu: np.nan if abs(mu) < 0.5 else 0, prior, 2), ValueError, r"log_lik\(-0.\d+\) is nan"),
    ]:
        with pytest.raises(error, match=message):
            composite_test(*arguments)


@pytest.mark.parametrize("value", VALUES)
def test_hostile_nulls(value):
    for null, column in ((value, 3), ((-np.inf, value), 0)):
        try:
            result = composite_test(normal(0.4, 0.2), stats.norm(0.1, 0.5), null, vectorized=True)
        except ValueError:
            assert not abs(value) < 1e100
        else:
            assert result.log_bf == close(example_6_25(0.4, 25, 1, value, 0.1, 0.5, digits=400)[column])
