"""Every built-in model against SciPy's distribution of its statistic, over ranges in which SciPy is right."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

import umpbt

QUANTILES = np.array([1e-3, 0.03, 0.3, 0.5, 0.7, 0.97, 0.999])


class Case(NamedTuple):
    """A model beside SciPy's family for it."""

    model: umpbt.Model
    family: stats.rv_continuous | stats.rv_discrete
    arguments: Callable  # the family's, from θ
    theta_at: Callable  # the θ that lies about so many standard errors from the null
    sides: tuple[str, ...] = ("greater", "less")
    rising: bool = True  # whether y tends to rise with θ

    @property
    def discrete(self):
        return isinstance(self.family, stats.rv_discrete)

    def scipy(self, method, x, theta=None):
        """SciPy's function of x under θ, or under the null. Freezing a distribution would cost most of the time."""
        return getattr(self.family, method)(x, *self.arguments(self.theta_at(0) if theta is None else theta))

    def log_ratio(self, y, theta):
        method = "logpmf" if self.discrete else "logpdf"
        return self.scipy(method, y, theta) - self.scipy(method, y)

    def is_upper(self, alternative):
        """Whether the test of this side rejects where y is large."""
        return (alternative == "greater") == self.rising

    def beyond(self, critical, upper, theta=None):
        """The probability that y lies strictly above, or strictly below, a value."""
        if upper:
            return self.scipy("sf", critical, theta)
        return self.scipy("cdf", np.ceil(critical) - 1 if self.discrete else critical, theta)


def student_t(df):
    return Case(umpbt.StudentT(df), stats.nct, lambda delta: (df, delta), lambda z: z)


def fisher_f(dfn, dfd):
    def theta_at(z):
        return z * z * np.sqrt(dfn) + 1e-300  # at 0 itself, SciPy's ncf.sf is negative

    return Case(umpbt.FisherF(dfn, dfd), stats.ncf, lambda theta: (dfn, dfd, theta), theta_at, ("greater",))


def chi_squared(df):
    return Case(umpbt.ChiSquared(df), stats.ncx2, lambda theta: (df, theta), lambda z: z * z * df**0.5, ("greater",))


def normal_mean(n, mu0, sigma):
    error = sigma / np.sqrt(n)
    return Case(umpbt.NormalMean(n, mu0, sigma), stats.norm, lambda mu: (mu, error), lambda z: mu0 + z * error)


def normal_variance(n, var0):
    return Case(umpbt.NormalVariance(n, var0), stats.chi2, lambda var: (n, 0, var), multiples(var0, n))


def exponential(n, mean0):
    return Case(umpbt.Exponential(n, mean0), stats.gamma, lambda mean: (n, 0, mean), multiples(mean0, n))


def binomial(n, p0):
    return Case(umpbt.Binomial(n, p0), stats.binom, lambda p: (n, p), probabilities(p0, n * p0 * (1 - p0)))


def negative_binomial(r, p0):
    return Case(umpbt.NegativeBinomial(r, p0), stats.nbinom, lambda p: (r, p), probabilities(p0, r), rising=False)


def poisson(exposure, mean):
    model = umpbt.Poisson(exposure, mean / exposure)
    return Case(model, stats.poisson, lambda rate: (exposure * rate,), multiples(mean / exposure, mean))


def odds_ratio(n1, n2, share):
    successes = round(share * (n1 + n2))
    model = umpbt.OddsRatio(n1, n2, successes)
    return Case(model, stats.nchypergeom_fisher, lambda odds: (n1 + n2, n1, successes, odds), multiples(1, 4))


def multiples(null, information):
    return lambda z: null * np.exp(z / np.sqrt(1 + information))


def probabilities(null, information):
    return lambda z: special.expit(special.logit(null) + z / np.sqrt(1 + information))


def log_uniform(low, high):
    return st.floats(np.log(low), np.log(high)).map(np.exp)


SIZES, SCALES, SHARES = log_uniform(1, 1e4).map(round), log_uniform(1e-3, 1e3), st.floats(0.02, 0.98)
CONTINUOUS = {
    "t": st.builds(student_t, log_uniform(2, 150)),
    "F": st.builds(fisher_f, log_uniform(1, 50), log_uniform(3, 300)),
    "chi-squared": st.builds(chi_squared, log_uniform(1, 100)),
    "normal mean": st.builds(normal_mean, SIZES, st.floats(-5, 5), SCALES),
    "normal variance": st.builds(normal_variance, SIZES, SCALES),
    "exponential": st.builds(exponential, SIZES, SCALES),
}
DISCRETE = {
    "binomial": st.builds(binomial, SIZES, SHARES),
    "negative binomial": st.builds(negative_binomial, log_uniform(1, 300), SHARES),
    "Poisson": st.builds(poisson, SCALES, log_uniform(0.1, 1e4)),
    "odds ratio": st.builds(odds_ratio, st.integers(4, 20), st.integers(4, 20), st.floats(0.2, 0.8)),
}
CASES = CONTINUOUS | DISCRETE
DISTANCES, GAMMAS = st.floats(0.1, 2.5), log_uniform(1.5, 100)


def for_each(names, **more):
    """Run a test on cases of each of these models, each with one of its sides and a θ on that side."""

    def decorate(test):
        @pytest.mark.parametrize("name", names)
        @given(data=st.data())
        def run(name, data):
            case = data.draw(CASES[name])
            side, distance = data.draw(st.sampled_from(case.sides)), data.draw(DISTANCES)
            theta = case.theta_at(distance if side == "greater" else -distance)
            test(case, side, theta, **data.draw(st.fixed_dictionaries(more)))

        return run

    return decorate


@for_each(CASES)
def test_the_bayes_factor_is_the_density_ratio(case, side, theta):
    y = case.scipy("ppf", QUANTILES)
    assert_allclose(case.model.log_bf(y, theta), case.log_ratio(y, theta), rtol=1e-8, atol=1e-8)


@for_each(CASES)
def test_pvalues(case, side, theta):
    y = case.scipy("ppf", QUANTILES, theta)
    at_least, at_most = case.scipy("sf", y - case.discrete), case.scipy("cdf", y)
    one_sided = case.model.design(gamma=3, alternative=side).test(y).pvalue
    assert_allclose(one_sided, at_least if case.is_upper(side) else at_most, rtol=1e-8, atol=1e-13)
    if len(case.sides) == 1:
        return
    if case.discrete:  # the sum over the counts that are no likelier
        masses = case.scipy("pmf", np.arange(case.scipy("ppf", 1 - 1e-11) + 50))
        expected = (masses <= case.scipy("pmf", y)[:, None] * (1 + 1e-7)) @ masses
    else:
        expected = 2 * np.minimum(at_least, at_most)
    assert_allclose(case.model.design(gamma=3).test(y).pvalue, expected, rtol=1e-8, atol=2e-11)


@for_each(CONTINUOUS)
def test_the_boundary_is_where_the_density_ratio_is_gamma(case, side, theta):
    y = case.scipy("ppf", QUANTILES)
    found = case.model.boundary(theta, log_gamma=case.log_ratio(y, theta))
    assert_allclose(found, y, rtol=0, atol=1e-6 * np.ptp(y))


@for_each(DISCRETE)
def test_the_boundary_of_a_count(case, side, theta):
    y = case.scipy("ppf", QUANTILES)
    assert_allclose(case.model.boundary(theta, log_gamma=case.log_ratio(y, theta)), y, rtol=0, atol=1e-6)


@for_each(CONTINUOUS, alpha=log_uniform(1e-4, 0.1))
def test_a_level_gives_the_classical_test_and_the_likeliest_alternative(case, side, theta, alpha):
    design = case.model.design(alpha=alpha, alternative=side)
    critical, null = design.critical_value, case.theta_at(0)
    assert_allclose(case.beyond(critical, case.is_upper(side)), alpha, rtol=1e-8)
    best = case.log_ratio(critical, design.theta)
    assert_allclose(design.log_gamma, best, rtol=1e-8)
    step = 1e-3 * min(abs(design.theta - null), abs(design.theta))
    assert (case.log_ratio(critical, design.theta + np.array([-step, step])) < best).all()


@for_each(CASES, gamma=GAMMAS)
def test_one_sided_size_and_power(case, side, theta, gamma):
    design = case.model.design(gamma=gamma, alternative=side)
    truths = np.array([case.theta_at(0), theta])
    size, power = case.beyond(design.critical_value, case.is_upper(side), truths)
    assert_allclose([design.size, design.power(theta)], [size, power], rtol=1e-8, atol=1e-13)
    # The UMPBT's region contains that of any other alternative.
    rival = case.model.boundary(theta, gamma=gamma)
    assert power >= case.beyond(rival, case.is_upper(side), theta) - 1e-12


@for_each([name for name in CASES if name not in ("F", "chi-squared")], gamma=GAMMAS)
def test_two_sided_bayes_factor_and_power(case, side, theta, gamma):
    design = case.model.design(gamma=gamma)
    y = case.scipy("ppf", QUANTILES, theta)
    expected = np.logaddexp(case.log_ratio(y, design.theta_lower), case.log_ratio(y, design.theta_upper)) - np.log(2)
    result = design.test(y)
    assert_allclose(result.log_bf, expected, rtol=1e-8, atol=1e-8)
    assert_array_equal(result.reject, (y < design.critical_lower) | (y > design.critical_upper))
    power = case.beyond(design.critical_lower, False, theta) + case.beyond(design.critical_upper, True, theta)
    assert_allclose(design.power(theta), power, rtol=1e-8, atol=1e-13)


def test_both_modes_of_a_poisson_count_have_a_pvalue_of_1():
    """100 × 0.07 rounds to just above 7, and a mean of 7 makes 6 and 7 equally likely."""
    assert_allclose(umpbt.Poisson(100, 0.07).design(gamma=3).test([6, 7]).pvalue, 1)
