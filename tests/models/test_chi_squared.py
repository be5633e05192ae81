"""The χ² UMPBT against the paper's definitions and published numbers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, optimize, special, stats

import umpbt

degrees = st.floats(0.5, 200) | st.integers(1, 30)
thresholds = st.floats(1.1, 1e4)


def scipy_log_bf(y, df, theta):
    return stats.ncx2.logpdf(y, df, theta) - stats.chi2.logpdf(y, df)


def scipy_boundary(theta, df, gamma):
    return optimize.brentq(lambda y: scipy_log_bf(y, df, theta) - np.log(gamma), df / 2, 1e4, xtol=1e-13)


def test_the_papers_stomach_cancer_analysis():
    # Section 3.2.1 of Nikooienejad and Johnson; further digits by mpmath.
    result = umpbt.from_chi2(12.654498283583788, 6)
    assert_allclose([result.bf, result.design.theta], [3.521694513990381, 7.3119107123107], 1e-12)
    assert round(result.design.gamma, 2) == 3.46
    assert result.reject


@pytest.mark.parametrize(
    ("df", "alpha", "gamma"),
    [(1, 0.05, 3.414545494), (2, 0.005, 25.14421643), (10, 0.01, 13.42004899), (120, 0.001, 109.6430210)],
)
def test_gamma_matches_the_r_package_pcalibrate(df, alpha, gamma):
    assert_allclose(umpbt.ChiSquared(df).design(alpha=alpha).gamma, gamma, 1e-7)


@given(degrees, st.floats(1, 100), thresholds)
def test_the_boundary_is_where_the_bayes_factor_equals_gamma(df, theta, gamma):
    model = umpbt.ChiSquared(df)
    y = model.boundary(theta, gamma=gamma)
    assert_allclose(model.log_bf(y, theta), np.log(gamma), 0, 1e-12)
    assert_allclose(y, scipy_boundary(theta, df, gamma), 1e-9)


@pytest.mark.parametrize(("df", "gamma"), [(1, 3), (2.5, 1.2), (10, 3), (10, 100), (75, 20)])
def test_the_alternative_minimises_the_boundary_by_the_nested_definition(df, gamma):
    nested = optimize.minimize_scalar(scipy_boundary, bounds=(0.5, 100), args=(df, gamma), options={"xatol": 1e-9})
    design = umpbt.ChiSquared(df).design(gamma=gamma)
    assert_allclose(design.theta, nested.x, 1e-5)
    assert_allclose(design.critical_value, nested.fun, 1e-11)


@given(degrees, thresholds, st.lists(st.tuples(st.floats(0.2, 5), st.floats(0.1, 1)), min_size=1, max_size=4))
def test_no_point_alternative_or_mixture_has_more_power(df, gamma, atoms):
    design = umpbt.ChiSquared(df).design(gamma=gamma)
    factors, weights = np.transpose(atoms)

    def excess(y):
        return special.logsumexp(scipy_log_bf(y, df, factors * design.theta), b=weights / weights.sum()) - np.log(gamma)

    rival_critical = optimize.brentq(excess, df / 2, 1e4)
    truths = design.theta * np.array([0.1, 1, 3])
    assert np.all(design.power(truths) >= stats.ncx2.sf(rival_critical, df, truths) - 1e-10)


@pytest.mark.parametrize(("df", "theta"), [(1, 4), (3, 0.1), (6, 7.3), (40.5, 30), (300, 80)])
def test_the_bayes_factor_has_mean_one_under_the_null(df, theta):
    model = umpbt.ChiSquared(df)

    def integrand(root):
        return 2 * root * np.exp(model.log_bf(root**2, theta) + stats.chi2.logpdf(root**2, df))

    assert_allclose(integrate.quad(integrand, 0, 40, points=[np.sqrt(df + theta)])[0], 1, 1e-10)


@given(st.floats(0.5, 1e4), st.floats(-200, -0.7))
def test_alpha_to_gamma_and_back(df, log10_alpha):
    model, alpha = umpbt.ChiSquared(df), 10**log10_alpha
    matched = model.design(alpha=alpha)
    returned = model.design(log_gamma=matched.log_gamma)
    assert_allclose(matched.critical_value, stats.chi2.isf(alpha, df), 1e-11)
    assert_allclose([returned.alpha, returned.theta], [alpha, matched.theta], 1e-10)


def test_a_statistic_at_the_critical_value_does_not_reject(rng):
    design = umpbt.ChiSquared(rng.integers(1, 200, 2000)).design(alpha=rng.uniform(0.001, 0.1, 2000))
    assert not design.test(design.critical_value).reject.any()
    assert design.test(design.critical_value * (1 + 1e-12)).reject.all()


def test_thresholds_barely_above_one_follow_their_limit():
    # As γ → 1, log γ → θ² / (4 (df + 2)), from the first two terms of log ₀F₁.
    df, log_gamma = np.array([[1], [6], [1e6]]), np.array([1e-30, 1e-200])
    assert_allclose(umpbt.ChiSquared(df).design(log_gamma=log_gamma).theta, 2 * np.sqrt((df + 2) * log_gamma), 1e-12)


def test_a_vast_df_gives_the_z_test():
    z, df = stats.norm.isf(0.05), np.array([1e30, 1e100, 1e308])
    design = umpbt.ChiSquared(df).design(alpha=0.05)
    assert_allclose(design.log_gamma, z**2 / 2, 1e-12)
    assert_allclose(design.theta, z * np.sqrt(2) * np.sqrt(df), 1e-12)
    either_side = umpbt.ChiSquared([1e9, np.nextafter(1e9, 2e9)]).design(alpha=[[0.05], [1e-300]])
    assert_allclose(*either_side.theta.T, 1e-11)


def test_a_column_of_whole_df_has_the_bits_of_each_alone(rng):
    df = rng.integers(1, 30, (20, 25))
    for threshold in ({"alpha": 0.01}, {"gamma": 4}):
        alone = [umpbt.ChiSquared(each).design(**threshold).theta for each in df.ravel()]
        assert_array_equal(umpbt.ChiSquared(df).design(**threshold).theta.ravel(), alone)


def test_designs_exist_at_every_scale():
    df, log_gamma = np.logspace(-100, 300, 41)[:, None], np.logspace(-100, 300, 41)
    design = umpbt.ChiSquared(df).design(log_gamma=log_gamma)
    assert np.all(design.theta > 0)
    assert np.all(np.isfinite(design.critical_value) & (design.critical_value >= df))


@pytest.mark.parametrize(
    ("threshold", "message"),
    [
        ({"gamma": 1}, "gamma must be above 1"),
        ({"gamma": [3, 0.5]}, r"gamma\[1\] is 0.5"),
        ({"log_gamma": 0}, "log_gamma must be above 0"),
        ({"alpha": 0.4}, "alpha must be below 0.3173"),
    ],
)
def test_thresholds_without_a_umpbt_say_what_would_work(threshold, message):
    with pytest.raises(umpbt.NoUMPBTError, match=message):
        umpbt.ChiSquared(1).design(**threshold)


def test_the_boundary_takes_any_threshold():
    model = umpbt.ChiSquared(6)
    design = model.design(alpha=0.01)
    assert_allclose(model.boundary(design.theta, alpha=0.01), stats.chi2.isf(0.01, 6), 1e-13)
    assert_allclose(model.boundary(model.design().theta), stats.chi2.isf(0.05, 6), 1e-13)
    assert_array_equal(model.boundary([1, 2], gamma=0.1), 0)
    with pytest.raises(ValueError, match="theta must be different from its value under the null"):
        model.boundary(0, gamma=3)
