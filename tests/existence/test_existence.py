"""The existence checks, and the one-sample t problem of section 3.3."""

import pickle

import mpmath
import numpy as np
import pandas as pd
import pytest
from hostile import VALUES, layouts
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, special, stats

from umpbt import NoUMPBTError
from umpbt.existence import OneSampleT, check, most_powerful, regions

MEANS, LINE = np.linspace(0.1, 5, 25), np.linspace(-12, 12, 97)


def normal(y, mu):
    return mu * y - mu**2 / 2


def cauchy(y, theta):
    return np.log1p(y**2) - np.log1p((y - theta) ** 2)


def equation_30(y, theta, u=9, n=10, shape=0, null=0):
    return (n / 2 + shape) * np.log((u + n * (y - null) ** 2) / (u + n * (y - theta) ** 2))


def test_regions_are_those_of_the_closed_forms():
    found = regions(normal, [-2, 1e-3, 1], LINE, log_gamma=2)
    assert_allclose(found[0], [[-np.inf, -2]])
    assert found[1].shape == (0, 2)
    assert_allclose(found[2], [[2.5, np.inf]])
    roots = np.sort(np.roots([1 - 3, 2 * 3 * 4, 1 - 3 * (1 + 4**2)]))
    assert_allclose(regions(cauchy, 4, LINE, gamma=3), [roots], rtol=1e-13)


def test_corollary_1_finds_the_chi_squared_alternative():
    def log_g(y, theta):
        return np.log(special.hyp0f1(3, theta * y / 4)) - theta / 2

    result = check(log_g, np.arange(1, 30), np.arange(60), gamma=3.458, distribution=lambda t: stats.ncx2(6, t))
    assert (result.exists, result.share_an_end, result.counterexample) == (True, True, None)
    assert result.theta == pytest.approx(7.31, abs=5e-3)  # section 3.2.1
    assert_allclose(result.region, [[stats.chi2.isf(0.05, 6), np.inf]], rtol=1e-4)
    assert_allclose(result.most_powerful, result.theta, rtol=1e-6)


def test_theorem_1_without_a_shared_end():
    result = check(lambda y, mu: np.log(np.cosh(mu * y)) - mu**2 / 2, MEANS, LINE, gamma=3)
    best = optimize.minimize_scalar(
        lambda mu: np.arccosh(3 * np.exp(mu**2 / 2)) / mu, bounds=(1, 3), options={"xatol": 1e-9}
    )
    assert (result.exists, result.share_an_end) == (True, False)
    assert result.theta == pytest.approx(best.x, rel=1e-6)
    assert_allclose(result.region, [[-np.inf, -best.fun], [best.fun, np.inf]])
    assert "Theorem 1" in repr(pickle.loads(pickle.dumps(result)))


@pytest.mark.parametrize(
    ("log_g", "theta", "law"),
    [(cauchy, MEANS, stats.cauchy), (equation_30, MEANS, lambda t: stats.Normal(mu=t)), (normal, LINE / 4, stats.norm)],
)
def test_counterexamples_are_real(log_g, theta, law):
    result = check(log_g, theta, LINE, gamma=3, distribution=law)
    a, y_a, b, y_b = pickle.loads(pickle.dumps(result.counterexample))
    assert_array_equal(log_g(np.array([y_a, y_b]), np.array([[a], [b]])) > np.log(3), np.eye(2))
    assert (result.exists, result.theta) == (False, None)
    assert "evidence, not proof" in repr(result)
    assert check(log_g, theta, LINE, gamma=3).exists is None


def test_most_powerful_maximises_the_power():
    def miss(theta, truth):
        low, high = np.sort(np.roots([-2, 6 * theta, -2 - 3 * theta**2]))
        return stats.cauchy.cdf(low, truth) + stats.cauchy.sf(high, truth)

    expected = [optimize.minimize_scalar(miss, bounds=(1.2, 5), args=(t,), options={"xatol": 1e-9}).x for t in (2, 4)]
    assert_allclose(most_powerful(cauchy, MEANS, 2 * LINE, stats.cauchy, [2, 4], gamma=3), expected, rtol=1e-6)
    nearly_sure, sure = most_powerful(normal, MEANS, LINE, stats.norm, [25, 500], log_gamma=2)
    assert nearly_sure == pytest.approx(2, rel=1e-6)
    assert np.isnan(sure)


def test_discrete_outcomes():
    def log_g(k, p):
        return stats.binom.logpmf(k, 20, p) - stats.binom.logpmf(k, 20, 0.5)

    counts, shares = np.arange(21), np.linspace(0.05, 0.95, 19)
    least = counts[(counts > 10) & (log_g(counts, counts / 20) > np.log(4))][0]
    result = check(log_g, shares[10:], counts, gamma=4, distribution=lambda p: stats.binom(20, p))
    assert result.exists
    assert_array_equal(result.region, [[least - 0.5, np.inf]])
    a, y_a, b, y_b = check(log_g, shares, counts, gamma=4, discrete=True).counterexample
    assert min(log_g(y_a, a), log_g(y_b, b)) > np.log(4) > max(log_g(y_a, b), log_g(y_b, a))


def test_a_best_alternative_at_the_end_of_the_grid_is_flagged():
    assert "theta = 1, an end of the grid" in repr(check(normal, [0.5, 0.7, 1], LINE, gamma=9))


def test_bad_input_is_named():
    for call, error, message in [
        (lambda: check(normal, MEANS, LINE), TypeError, "give gamma"),
        (lambda: check(normal, MEANS, LINE, gamma=1), NoUMPBTError, "gamma must be above 1"),
        (lambda: check(normal, MEANS, LINE, gamma=1e300), NoUMPBTError, "nowhere"),
        (lambda: check(normal, MEANS, LINE, gamma=[2, 3]), ValueError, "one number"),
        (lambda: check(normal, MEANS, [], gamma=3), ValueError, "y must be a grid"),
        (lambda: check(lambda y, t: 1.0, MEANS, LINE, gamma=3), ValueError, "must be vectorised"),
        (lambda: check(lambda y, t: t * np.log(y), MEANS, LINE, gamma=3), ValueError, r"log_g\(-12, 0.1\) is nan"),
        (lambda: check(normal, MEANS, LINE, gamma=3, true_values=[1]), TypeError, "distribution must be a function"),
        (lambda: regions(normal, np.zeros(10**5), np.arange(10**4), gamma=3), ValueError, "at most 1e\\+08 pairs"),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_hostile_grids():
    for held in layouts(LINE).values():
        assert_allclose(regions(normal, 2, held, log_gamma=2), [[2, np.inf]])
    for value in VALUES:
        if np.isfinite(value):
            assert check(normal, MEANS, [*LINE, value / 8], log_gamma=2).theta == pytest.approx(2, rel=1e-6)
            assert not check(normal, LINE / 4, [*LINE, value / 8], log_gamma=2).exists
        else:
            with pytest.raises(ValueError, match="y must be finite"):
                check(normal, MEANS, [*LINE, value], log_gamma=2)


@pytest.mark.parametrize(("n", "expected"), [(2, [1.6634, 2.8587]), (3, [1.3487, 2.2620]), (10, [0.6648, 0.9736])])
def test_the_t_problem_has_no_umpbt(n, expected):
    # Section 3.3 states no n; these figures are by quadrature over U.
    assert_allclose(OneSampleT(n).most_powerful([2, 4], gamma=3), expected, atol=6e-5)
    assert_allclose(OneSampleT(n, mu0=5).most_powerful([1, -3], 2, gamma=3), 5 - 2 * np.array(expected), atol=2e-4)


def test_t_bayes_factor_on_every_instruction_set(kernels, rng):
    y, theta, u = rng.normal(0, 3, 100), rng.normal(0, 3, 100), rng.chisquare(3, 100)
    expected = equation_30(y, theta, u, 7, 1.5, 0.4)
    assert_allclose(kernels.one_sample_t_log_bf(y, theta, 0.4, u, 7, 1.5), expected, rtol=1e-13, atol=1e-14)


def test_t_bayes_factor_integrates_out_the_variance():
    def marginal(theta):
        return mpmath.quad(
            lambda v: v ** (-5 / 2 - 3) * mpmath.exp(-(4 + 5 * (1.2 - theta) ** 2 + 3) / (2 * v)), [0, 1, mpmath.inf]
        )

    problem = OneSampleT(5, 0.3, prior_shape=2, prior_scale=1.5)
    assert problem.log_bf(1.2, 1, 4) == pytest.approx(float(mpmath.log(marginal(1) / marginal(0.3))), rel=1e-12)


@pytest.mark.parametrize(("alternative", "near"), [("greater", 0), ("less", 1)])
def test_equation_34_starts_the_region_nearest_the_null(alternative, near):
    problem = OneSampleT(8, 1, prior_shape=2, prior_scale=0.5)
    theta = problem.approximate_alternative(6, gamma=5, alternative=alternative)
    assert abs(theta - 1) == pytest.approx(np.sqrt(7 * (5 ** (1 / 6) - 1) / 8))
    rivals = 1 + (theta - 1) * np.array([0.99, 1, 1.01, 3])
    ends = problem.region(rivals, 6, gamma=5)
    assert_allclose(equation_30(np.array(ends), rivals, 7, 8, 2, 1), np.log(5))
    assert ends[near][1] == pytest.approx(theta)
    assert np.abs(ends[near] - 1).argmin() == 1
    assert np.isnan(problem.region(1.01, 6, gamma=5)).all()


def test_t_power_matches_simulation(rng):
    sample = rng.normal(1.5, 2, (10**5, 6))
    share = np.mean(equation_30(sample.mean(axis=1), 1.8, 6 * sample.var(axis=1) + 2, 6, 1, 0.2) > np.log(3))
    assert OneSampleT(6, 0.2, prior_shape=1, prior_scale=1).power(1.8, 1.5, 2, gamma=3) == pytest.approx(
        share, abs=5e-3
    )


def test_t_power_matches_the_non_central_chi_squared(rng):
    n, gamma = np.floor(2 * 10 ** rng.uniform(0, 2.5, 500)), 1 + 10 ** rng.uniform(-0.5, 2, 500)
    theta, truth, ratio = (
        10 ** rng.uniform(-1, 1, 500) / np.sqrt(n),
        rng.normal(0, 3, 500) / np.sqrt(n),
        gamma ** (2 / n),
    )
    expected = stats.ncx2.cdf(n * ratio * (theta / (ratio - 1)) ** 2, n, n * (ratio * theta / (ratio - 1) - truth) ** 2)
    assert_allclose(OneSampleT(n).power(theta, truth, gamma=gamma), expected, rtol=1e-9, atol=1e-40)


def test_no_alternative_beats_the_most_powerful(rng):
    n, gamma, scale = (
        np.floor(2 * 10 ** rng.uniform(0, 4, 200)),
        1 + 10 ** rng.uniform(-2, 4, 200),
        10 ** rng.uniform(-3, 3, 200),
    )
    problem, truth = OneSampleT(n, prior_scale=scale), rng.uniform(0, 5, 200) / np.sqrt(n)
    best = problem.most_powerful(truth, gamma=gamma)
    powers = problem.power(best * np.array([1, 0.1, 0.5, 0.999, 1.001, 2, 10])[:, None], truth, gamma=gamma)
    assert (powers[0] >= powers[1:].max(axis=0)).all()


def test_t_problem_with_a_missing_parameter():
    holed, whole = OneSampleT([5, np.nan, 5], prior_scale=[1, 1, np.nan]), OneSampleT(5, prior_scale=1)
    for call in (
        lambda problem: problem.log_bf(1, 2, 3),
        lambda problem: problem.region(2, 3, gamma=3)[0],
        lambda problem: problem.approximate_alternative(3, gamma=3),
        lambda problem: problem.power(2, 1, gamma=3),
        lambda problem: problem.most_powerful(1, gamma=3),
    ):
        assert_allclose(call(holed), [call(whole), np.nan, np.nan])


def test_t_problem_refuses_labels_that_disagree():
    ours, swapped = pd.Series({"a": 4, "b": 9}), pd.Series({"b": 9, "a": 4})
    assert_allclose(OneSampleT(ours).log_bf(1, 2, ours), equation_30(1, 2, ours, ours), atol=1e-15)
    assert OneSampleT(ours, swapped) == OneSampleT([4, 9], [4, 9])
    for call in (
        lambda: OneSampleT(5).log_bf(ours, 1, swapped),
        lambda: OneSampleT(ours).region(1, swapped, gamma=3),
        lambda: OneSampleT(5).approximate_alternative(ours, gamma=swapped),
        lambda: OneSampleT(5).power(ours, swapped, gamma=3),
        lambda: OneSampleT(ours).most_powerful(1, swapped, gamma=3),
    ):
        with pytest.raises(ValueError, match="must have the labels"):
            call()


def test_t_problem_with_hostile_numbers():
    problem = pickle.loads(pickle.dumps(OneSampleT(10)))
    assert repr(problem) == "OneSampleT(n=10, mu0=0, prior_shape=0, prior_scale=0)"
    for value in VALUES:
        if np.isfinite(value):
            with mpmath.workdps(700):
                y = mpmath.mpf(value)
                expected = float(5 * mpmath.log((9 + 10 * y**2) / (9 + 10 * (y - 1) ** 2)))
            assert problem.log_bf(value, 1, 9) == pytest.approx(expected, rel=1e-14, abs=1e-100)
        for call in (
            lambda x: problem.log_bf(x, 1, 9),
            lambda x: problem.log_bf(1, 1, x),
            lambda x: problem.approximate_alternative(x, gamma=3),
            lambda x: problem.approximate_alternative(9, log_gamma=x),
            lambda x: problem.power(x, 1, gamma=3),
            lambda x: problem.power(1, x, gamma=3),
            lambda x: problem.most_powerful(1, x, gamma=3),
            lambda x: OneSampleT(3, prior_scale=x).most_powerful(1, gamma=3),
        ):
            try:
                assert np.isfinite(call(value)) != np.isnan(value)
            except ValueError as error:
                assert "must be" in str(error)  # noqa: PT017
    assert problem.most_powerful([], gamma=3).shape == (0,)
    for held in layouts([[1, 2], [3, 4]]).values():
        assert problem.most_powerful(held, gamma=3)[1, 1] == problem.most_powerful(4, gamma=3)
