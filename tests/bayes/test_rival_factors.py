"""The other Bayes factors of a statistic, against direct integration over their priors."""

from functools import cache

import dask.array as da
import hostile
import numpy as np
import pandas as pd
import pytest
from accuracy import log_uniform
from mpmath import mp, mpf
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, optimize, stats

from umpbt import bayes

FUNCTIONS = {
    "max": lambda y, **k: bayes.max_log_bf(y, 3, **k),
    "best gamma": lambda y, **k: bayes.gamma_prior_log_bf(y, 3, **k),
    "gamma": lambda y, **k: bayes.gamma_prior_log_bf(y, 3, 2, **k),
    "moment": lambda y, **k: bayes.moment_prior_log_bf(y, 3, 2, **k),
    "moment for F": lambda y, **k: bayes.moment_prior_log_bf(y, 3, 2, r=1.5, dfd=9, **k),
    "bound": bayes.pvalue_bound_log_bf,
}


def integrated(y, df, tau2, r, dfd=None):
    """The log of SciPy's density ratio, averaged over the gamma prior."""
    prior = stats.gamma(df / 2 + r, scale=2 * tau2)
    null, other, shapes = (stats.chi2, stats.ncx2, (df,)) if dfd is None else (stats.f, stats.ncf, (df, dfd))
    marginal = integrate.tanhsinh(lambda t: other.pdf(y, *shapes, t) * prior.pdf(t), 0, prior.isf(1e-18), rtol=1e-13)
    return np.log(marginal.integral) - null.logpdf(y, *shapes)


def greatest(function, low, high):
    return -optimize.minimize_scalar(lambda x: -function(x), bounds=(low, high), options={"xatol": 1e-9}).fun


@pytest.mark.parametrize(("y", "df", "tau2"), [(0.4, 1, 2), (12.65, 6, 0.6), (60, 2.5, 9)])
def test_closed_forms_match_integration(y, df, tau2):
    assert_allclose(bayes.gamma_prior_log_bf(y, df, tau2), integrated(y, df, tau2, 0), atol=1e-9)
    for r in 1, 2.5, 6:
        assert_allclose(bayes.moment_prior_log_bf(y, df, tau2, r=r), integrated(y, df, tau2, r), atol=1e-9)
        assert_allclose(bayes.moment_prior_log_bf(y, df, tau2, r=r, dfd=7), integrated(y, df, tau2, r, 7), atol=1e-9)


def test_one_df_is_the_normal_moment_prior_of_z_and_t():
    def averaged(density):
        return np.log(integrate.quad(lambda d: density(d) * d**2 / 3 * stats.norm.pdf(d, 0, 3**0.5), -15, 15)[0])

    z = averaged(lambda d: stats.norm.pdf(2.2, d)) - stats.norm.logpdf(2.2)
    t = averaged(lambda d: stats.nct.pdf(2.2, 11, d)) - stats.t.logpdf(2.2, 11)
    assert_allclose([bayes.moment_prior_log_bf(2.2**2, 1, 3, dfd=dfd) for dfd in (None, 11)], [z, t], rtol=1e-8)


@pytest.mark.parametrize(("y", "df"), [(0.5, 1), (5, 1), (12.65, 6), (130, 80)])
def test_maxima_match_a_search(y, df):
    ratio = greatest(lambda theta: stats.ncx2.logpdf(y, df, theta) - stats.chi2.logpdf(y, df), 0, 2 * y)
    assert_allclose(bayes.max_log_bf(y, df), ratio, atol=1e-8)
    best = greatest(lambda g: g * y / (2 + 2 * g) - df / 2 * np.log1p(g), 0, y)
    assert_allclose(bayes.gamma_prior_log_bf(y, df), best, atol=1e-8)
    p = stats.chi2.sf(y, df)
    assert_allclose(bayes.pvalue_bound_log_bf(p), greatest(lambda xi: stats.beta.logpdf(p, xi, 1), 0, 1), atol=1e-7)


def test_published_values():
    assert round(np.exp(bayes.gamma_prior_log_bf(12.654498, 6)), 2) == 2.97  # section 3.2.1 of the paper
    # R pCalibrate 0.2-1, then R BFF.
    assert_allclose(np.exp(-bayes.pvalue_bound_log_bf([0.05, 0.5])), [0.4071622301065058, 1], rtol=1e-12)
    assert_allclose(np.exp(-bayes.max_log_bf(stats.chi2.isf(0.005, 10), 10)), 0.04043408184960354, rtol=1e-8)
    assert_allclose(bayes.moment_prior_log_bf(4.05, 2, 0.833, dfd=82), 1.5657078389029444, rtol=1e-9)


@cache
@mp.workdps(30)
def moment_points():
    rng = np.random.default_rng(4)
    y, df, tau2, r, dfd = (
        log_uniform(rng, *span, 80) for span in [(0.01, 1e6), (0.1, 200), (0.01, 1e7), (1, 100), (0.1, 500)]
    )
    r[::2] = r[::2].round()
    truths = []
    for point in zip(y, df, tau2, r, dfd, strict=True):
        f, k, t, order, m = map(mpf, point)
        kummer = mp.hyp1f1(k / 2 + order, k / 2, t / (1 + t) * f / 2)
        gauss = mp.hyp2f1(k / 2 + order, (k + m) / 2, k / 2, t / (1 + t) * k * f / (m + k * f))
        truths.append([float(mp.log(value) - (order + k / 2) * mp.log1p(t)) for value in (kummer, gauss)])
    return y, df, tau2, r, dfd, *np.transpose(truths)


def test_moment_priors_match_mpmath_in_every_region(kernels):
    y, df, tau2, r, dfd, chi2, f = moment_points()
    size = 1 + (r + df / 2) * np.log1p(tau2)
    assert np.all(np.abs(kernels.chi2_moment_factor(y, df, tau2, r) - chi2) <= 3e-14 * (size + np.abs(chi2)))
    assert np.all(np.abs(kernels.f_moment_factor(y, df, tau2, r, dfd) - f) <= 3e-14 * (size + np.abs(f)))


@pytest.mark.parametrize("r", [1, 3, 1.5, 40.5])
def test_the_moment_prior_for_f_tends_to_that_for_chi_squared(r):
    y = np.array([0, 2, 30, 1e3, 1e6])
    limit = bayes.moment_prior_log_bf(y, 4, 2, r=r)
    assert_allclose(bayes.moment_prior_log_bf(y / 4, 4, 2, r=r, dfd=1e100), limit, rtol=1e-12)


def test_hostile_numbers_give_numbers():
    y = np.array(hostile.MAGNITUDES)[:, None, None]
    finite, positive = y[:-1], np.maximum(hostile.MAGNITUDES[1:-1], 1e-100)[:, None]
    assert np.all(bayes.max_log_bf(y, positive) >= 0)
    best = bayes.gamma_prior_log_bf(y, positive)
    assert np.all(np.isfinite(best[:-1]) & (best[:-1] >= 0))
    assert np.all(best[-1] == np.inf)
    assert np.all(bayes.gamma_prior_log_bf(y, positive, finite.ravel()) <= best * (1 + 1e-12) + 1e-300)
    df, tau2 = np.array([[0.1], [3], [1e12]]), np.array([0, 5e-324, 1, 1e100])
    for r in 1, 1.5, 100:
        assert np.isfinite(bayes.moment_prior_log_bf(finite, df, tau2, r=r)).all()
        assert_array_equal(bayes.moment_prior_log_bf(np.inf, 3, tau2, r=r), [0, np.inf, np.inf, np.inf])
        for dfd in 0.1, 1e100:
            assert np.isfinite(bayes.moment_prior_log_bf(y, df, tau2, r=r, dfd=dfd)).all()
    least = -np.log(5e-324)
    expected = [np.inf, np.inf, least - 1 - np.log(least), 0, 0]
    assert_allclose(bayes.pvalue_bound_log_bf([0.0, -0.0, 5e-324, 1 / np.e, 1]), expected, atol=1e-16)


def test_the_best_gamma_prior_keeps_its_digits_at_a_large_df():
    assert_allclose(bayes.gamma_prior_log_bf(1e9 + 1e5, 1e9), 5e8 * (1e-8 / 2 - 1e-12 / 3 + 1e-16 / 4), rtol=1e-11)


@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
def test_layouts_containers_and_missing_values(function, rng):
    y = np.array([[0.0, np.nan, 0.3], [0.01, 1e-300, 1]])
    expected = function(y)
    assert_array_equal(np.isnan(expected), np.isnan(y))
    for layout in hostile.layouts(y).values():
        assert_array_equal(function(layout), expected)
    assert function(np.empty((2, 0))).shape == (2, 0)
    assert isinstance(function(np.array(0.3)), float)
    for wrapped in pd.DataFrame(y), da.from_array(y):
        assert type(function(wrapped)) is type(wrapped)
        assert_array_equal(np.asarray(function(wrapped)), expected)
    many = rng.random(70_000)
    assert_array_equal(function(many, workers=2), function(many))
    with pytest.raises(ValueError, match=r"\[1\] is -1"):
        function([0.5, -1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bayes.max_log_bf(1, 0), "df is 0"),
        (lambda: bayes.gamma_prior_log_bf(1, 2, -1), "g is -1"),
        (lambda: bayes.moment_prior_log_bf(1, 2, np.inf), "tau2 is inf"),
        (lambda: bayes.moment_prior_log_bf(1, 2, 1, r=1e9), "between 1 and 100"),
        (lambda: bayes.moment_prior_log_bf(1, 2, 1, dfd=0), "dfd is 0"),
        (lambda: bayes.pvalue_bound_log_bf(1.5), "pvalue is 1.5"),
    ],
)
def test_errors_name_their_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
