"""Sample sizes with priors, at uncertain effects, and for rates of evidence other than the power."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import stats

import umpbt
from umpbt import priors

DECISIVE = "for_alternative", "for_null"
NOT_FOR_NULL = "for_alternative", "inconclusive"
NOT_FOR_ALTERNATIVE = "inconclusive", "for_null"
OUTCOMES = [("for_alternative",), ("for_null",), DECISIVE, NOT_FOR_NULL, NOT_FOR_ALTERNATIVE]


def assert_agrees_with_every_n(model, theta, n, rates, outcome, **options):
    """Goals include ones that the rate only just reaches or misses, at a peak or a trough."""
    rate = sum(rates[name] for name in outcome)
    goals = np.array([0.13, 0.52, 0.81, 0.97, rate.max() - 1e-5, rate.min() + 1e-5])
    goals = goals[(goals > 0.01) & (goals < 0.999)]
    enough = rate >= goals[:, None]
    options |= {"outcome": outcome, "least": n[0]}
    if "inconclusive" not in outcome:
        met = enough[:, : len(n) // 2].any(axis=1)
        found = umpbt.sample_size_for(model, theta, power=goals[met], **options)
        assert_array_equal(found, [n[row][0] for row in enough[met]])
        options["lasting"] = True
    final = sum(getattr(model(1e12).design(**design_options(options)).evidence_rates(theta), name) for name in outcome)
    kept = enough[:, len(n) // 2 :].all(axis=1) & (final > goals)
    found = umpbt.sample_size_for(model, theta, power=goals[kept], **options)
    assert_array_equal(found, [n[~row].max(initial=n[0] - 1) + 1 for row in enough[kept]])
    for goal in goals[final < goals]:
        with pytest.raises(ValueError, match="power must be kept from some n"):
            umpbt.sample_size_for(model, theta, power=goal, **options)


def design_options(options):
    return {name: options[name] for name in ("prior", "gamma", "alternative") if name in options}


def rates_from(above_high, below_low):
    return {"for_alternative": above_high, "inconclusive": 1 - above_high - below_low, "for_null": below_low}


@pytest.mark.parametrize("outcome", OUTCOMES, ids="+".join)
@pytest.mark.parametrize("theta", [0, 0.1, 0.4])
def test_a_normal_prior_against_its_closed_form(theta, outcome):
    n = np.arange(1.0, 40_000)
    shrinkage = n / (1 + n)

    def beyond(bf):
        z = np.sqrt(np.maximum(2 * np.log(bf) + np.log1p(n), 0) / shrinkage)
        return stats.norm.sf(z - theta * np.sqrt(n)) + stats.norm.cdf(-z - theta * np.sqrt(n))

    rates = rates_from(beyond(3), 1 - beyond(1 / 3))
    assert_agrees_with_every_n(umpbt.NormalMean, theta, n, rates, outcome, prior=priors.Normal(1), gamma=3)


@pytest.mark.parametrize("outcome", OUTCOMES, ids="+".join)
@pytest.mark.parametrize(
    ("prior", "theta"),
    [*((priors.Point(0.5), theta) for theta in (0.3, 0.34, 0.5)), (priors.Beta(1, 1), 0.3), (priors.Beta(1, 1), 0.4)],
    ids=repr,
)
def test_counts_against_every_count_at_every_n(prior, theta, outcome):
    n, y = np.arange(1.0, 700)[:, None], np.arange(700)
    marginal = stats.binom.logpmf(y, n, 0.5) if isinstance(prior, priors.Point) else -np.log1p(n)
    with np.errstate(all="ignore"):
        log_bf, mass = marginal - stats.binom.logpmf(y, n, 0.3), stats.binom.pmf(y, n, theta)
    rates = rates_from(np.sum(mass, 1, where=log_bf > np.log(5)), np.sum(mass, 1, where=log_bf < -np.log(5)))
    assert_agrees_with_every_n(lambda n: umpbt.Binomial(n, 0.3), theta, n[:, 0], rates, outcome, prior=prior, gamma=5)


def test_misleading_evidence_is_not_avoided_by_having_no_data():
    # For two points the rate is Φ(−δ√n / 2 − log k / δ√n), which peaks at 0.0207 for k = 8.
    n = np.arange(1, 500)
    misleading = stats.norm.cdf(-0.25 * np.sqrt(n) - np.log(8) / (0.5 * np.sqrt(n)))
    options = {"prior": priors.Point(0.5), "gamma": 8, "outcome": NOT_FOR_ALTERNATIVE}
    found = umpbt.sample_size_for(umpbt.NormalMean, 0, power=[0.99, 0.97], **options)
    assert_array_equal(found, [n[misleading > 0.01][-1] + 1, 1])
    assert umpbt.sample_size_for(umpbt.NormalMean, 0, power=0.95, outcome=NOT_FOR_ALTERNATIVE) == 1


def test_a_scipy_distribution_as_the_true_effect():
    n = np.arange(1, 200)
    power = stats.norm.sf(stats.norm.isf(0.05), 0.5 * np.sqrt(n), np.sqrt(1 + 0.04 * n))
    assert umpbt.sample_size_for(umpbt.NormalMean, stats.norm(0.5, 0.2), alternative="greater") == n[power >= 0.8][0]


def test_low_and_priors_broadcast():
    low, point = np.array([[1 / 3], [1 / 30]]), np.array([0.2, 0.5, 1])
    z = stats.norm.ppf(0.8)
    found = umpbt.sample_size_for(umpbt.NormalMean, 0, prior=priors.Point(point), outcome="for_null", low=low)
    assert_array_equal(found, np.ceil(((z + np.sqrt(z * z - 2 * np.log(low))) / point) ** 2))


@pytest.mark.parametrize("truth", [priors.Normal(0.2, loc=0.3), lambda n: priors.Normal(0.2, loc=0.3)])
def test_an_uncertain_effect(truth):
    n = np.arange(1, 5000)
    power = stats.norm.sf(stats.norm.isf(0.05), 0.3 * np.sqrt(n), np.sqrt(1 + 0.04 * n))
    assert umpbt.sample_size_for(umpbt.NormalMean, truth, alternative="greater") == n[power >= 0.8][0]
    with pytest.raises(ValueError, match=r"0\.933.*power is 0\.95"):  # the chance that θ is positive
        umpbt.sample_size_for(umpbt.NormalMean, truth, alternative="greater", power=0.95)


def test_an_uncertain_probability():
    n = np.arange(1, 400)
    power = stats.betabinom.sf(stats.binom.isf(0.05, n, 0.5), n, 28, 12)
    found = umpbt.sample_size_for(umpbt.Binomial, priors.Beta(28, 12), p0=0.5, alternative="greater")
    assert found == n[power >= 0.8][0]


@pytest.mark.parametrize("lasting", [False, True])
def test_plans_that_settle_at_different_times(lasting, rng):
    p0, gamma = rng.uniform(0.05, 0.6, 40), rng.uniform(3, 30, 40)
    theta = p0 + np.geomspace(0.01, 0.3, 40)
    for prior in lambda theta: None, priors.Point:
        together = umpbt.sample_size_for(umpbt.Binomial, theta, p0=p0, gamma=gamma, prior=prior(theta), lasting=lasting)
        alone = [
            umpbt.sample_size_for(umpbt.Binomial, p, p0=null, gamma=each, prior=prior(p), lasting=lasting)
            for p, null, each in zip(theta[::4], p0[::4], gamma[::4], strict=True)
        ]
        assert_array_equal(together[::4], alone)


def test_the_least_n_is_the_least_that_each_model_accepts():
    assert umpbt.sample_size_for(lambda n: umpbt.CohensD(n, n), 0.5) == 64  # Cohen's table 2.4.1
    assert umpbt.sample_size_for(umpbt.CohensD, 100) == 2
    dfn = np.array([1, 7, 300])
    assert_array_equal(umpbt.sample_size_for(umpbt.CohensF, 1000, dfn=dfn), dfn + 2)
    n = np.arange(302, 2000)[:, None]
    power = stats.ncf.sf(stats.f.isf(0.05, dfn, n - dfn - 1), dfn, n - dfn - 1, n * 0.1**2 * dfn**0.4)
    assert_array_equal(umpbt.sample_size_for(umpbt.CohensF, 0.1 * dfn**0.2, dfn=dfn), 302 + np.argmax(power >= 0.8, 0))
    with pytest.raises(ValueError, match="dfn must be"):
        umpbt.sample_size_for(umpbt.CohensF, 0.3, dfn=-1)


def test_goals_that_are_refused():
    point = {"prior": priors.Point(0.5)}
    for error, message, options in [
        (ValueError, "a UMPBT.*needs a prior", {"outcome": "for_null"}),
        (ValueError, "power must be reached by some n", point),
        (ValueError, "outcome must be", {"outcome": "inconclusive"}),
        (ValueError, "outcome must be", {"outcome": "misleading"}),
        (ValueError, "outcome must be", {"outcome": (*DECISIVE, "inconclusive")}),
        (ValueError, "low must be", {"outcome": "for_null", "low": 20, **point}),
        (TypeError, "low has no bearing", {"low": 0.1}),
        (TypeError, "give gamma", {"outcome": "for_null", "alpha": 0.05, **point}),
        (TypeError, "lasting must be", {"lasting": "no"}),
    ]:
        with pytest.raises(error, match=message):
            umpbt.sample_size_for(umpbt.NormalMean, 0, **options)
    with pytest.raises(TypeError, match="give gamma"):  # a count's γ jumps about under a level
        umpbt.sample_size_for(umpbt.Poisson, 0.28, rate0=0.21, outcome="for_null")
    with pytest.raises(ValueError, match=r"p0\[1\] is nan"):
        umpbt.sample_size_for(umpbt.Binomial, 0.3, p0=[0.5, np.nan])
    effects = pd.Series([0.3, 0.5], ["a", "b"])
    with pytest.raises(ValueError, match="prior must have the labels"):
        umpbt.sample_size_for(umpbt.NormalMean, effects, prior=priors.Point(effects[::-1]))
