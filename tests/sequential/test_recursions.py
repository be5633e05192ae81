"""The probabilities of stopping, against other recursions, integrals and simulations of raw observations."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import reference_sequential as reference
from numpy.testing import assert_allclose
from scipy import stats

import umpbt
from umpbt import Binomial, CohensD, NormalMean, Poisson, priors, sequential_design
from umpbt.sequential._continuous import gauss_rule
from umpbt.sequential._survival import Survival

GREATER, LESS = {"alternative": "greater"}, {"alternative": "less"}
JZS = priors.Cauchy(2**-0.5)


def equal_groups(n):
    return CohensD(n, n)


def unequal_groups(n):
    return CohensD(n, 3 * n)


def by_look(plan, theta):
    return np.array(plan.evidence_rates(theta, by_look=True))


@pytest.mark.parametrize(
    ("looks", "options"),
    [
        (range(1, 31), {"alpha": 0.005, **GREATER}),
        (range(1, 31), {}),
        (range(1, 13), {"alpha": 0.2, "beta": 0.4}),
        ([0.01, 1, 1.5, 40, 41, 300], LESS),
        ([2000, 2001, 2002, 4000, 4001], {}),
        ([7], {}),
        (range(5, 101, 5), {"prior": priors.Normal(1), "low": 1 / 3}),
        (range(1, 21), {"prior": priors.Normal(0.2, loc=0.3), "gamma": 3}),
        (range(1, 21), {"prior": priors.Point(-0.4)}),
        (range(1, 21), {"prior": stats.uniform(0, 1), **GREATER}),
        (range(1, 21), {"gamma": 4}),
        ([2, 3, 4], {"prior": JZS, "low": 1e-140, **GREATER}),
    ],
)
def test_z_against_the_density_of_the_sum(looks, options):
    plan = sequential_design(NormalMean, looks, **options)
    for theta in np.array([0, -2, 3, 12]) / np.sqrt(looks[-1]):
        assert_allclose(by_look(plan, theta), reference.normal_rates(plan, theta), rtol=0, atol=1e-10)


def test_z_with_over_a_thousand_looks():
    plan = sequential_design(NormalMean, range(1, 1201), **GREATER)
    assert_allclose(by_look(plan, 0.04).cumsum(1), reference.normal_rates(plan, 0.04).cumsum(1), rtol=0, atol=1e-10)


@pytest.mark.parametrize("alpha", [0.05, 5e-8, 1e-40, 1e-100])
@pytest.mark.parametrize("alternative", ["less", "two-sided"])
def test_z_has_its_size_however_small(alpha, alternative):
    plan = sequential_design(NormalMean, range(1, 11), alpha=alpha, alternative=alternative)
    assert_allclose([reference.normal_rates(plan, 0)[0].sum(), plan.power(0), plan.size], alpha, rtol=1e-9)


def test_z_in_other_units():
    standard, plan = (sequential_design(NormalMean, [4, 9, 20], **more) for more in ({}, {"mu0": 100, "sigma": 15}))
    assert_allclose(by_look(plan, 106), by_look(standard, 0.4), rtol=0, atol=1e-12)
    assert_allclose(plan.to_frame().iloc[:, 1:], 100 + 15 * standard.to_frame().iloc[:, 1:], rtol=1e-12)


@pytest.mark.parametrize(
    ("looks", "p0", "options"),
    [
        (range(1, 31), 0.2, {"alpha": 0.005, **GREATER}),
        (range(1, 41), 0.5, {}),
        (range(1, 31), 0.03, {}),  # no count is low enough to reject
        ([1, 2, 300, 301, 2000], 0.9, LESS),
        (range(1, 1101), 0.01, GREATER),
        (range(50, 501, 50), 0.3, {"alpha": 1e-30}),
        (range(1, 61), 0.3, {"prior": priors.Beta(1, 1), "low": 1 / 3}),
        (range(1, 31), 0.25, {"prior": priors.Point(0.75), "gamma": 9, **GREATER}),
    ],
)
def test_binomial_against_every_count(looks, p0, options):
    plan = sequential_design(Binomial, looks, p0=p0, **options)
    for p in p0, 0.8 * p0, 0.95, 0, 1:
        expected = reference.count_rates(plan, lambda n, p=p: stats.binom.pmf(np.arange(n + 1), n, p))
        assert_allclose(by_look(plan, p), expected, rtol=0, atol=1e-12)
        if p == p0:
            assert_allclose(plan.size, expected[0].sum(), rtol=1e-10)


@pytest.mark.parametrize("options", [{}, GREATER, LESS, {"prior": stats.gamma(2), "gamma": 5}])
@pytest.mark.parametrize("looks", [np.arange(1, 17) / 2, [1e-3, 3, 3.01, 40]])
def test_poisson_against_every_count(looks, options):
    plan = sequential_design(Poisson, looks, rate0=2, **options)
    for rate in 2, 0, 1.2, 5:
        expected = reference.count_rates(plan, lambda time, rate=rate: stats.poisson.pmf(np.arange(400), time * rate))
        assert_allclose(by_look(plan, rate), expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize(("p0", "alternative"), [(0.2, "greater"), (0.5, "two-sided"), (0.35, "two-sided")])
def test_a_count_has_the_largest_size_within_its_level(p0, alternative):
    looks, alpha = [4, 9, 13], 0.1
    plan = sequential_design(Binomial, looks, p0=p0, alpha=alpha, alternative=alternative)
    added = np.stack(np.meshgrid(range(5), range(6), range(5)), axis=-1).reshape(-1, 3)
    chances, outcome = stats.binom.pmf(added, [4, 5, 4], p0).prod(axis=1), plan.test(added.cumsum(axis=1))
    assert_allclose(chances @ outcome.reject, plan.size, rtol=1e-12)
    spared = (outcome.n == 13) & ~outcome.reject
    next_best = spared & (outcome.final_log_bf > outcome.final_log_bf[spared].max() - 1e-9)
    assert plan.size <= alpha < plan.size + chances @ next_best


@pytest.mark.parametrize(
    ("model", "looks"),
    [
        (CohensD, [2, 3]),
        (CohensD, [2, 4, 5]),
        (CohensD, [2, 40]),
        (CohensD, [12, 13, 14]),
        (CohensD, [10, 20, 30]),
        (CohensD, [5000, 5001]),
        (equal_groups, [6, 7]),
        (unequal_groups, [1, 5]),
        (lambda n: CohensD(n, 4), [10, 30]),
    ],
)
def test_t_against_an_integral_over_two_looks(model, looks):
    plan = sequential_design(model, looks, gamma=2.5, **GREATER)
    first = plan.to_frame().iloc[0]
    for shift in 0, 2.5:
        d = shift / np.sqrt(plan.model.effective_n[1])
        rates, t = by_look(plan, d), stats.nct(plan.model.df[0], d * np.sqrt(plan.model.effective_n[0]))
        assert_allclose(rates[::2, 0], [t.sf(first.reject_above), t.cdf(first.accept_below)], rtol=0, atol=1e-6)
        assert_allclose(rates[0, 1], reference.second_look_of_t(plan, d), rtol=0, atol=1e-6)


def test_t_becomes_z_in_large_samples():
    looks = [10**7, 10**7 + 1, 5 * 10**7, 10**8 - 2, 10**8]
    t, z = (sequential_design(model, looks) for model in (CohensD, NormalMean))
    assert_allclose(by_look(t, [0, 2e-4]), by_look(z, [0, 2e-4]), rtol=0, atol=1e-6)


@pytest.mark.parametrize(
    ("model", "looks", "options", "error"),
    [
        (NormalMean, [1e9, 1e9 + 1, 2e9, 2e9 + 1], {}, 1e-10),
        (NormalMean, [1e-3, 1, 2, 1e3, 1001, 1e7], {"beta": 1e-20}, 1e-10),
        (NormalMean, [41, 1920], {"gamma": 1.01, "low": 1e-200, **LESS}, 1e-10),
        (CohensD, [2, 3, 6, 7, 8], {"gamma": 1.01, "low": 1e-3}, 1e-6),
        (CohensD, [2, 3, 1000, 1001, 1003, 10**6], {}, 1e-6),
        (CohensD, range(2, 41), {"alpha": 1e-20, **GREATER}, 2e-6),
        (CohensD, range(2, 1202), GREATER, 1e-6),
        (unequal_groups, range(1, 31), {}, 1e-6),
        (equal_groups, range(2, 41), {"prior": JZS, "low": 1 / 3}, 1e-6),
        (lambda n: Poisson(n, 10), range(1, 13), {"prior": priors.Normal(1), "low": 1e-200, **LESS}, 1e-12),
    ],
)
def test_no_probability_is_lost_before_the_rates_are_normalised(model, looks, options, error):
    """A wrong P(running | statistic) would show under some θ, since the statistic is complete."""
    plan = sequential_design(model, looks, **options)
    for theta in plan.model.null + np.r_[np.array([0, -3, 1, 3, 8]) / np.sqrt(looks[-1]), 1, 5, -5, 1e3, 1e50]:
        with np.errstate(all="ignore"):
            assert abs(plan._recursion.rates(theta).sum() - 1) < error


def test_boundaries_far_apart_fit_in_a_small_stack():
    survival, none = Survival(*gauss_rule(16), 1, 1e-10, 1e-7), np.empty((0, 2))
    survival.add_normal(0.6, 0.8, np.array([-1e140, 0]), none)
    survival.look(np.array([-np.inf, -1e140, 0, np.inf]), np.array([[-1], [0], [-1]], np.int8))
    usual = threading.stack_size(128 * 1024)
    try:
        with ThreadPoolExecutor(1) as pool:
            pool.submit(survival.add_normal, 0.6, 0.8, np.zeros(1), np.array([[0.0, 4]])).result()
    finally:
        threading.stack_size(usual)
    ends, series = survival.panels()
    middles = np.polynomial.chebyshev.chebval(0, series[:, 0].T)
    near = ends[:, 0] > -1e100
    assert_allclose(middles[near], stats.norm.sf(0.75 * ends[near].mean(axis=1)), rtol=0, atol=1e-9)


def means(rng, theta, looks, trials):
    return rng.normal(theta, 1, (trials, looks[-1])).cumsum(axis=1)[:, looks - 1] / looks


def successes(rng, theta, looks, trials):
    return (rng.random((trials, looks[-1])) < theta).cumsum(axis=1)[:, looks - 1]


def events(rng, theta, looks, trials):
    times = rng.exponential(1 / theta, (trials, 70)).cumsum(axis=1)
    return (times[..., None] < looks).sum(axis=1)


def one_sample(rng, theta, looks, trials):
    data = rng.normal(3 * theta, 3, (trials, looks[-1]))
    return np.transpose([stats.ttest_1samp(data[:, :n], 0, axis=1).statistic for n in looks])


def two_samples(ratio):
    def draw(rng, theta, looks, trials):
        first, second = rng.normal(7 + theta, 1, (trials, looks[-1])), rng.normal(7, 1, (trials, ratio * looks[-1]))
        return np.transpose([stats.ttest_ind(first[:, :n], second[:, : ratio * n], axis=1).statistic for n in looks])

    return draw


@pytest.mark.parametrize(
    ("model", "draw", "looks", "theta", "options"),
    [
        (NormalMean, means, range(1, 21), 0.3, {}),
        (NormalMean, means, [3, 4, 20], -0.4, {"prior": priors.Normal(1), "gamma": 3}),
        (Binomial, successes, range(2, 41, 2), 0.4, {"p0": 0.3}),
        (Binomial, successes, [5, 20, 21, 40], 0.3, {"p0": 0.3, "prior": priors.Beta(1, 1), "gamma": 3, **LESS}),
        (Poisson, events, [1, 2, 5, 8, 12], 2.4, {"rate0": 2}),
        (CohensD, one_sample, range(2, 13), 0.5, {"alpha": 0.2, "beta": 0.3}),
        (CohensD, one_sample, [2, 5, 6, 20], -0.5, LESS),
        (CohensD, one_sample, range(3, 22, 3), 0.3, {"prior": JZS, "gamma": 3}),
        (equal_groups, two_samples(1), range(2, 11), 0.8, GREATER),
        (unequal_groups, two_samples(3), [2, 3, 6, 10], 0.5, {"alpha": 0.2, "beta": 0.3}),
    ],
)
def test_against_a_simulation_of_raw_observations(model, draw, looks, theta, options, rng):
    plan, trials = sequential_design(model, looks, **options), 50_000
    outcome, exact = plan.test(draw(rng, theta, np.array(looks), trials)), by_look(plan, theta)
    counts = [np.bincount(outcome.look[outcome.decision == name], minlength=len(looks)) for name in reference.OUTCOMES]
    tails = np.minimum(stats.binom.cdf(counts, trials, exact), stats.binom.sf(np.subtract(counts, 1), trials, exact))
    assert tails.min() > 1e-5
    assert abs(outcome.n.mean() - plan.expected_n(theta)) < 4 * outcome.n.std() / np.sqrt(trials)
    assert_allclose(plan.stopping_probabilities(theta), exact.sum(axis=0), atol=1e-15)


@pytest.mark.parametrize("model", [CohensD, equal_groups])
@pytest.mark.parametrize("alternative", ["greater", "two-sided"])
def test_the_t_test_rejects_for_huge_effects(model, alternative):
    """The R package MSPRT accepts the null 89% of the time at d = 5."""
    plan = sequential_design(model, range(2, 31), alpha=0.005, alternative=alternative)
    assert_allclose(plan.power([5, 50, 1e6, 1e100]), 1, rtol=0, atol=1e-9)
    assert plan.test(np.outer([5, 1e6, np.inf], np.sqrt(plan.looks))).reject.all()


@pytest.mark.parametrize("model", [NormalMean, CohensD, lambda n: Binomial(n, 0.3), lambda n: Poisson(n, 0.3)])
def test_one_look_is_the_fixed_design(model):
    plan, fixed = sequential_design(model, [25], alpha=0.01, **GREATER), model(25).design(alpha=0.01, **GREATER)
    assert_allclose(plan.power([0.3, 0.5]), fixed.power([0.3, 0.5]), rtol=0, atol=1e-7)
    assert plan.fixed_design.theta == fixed.theta


def test_rates_broadcast_and_keep_a_missing_theta_to_itself():
    plan, theta = sequential_design(NormalMean, [5, 10, 15]), [[0.1, np.nan], [0.5, 0.1]]
    assert_allclose(plan.power(theta), [[plan.power(0.1), np.nan], [plan.power(0.5), plan.power(0.1)]], rtol=0)
    assert plan.stopping_probabilities(theta).shape == plan.evidence_rates(theta, by_look=True).for_null.shape
    assert plan.stopping_probabilities(np.empty((0, 2))).shape == (0, 2, 3)
    assert isinstance(plan.evidence_rates(0), umpbt.EvidenceRates)
    assert {type(x) for x in (plan.power(0), plan.expected_n(0), *plan.evidence_rates(0), plan.size)} == {np.float64}
