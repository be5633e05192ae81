"""The rival Bayes factors and the Bayes tests against SciPy's densities, maximisers and quadrature."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import integrate, optimize, special, stats

from umpbt import bayes


def log_uniform(low, high):
    return st.floats(np.log(low), np.log(high)).map(np.exp)


def close(expected, tolerance=1e-9):
    return pytest.approx(expected, rel=tolerance, abs=tolerance)


def greatest(function, low, high):
    """The maximum of a function with one peak, which may be at an end."""
    inside = optimize.minimize_scalar(lambda x: -function(x), bounds=(low, high), options={"xatol": 1e-9})
    return max(-inside.fun, function(low), function(high))


def log_mean_over_gamma(density, shape, scale):
    """The log of the mean of density(θ), where θ has a gamma distribution."""
    ends = np.linspace(0, np.sqrt(stats.gamma.isf(1e-40, shape, scale=scale)), 25) ** 2

    def integrand(theta):
        return density(theta) * stats.gamma.pdf(theta, shape, scale=scale)

    parts = integrate.tanhsinh(integrand, ends[:-1], ends[1:], minlevel=3, maxlevel=3)
    return np.log(parts.integral.sum())


DF, PVALUES, SCALES = log_uniform(1, 60), log_uniform(1e-6, 0.99), log_uniform(0.05, 10)


@given(DF, PVALUES)
def test_the_largest_bayes_factor_is_the_likelihood_ratio(df, pvalue):
    y = stats.chi2.isf(pvalue, df)
    expected = greatest(lambda theta: stats.ncx2.logpdf(y, df, theta), 0, y + 1) - stats.chi2.logpdf(y, df)
    assert bayes.max_log_bf(y, df) == close(expected)


@given(DF, PVALUES, SCALES)
def test_the_gamma_prior_scales_the_statistic(df, pvalue, g):
    y = stats.chi2.isf(pvalue, df)
    expected = stats.chi2.logpdf(y, df, scale=1 + g) - stats.chi2.logpdf(y, df)
    assert bayes.gamma_prior_log_bf(y, df, g) == close(expected)


@given(DF, PVALUES)
def test_the_gamma_prior_at_its_best_scale(df, pvalue):
    y = stats.chi2.isf(pvalue, df)
    expected = greatest(lambda g: stats.chi2.logpdf(y, df, scale=1 + g), 0, y) - stats.chi2.logpdf(y, df)
    assert bayes.gamma_prior_log_bf(y, df) == close(expected)


@given(DF, PVALUES, SCALES, log_uniform(1, 8))
def test_the_moment_prior_for_chi_squared(df, pvalue, tau2, r):
    y = stats.chi2.isf(pvalue, df)
    marginal = log_mean_over_gamma(lambda theta: stats.ncx2.pdf(y, df, theta), df / 2 + r, 2 * tau2)
    assert bayes.moment_prior_log_bf(y, df, tau2, r=r) == close(marginal - stats.chi2.logpdf(y, df))


@given(DF, log_uniform(3, 200), PVALUES, SCALES, log_uniform(1, 8))
def test_the_moment_prior_for_f(dfn, dfd, pvalue, tau2, r):
    y = stats.f.isf(pvalue, dfn, dfd)
    marginal = log_mean_over_gamma(lambda theta: stats.ncf.pdf(y, dfn, dfd, theta), dfn / 2 + r, 2 * tau2)
    assert bayes.moment_prior_log_bf(y, dfn, tau2, r=r, dfd=dfd) == close(marginal - stats.f.logpdf(y, dfn, dfd))


@given(log_uniform(1e-30, 0.999))
def test_the_pvalue_bound_is_the_best_beta_density(pvalue):
    assert bayes.pvalue_bound_log_bf(pvalue) == close(greatest(lambda xi: stats.beta.logpdf(pvalue, xi, 1), 1e-3, 1))


NORMAL_PROBLEMS = given(st.floats(-6, 6), st.integers(1, 1000), SCALES, st.floats(-3, 3), st.floats(-3, 3), SCALES)


@NORMAL_PROBLEMS
def test_a_normal_point_null(z, n, sigma, mu0, prior_shift, prior_sd):
    error = sigma / np.sqrt(n)
    mean, prior_mean = mu0 + z * error, mu0 + prior_shift * prior_sd
    expected = stats.norm.logpdf(mean, prior_mean, np.hypot(error, prior_sd)) - stats.norm.logpdf(mean, mu0, error)
    assert bayes.normal_point_null(mean, n, sigma, mu0, prior_mean, prior_sd).log_bf == close(expected)


@NORMAL_PROBLEMS
def test_a_one_sided_normal_mean(z, n, sigma, mu0, prior_shift, prior_sd):
    error = sigma / np.sqrt(n)
    mean, prior_mean = mu0 + z * error, mu0 + prior_shift * prior_sd
    precision = error**-2 + prior_sd**-2
    posterior = (mean / error**2 + prior_mean / prior_sd**2) / precision, precision**-0.5
    after, before = (
        stats.norm.logsf(mu0, *law) - stats.norm.logcdf(mu0, *law) for law in (posterior, (prior_mean, prior_sd))
    )
    result = bayes.normal_one_sided(mean, n, sigma, mu0, prior_mean, prior_sd)
    assert result.log_bf == close(after - before)
    assert result.posterior_null() == pytest.approx(stats.norm.cdf(mu0, *posterior), rel=1e-9, abs=0)


@settings(max_examples=10)
@given(st.integers(1, 300), st.floats(0, 1), log_uniform(1, 20), log_uniform(1, 20), st.floats(0.05, 0.95))
def test_a_composite_test_of_a_binomial_with_a_beta_prior(n, share, a, b, p0):
    k = round(share * n)
    result = bayes.composite_test(lambda p: stats.binom.logpmf(k, n, p), stats.beta(a, b), null=p0, vectorized=True)
    assert result.log_bf == close(stats.betabinom.logpmf(k, n, a, b) - stats.binom.logpmf(k, n, p0), 1e-8)


TABLES = arrays(int, array_shapes(min_dims=2, max_dims=2, min_side=2, max_side=5), elements=st.integers(1, 200))


@given(TABLES, log_uniform(1, 1e4))
def test_the_empirical_dirichlet_is_a_ratio_of_dirichlet_multinomials(table, precision):
    n, rows, columns = table.sum(), table.sum(axis=1), table.sum(axis=0)

    def log_sequence(counts, centre):
        """The probability of the observations in one order."""
        orders = special.gammaln(n + 1) - special.gammaln(counts + 1).sum()
        return stats.dirichlet_multinomial.logpmf(counts, precision * centre, n) - orders

    cells = log_sequence(table.ravel(), np.outer(rows, columns).ravel() / n**2)
    expected = cells - log_sequence(rows, rows / n) - log_sequence(columns, columns / n)
    assert bayes.empirical_dirichlet_log_bf(table, precision) == close(expected)


@settings(max_examples=15)
@given(arrays(int, (2, 2), elements=st.integers(1, 30)), log_uniform(2, 1e3))
def test_albert_integrates_out_the_margins(table, precision):
    nodes, weights = special.roots_sh_legendre(100)
    shares = np.stack([nodes, 1 - nodes], axis=-1)
    centres = np.einsum("ai,bj->abij", shares, shares).reshape(100, 100, 4)
    counts, n = table.ravel(), table.sum()
    alternative = stats.dirichlet_multinomial.pmf(counts, precision * centres, n)
    null = stats.multinomial.pmf(counts, n, centres)
    expected = np.log((weights @ alternative @ weights) / (weights @ null @ weights))
    assert bayes.albert_log_bf(table, precision) == pytest.approx(expected, abs=5e-3)  # the documented 0.5%
