"""The Bayes tests with a closed form, against mpmath and direct integration."""

import pickle

import mpmath
import numpy as np
import pandas as pd
import pytest
from hostile import HUGE, VALUES, grid, layouts
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, stats

from umpbt.bayes import normal_one_sided, normal_point_null, simple_test

EXAMPLE = (0.4, 25, 1, 0, 0.1, 0.5)
both = pytest.mark.parametrize("test", [normal_one_sided, normal_point_null])


def logit_phi(z):
    if abs(z) > 1e20:
        return mpmath.sign(z) * (z * z / 2 + mpmath.log(abs(z) * mpmath.sqrt(2 * mpmath.pi)))
    return mpmath.log(mpmath.ncdf(z) / mpmath.ncdf(-z))


def example_6_25(*arguments, digits=60):
    """Shao's formulas: the one-sided log BF, log γ and log posterior odds, then the point null's log BF."""
    with mpmath.workdps(digits):
        mean, n, sigma, mu0, xi, tau = map(mpmath.mpf, arguments)
        variance = n * tau**2 + sigma**2
        centre, spread = (sigma**2 * xi + n * tau**2 * mean) / variance, tau * sigma / mpmath.sqrt(variance)
        posterior, prior = logit_phi((centre - mu0) / spread), logit_phi((xi - mu0) / tau)
        point = (
            mpmath.log(sigma**2 / variance) / 2 + n * ((mean - mu0) ** 2 / sigma**2 - (mean - xi) ** 2 / variance) / 2
        )
        return [float(value) for value in (posterior - prior, -prior, posterior, point)]


@pytest.fixture(scope="module")
def cases():
    rng = np.random.default_rng(625)
    signs, sizes = rng.choice([-1, 1], (3, 300)), 10 ** rng.uniform(-3, 3, (6, 300))
    arguments = signs[0] * sizes[0], 1 + sizes[1], sizes[2], signs[1] * sizes[3], signs[2] * sizes[4], sizes[5] ** 2
    return arguments, np.array([example_6_25(*case) for case in zip(*arguments, strict=True)]).T


def test_kernels_match_mpmath(kernels, cases):
    arguments, expected = cases
    log_bf, log_odds = kernels.normal_one_sided(*arguments)
    found = [log_bf, kernels.normal_log_odds(*arguments[3:]), log_odds, kernels.normal_point_null(*arguments)]
    assert_allclose(found, expected, rtol=1e-12, atol=1e-14)


def test_closed_forms_match_direct_integration():
    def mass(low, high):
        return integrate.quad(lambda mu: stats.norm.pdf(0.4, mu, 0.2) * stats.norm.pdf(mu, 0.1, 0.5), low, high)[0]

    below, above, odds = mass(-5, 0), mass(0, 5), stats.norm.cdf(-0.2) / stats.norm.sf(-0.2)
    one_sided, point = normal_one_sided(*EXAMPLE), normal_point_null(*EXAMPLE, prior_null=0.8)
    assert_allclose([one_sided.bf, one_sided.gamma], [above / below * odds, odds], rtol=1e-10)
    assert one_sided.posterior_null() == pytest.approx(below / (below + above), rel=1e-10)
    assert point.bf == pytest.approx((below + above) / stats.norm.pdf(0.4, 0, 0.2), rel=1e-10)
    assert point.posterior_null() == pytest.approx(0.8 / (0.8 + 0.2 * point.bf))
    assert (one_sided.reject, point.reject) == (True, False)


def test_a_flat_prior_gives_the_p_value():
    z = np.array([-40, -3, 0, 2, 37])
    result = normal_one_sided(z / 2, 4, 1, 0, 7, np.inf)
    assert_allclose(result.posterior_null(), stats.norm.sf(z), rtol=1e-12)
    assert result.gamma == 1
    with pytest.raises(ValueError, match="improper prior and a point null have no Bayes factor"):
        normal_point_null(0.4, 25, 1, 0, 0, np.inf)


def test_the_posterior_survives_a_prior_far_from_the_null():
    arguments = (-1e6, 1, 1, 0, 1e6 + 1, 1)
    assert normal_one_sided(*arguments).posterior_null() == pytest.approx(stats.norm.sf(0.5**0.5), rel=1e-9)


def test_simple_test_is_the_likelihood_ratio():
    result = simple_test(np.log([0.1, 0.1, 0.3]), np.log([0.2, 0.4, 0.1]), prior_null=0.75)
    assert_allclose(result.bf, [2, 4, 1 / 3])
    assert_allclose(result.posterior_null(), [3 / 5, 3 / 7, 0.9])
    assert_allclose(result.posterior_null(0.5), [1 / 3, 1 / 5, 3 / 4])
    assert result.gamma == 3
    assert_array_equal(result.reject, [False, True, False])
    assert not simple_test(-3, -3).reject
    assert simple_test(-1, -2, prior_null=[0.1, 0.9]).log_bf.shape == (2,)
    with pytest.raises(ValueError, match=r"log_lik1\[1\] is -inf"):
        simple_test([0, -np.inf], -np.inf)
    assert_array_equal(simple_test(pd.Series([-1, -2]), pd.Series([-3, -7])[::-1]).log_bf, [-2, -5])


def test_results_are_immutable_pickle_print_and_tabulate():
    means = pd.Series([0.4, None, 90], index=list("abc"))
    result = normal_one_sided(means, *EXAMPLE[1:])
    frame = pickle.loads(pickle.dumps(result)).to_frame()
    assert list(frame.index) == list("abc")
    assert list(frame["reject"]) == [True, False, True]
    assert np.isnan(frame["posterior_null"]["b"])
    assert [line.split()[:2] for line in repr(result).splitlines()[-3:-1]] == [["a", "26.45"], ["b", "nan"]]
    with pytest.raises(AttributeError):
        result.log_bf = 0
    with pytest.raises(ValueError, match="read-only"):
        result.log_bf[0] = 0


@both
def test_bits_do_not_depend_on_layout_or_workers(test, rng):
    means = rng.normal(size=(3, 7))
    expected = [[test(mean, *EXAMPLE[1:]).log_bf for mean in row] for row in means]
    for held in layouts(means).values():
        assert_array_equal(test(held, np.full(7, 25), *EXAMPLE[2:]).log_bf, expected)
    assert_array_equal(test(np.tile(means, 4000), *EXAMPLE[1:], workers=2).log_bf, np.tile(expected, 4000))
    assert test([], *EXAMPLE[1:]).reject.shape == (0,)
    assert type(test(np.array(0.4), *EXAMPLE[1:]).log_bf) is np.float64
    with pytest.raises(ValueError, match=r"mean \(3,\), sigma \(2,\)"):
        test([1, 2, 3], 1, [1, 2], 0, 0, 1)


@both
def test_hostile_numbers_give_the_right_answer_or_an_error(test):
    column = 0 if test is normal_one_sided else 3
    for position, name in enumerate(["mean", "n", "sigma", "mu0", "prior_mean", "prior_sd"]):
        for value in [*VALUES, 1e-60, 1e-30, 1e30, 1e60]:
            arguments = (*EXAMPLE[:position], value, *EXAMPLE[position + 1 :])
            try:
                result = test(*arguments)
            except ValueError as error:
                assert str(error).startswith(f"{name} must be")  # noqa: PT017
                continue
            assert repr(result)
            if np.isfinite(value):
                assert result.log_bf == pytest.approx(
                    example_6_25(*arguments, digits=400)[column], rel=1e-12, abs=1e-14
                )
            elif name == "mean":
                assert_array_equal(result.log_bf, value if column == 0 else abs(value))


def test_simple_test_with_hostile_numbers():
    null, other = grid(2)
    defined = ~(np.isinf(null) & (null == other))
    result = simple_test(null[defined], other[defined])
    assert_array_equal(result.reject, other[defined] > null[defined])
    assert_array_equal(np.isnan(result.posterior_null()), (np.isnan(null) | np.isnan(other))[defined])
    assert simple_test(-HUGE, HUGE, prior_null=5e-324).bf == np.inf
