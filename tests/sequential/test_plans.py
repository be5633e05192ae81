"""Making a plan, running a trial by it, and finding its last look."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import reference_sequential as reference
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import umpbt
from umpbt import (
    Binomial,
    CohensD,
    NormalMean,
    NoUMPBTError,
    Poisson,
    priors,
    sequential_design,
    sequential_sample_size,
)

GREATER = {"alternative": "greater"}
Z = sequential_design(NormalMean, range(1, 31), alpha=0.005, **GREATER)
COUNTS = sequential_design(Binomial, [10, 20, 30], p0=0.2, **GREATER)


def test_the_log_likelihood_ratios_of_the_r_package_msprt():
    data = np.round(0.6 + 1.3 * np.sin(np.arange(1, 6) ** 2), 2)
    outcome = Z.test(np.cumsum(data) / np.arange(1, 6))
    expected = [0.6841914851109043, 0.39490349867459107, 0.8204410179154609, 0.8180237936259083, 0.9096625569254599]
    assert_allclose(outcome.log_bf, expected, rtol=1e-12)
    assert (outcome.decision, outcome.n, outcome.final_log_bf) == ("continue", 5, outcome.log_bf[-1])


def test_the_boundaries_of_t_are_where_the_likelihood_ratio_meets_walds_thresholds():
    plan = sequential_design(CohensD, range(20, 41, 5), alpha=0.05, beta=0.1, **GREATER)
    n, *edges = plan.to_frame().to_numpy().T
    ratios = stats.nct.pdf(edges, n - 1, plan.fixed_design.theta * np.sqrt(n)) / stats.t.pdf(edges, n - 1)
    assert_allclose(ratios, [[0.1 / 0.95] * 4 + [plan.gamma], [0.9 / 0.05] * 4 + [plan.gamma]], rtol=1e-9)
    assert_allclose([plan.low, plan.high], [0.1 / 0.95, 0.9 / 0.05])


def test_the_boundaries_of_a_prior_are_where_its_bayes_factor_meets_the_thresholds():
    plan = sequential_design(NormalMean, [20, 200], prior=priors.Normal(1), gamma=6, low=1 / 3)
    n, *edges = plan.to_frame().to_numpy().T
    factors = stats.norm.pdf(edges, 0, np.sqrt(1 + 1 / n)) / stats.norm.pdf(edges, 0, np.sqrt(1 / n))
    assert_allclose(factors, np.outer([6, 1 / 3, 1 / 3, 6], [1, 1]), rtol=1e-12)
    assert (plan.gamma, plan.high) == (6, 6)


@pytest.mark.parametrize("low", [None, 1 / 3])
def test_a_level_gives_a_prior_its_gamma(low):
    plan = sequential_design(NormalMean, range(10, 101, 10), prior=priors.Normal(1), alpha=0.02, low=low)
    assert_allclose(reference.normal_rates(plan, 0)[0].sum(), 0.02, rtol=1e-9)
    options = {"p0": 0.3, "prior": priors.Beta(1, 1), "low": low}
    plan = sequential_design(Binomial, range(10, 101, 10), alpha=0.02, **options)
    assert plan.size <= 0.02 < sequential_design(Binomial, plan.looks, gamma=plan.gamma * (1 - 1e-6), **options).size


@pytest.mark.parametrize("options", [{}, GREATER, {"alternative": "less"}, {"prior": priors.Normal(0.2), "gamma": 2}])
@pytest.mark.parametrize("discrete", [False, True])
def test_trials_follow_the_table_of_boundaries(options, discrete, rng):
    plan = sequential_design((lambda n: Binomial(n, 0.5)) if discrete else NormalMean, range(8, 81, 8), **options)
    added = rng.binomial(8, 0.5, (300, 10)) if discrete else rng.normal(0, 8**0.5, (300, 10))
    paths, rule = added.cumsum(axis=1) / (1 if discrete else plan.looks), reference.Protocol(plan)
    outcome = plan.test(paths)
    for trial, path in enumerate(paths):
        look, fate = -1, rule.start
        while fate not in reference.OUTCOMES:
            fate = rule.move(look := look + 1, fate, path[look])
        assert (outcome.decision[trial], outcome.look[trial], outcome.statistic[trial]) == (fate, look, path[look])
        alone, looks = plan.test(path).log_bf, outcome.look[trial] + 1
        assert alone[-1] == outcome.final_log_bf[trial]
        assert_array_equal(alone, outcome.log_bf[trial, :looks])
        assert np.isnan(outcome.log_bf[trial, looks:]).all()
    threshold = np.where(outcome.n == 80, plan.log_gamma, np.log(plan.high))
    assert_array_equal(outcome.reject, outcome.final_log_bf > threshold)
    assert_array_equal(outcome.accept, outcome.decision == "accept")


def test_a_side_that_accepts_stays_out():
    plan = sequential_design(NormalMean, [10, 20, 30])
    assert plan.test([0, 1]).decision == "reject"
    outcome = plan.test([-0.5, 1])
    assert (outcome.decision, outcome.reason) == ("accept", "BF10 has fallen below 0.2051 on both sides")
    assert outcome.final_log_bf < 0


def test_each_decision_has_its_reason():
    plan = sequential_design(NormalMean, [50, 200], prior=priors.Normal(1), gamma=5)
    outcome = plan.test([[1, 0], [0, 0], [0.2, 1], [0.2, 0.15]])
    assert outcome.decision.tolist() == ["reject", "accept", "reject", "inconclusive"]
    assert outcome.reason.tolist() == [
        "BF10 is above 5",
        "BF10 has fallen below 0.2",
        "BF10 is above 5 at the last look",
        "BF10 is between 0.2 and 5 at the last look",
    ]
    assert "continue: BF10 is between 0.2 and 5" in repr(plan.test(0.2))
    assert "2 reject, 1 inconclusive, 1 accept" in repr(outcome)
    assert COUNTS.test([3, 6, 8]).reason.startswith("BF10 is not above")


@pytest.mark.parametrize("later", [0, -7.5, np.nan, None, np.inf])
def test_what_follows_a_stop_is_ignored(later):
    outcome = COUNTS.test([9, later, later])
    assert (outcome.decision, outcome.n, len(outcome.log_bf)) == ("reject", 10, 1)


def test_arrays_of_trials_keep_their_shape_and_are_not_changed(rng):
    paths = np.asfortranarray(rng.normal(0.3, 0.5, (2, 3, 12)))
    kept, outcome = paths.copy(), Z.test(paths)
    assert_array_equal(paths, kept)
    paths[...] = 0
    assert outcome.shape == outcome.log_bf.shape[:-1] == outcome.reject.shape == outcome.reason.shape == (2, 3)
    assert outcome.final_log_bf[1, 2] == Z.test(kept[1, 2]).final_log_bf
    assert Z.test(np.empty((0, 5))).log_bf.shape == (0, 1)


def test_a_study_tallies_outcomes():
    def draw(rng, size, p):
        return rng.binomial(10, p, (size, 3)).cumsum(axis=1)

    def method(counts, p):
        outcome = COUNTS.test(counts)
        return outcome, {"n": outcome.n}

    study = umpbt.simulate_study(draw, {"SPRT": method}, {"p": [0.2, 0.4]}, replicates=10**5, rng=1)
    exact = COUNTS.evidence_rates([0.2, 0.4])
    assert_allclose([study.rate.ravel(), study.for_null.ravel()], exact[::2], rtol=0, atol=0.006)
    assert_allclose(study.mean("n").ravel(), COUNTS.expected_n([0.2, 0.4]), rtol=0, atol=0.1)


def test_containers():
    expected = COUNTS.test([3, 6]).log_bf
    for y in pd.Series([3, 6], index=[10, 20], dtype="Int64"), pl.Series([3, 6]), np.array([3, 6], np.uint8):
        assert_array_equal(COUNTS.test(y).log_bf, expected)
    sites = pd.DataFrame({"first": [9, 3], "second": [None, 6]}, index=["Leeds", "York"], dtype="Int64")
    assert COUNTS.test(sites).to_frame().decision.to_dict() == {"Leeds": "reject", "York": "continue"}
    assert COUNTS.test(sites).to_frame("polars")["n"].to_list() == [10, 20]
    plan = sequential_design(Binomial, pd.Series([10, 20, 30]), p0=pd.Series([0.2] * 3), **GREATER)
    assert_array_equal(plan.to_frame("polars"), COUNTS.to_frame())


@pytest.mark.parametrize("options", [{}, {"prior": priors.Normal(0.1)}, {"prior": stats.uniform(0, 1)}])
@pytest.mark.parametrize("model", [lambda n: CohensD(n, n), lambda n: Binomial(n, 0.3), NormalMean])
def test_plans_and_outcomes_pickle_and_cannot_be_changed(model, options):
    plan = sequential_design(model, [10, 20], **options)
    copy, outcome = pickle.loads(pickle.dumps((plan, plan.test([[3, 9], [4, 5]]))))
    assert (copy.power(0.5), repr(copy)) == (plan.power(0.5), repr(plan))
    assert_array_equal(outcome.log_bf, plan.test([[3, 9], [4, 5]]).log_bf)
    assert not any(array.flags.writeable for array in (copy.looks, outcome.n, outcome.reject, outcome.log_bf))
    with pytest.raises(AttributeError):
        plan.looks = 1


@pytest.mark.parametrize(
    ("plan", "y", "message"),
    [
        (COUNTS, [3, 6, 8, 9], "from 1 to 3 statistics .* but has 4"),
        (COUNTS, [], "but has 0"),
        (Z, [0.3, np.nan, 0.3], r"given at every look .* y\[1\] is nan"),
        (COUNTS, [[3, 6], [None, 6]], r"given at every look .* y\[1, 0\] is nan"),
        (COUNTS, [3, 2], r"total count so far.* y\[1\] is 2"),
        (COUNTS, [3, 14], r"number of trials, but y\[1\] is 14"),
        (COUNTS, [0.3], "whole"),
        (sequential_design(Poisson, [5, 10], rate0=1), [np.inf], "whole"),
    ],
)
def test_impossible_statistics(plan, y, message):
    with pytest.raises(ValueError, match=message):
        plan.test(y)


@pytest.mark.parametrize(
    ("model", "looks", "options", "error", "message"),
    [
        (NormalMean, [10, 20, 20], {}, ValueError, "looks must increase .* from 20 to 20 at position 2"),
        (NormalMean, [0, 10], {}, ValueError, "looks must be positive"),
        (NormalMean, [5, np.nan], {}, ValueError, r"looks\[1\] is nan"),
        (NormalMean, [], {}, ValueError, "looks must list"),
        (NormalMean, 30, {}, ValueError, "the single number 30"),
        (NormalMean, range(1, 10**12), {}, ValueError, "at most 10,000 looks"),
        (NormalMean, [1e14, 1e14 + 1], {}, ValueError, "by more than 1e-12"),
        (NormalMean, [1, 2], {"mu0": [0, 1]}, ValueError, "mu0 must be the same at every look"),
        (NormalMean, [1, 2], {"sigma": [[1], [2]]}, ValueError, "one model"),
        (NormalMean, [1, 2], {"sigma": np.nan}, ValueError, "sigma must be a number"),
        (NormalMean, [1, 2], {"alpha": [0.01, 0.05]}, ValueError, "one alpha"),
        (NormalMean, [1, 2], {"prior": priors.Normal([1, 2])}, ValueError, "one prior"),
        (NormalMean, [1, 2], {"alpha": 1e-200}, ValueError, "at least 1e-100"),
        (NormalMean, [1, 2], {"alpha": 0.3, "beta": 0.7}, NoUMPBTError, r"alpha \+ beta must be below 1"),
        (NormalMean, [1, 2], {"alpha": 0.6, **GREATER}, NoUMPBTError, "alpha must be below 0.5"),
        (NormalMean, range(1, 31), {"beta": 0.9, **GREATER}, NoUMPBTError, "lower beta"),
        (NormalMean, [10, 20], {"alpha": 0.5, "prior": priors.Normal(1)}, NoUMPBTError, "no gamma above 1"),
        (Binomial, [2, 4], {"p0": 0.5}, NoUMPBTError, "no count can reject"),
        (NormalMean, [1, 2], {"gamma": 1}, ValueError, "gamma must be above 1"),
        (NormalMean, [1, 2], {"gamma": 3, "low": 3}, ValueError, "low must be above 0 and at most 1"),
        (NormalMean, [1, 2], {"gamma": 3, "beta": 0.1}, TypeError, "beta belongs"),
        (NormalMean, [1, 2], {"low": 0.1}, TypeError, "low goes with"),
        (NormalMean, [1, 2], {"alternative": "right"}, ValueError, "alternative must be"),
        (CohensD, [1, 2], {}, ValueError, "n - 1 must be at least 1"),
        (CohensD, [2.5, 5], {}, ValueError, "n must be a whole number"),
        (lambda n: CohensD(n, 30 - n), [10, 20], {}, ValueError, "n2 must be no smaller"),
        (lambda n: CohensD(n // 2), [4, 5], {}, ValueError, "n must increase"),
        (Poisson, [1, 1e8], {"rate0": 1}, ValueError, "at most 1e7"),
        (umpbt.Correlation, [10, 20], {}, TypeError, "Correlation is not supported"),
        (lambda n: umpbt.CohensW(n, 3), [10, 20], {}, TypeError, "CohensW is not supported"),
        (umpbt.StudentT, [10, 20], {}, TypeError, "give CohensD"),
        (CohensD(20), [10, 20], {}, TypeError, "a model class or a function of n"),
    ],
)
def test_plans_that_cannot_be(model, looks, options, error, message):
    with pytest.raises(error, match=message):
        sequential_design(model, looks, **options)


def powers(model, theta, schedules, **options):
    for looks in schedules:
        try:
            yield looks[-1], sequential_design(model, looks, **options).power(theta)
        except NoUMPBTError:
            continue


@pytest.mark.parametrize(
    ("model", "theta", "options"),
    [
        (NormalMean, 0.5, {}),
        (CohensD, 0.7, GREATER),
        (NormalMean, 0.6, {"prior": priors.Normal(1)}),
        (Binomial, 0.4, {"p0": 0.2, **GREATER}),
        (Binomial, 0.75, {"p0": 0.5}),
        (Poisson, 0.3, {"rate0": 0.1, **GREATER}),
    ],
)
def test_the_least_last_look_is_the_first_with_the_power(model, theta, options):
    goals, candidates = [0.5, 0.8], range(2, 61)
    for looks, schedules in [
        (candidates, [candidates[:used] for used in range(1, 60)]),
        (3, [[batch, 2 * batch, 3 * batch] for batch in range(2, 25)]),
    ]:
        found = list(powers(model, theta, schedules, **options))
        expected = [next(n for n, power in found if power >= goal) for goal in goals]
        assert_array_equal(sequential_sample_size(model, theta, looks, power=goals, **options), expected, strict=False)


@pytest.mark.parametrize(
    ("theta", "looks", "message"),
    [
        (0.1, range(1, 20), "at n = 19 it is 0.1"),
        (1e-4, 4, "at n = 10000000 it is 0.09"),
        (-0.5, 4, "on the side tested"),
        (np.nan, 4, "theta"),
        (0.5, 2.5, "whole number of looks"),
    ],
)
def test_a_power_out_of_reach(theta, looks, message):
    with pytest.raises(ValueError, match=message):
        sequential_sample_size(NormalMean, theta, looks, **GREATER)


def test_labels_that_contradict_the_looks_are_refused():
    plan = umpbt.sequential_design(umpbt.NormalMean, [10, 20, 30])
    log = {"n": [10, 20], "mean": [0.1, 1.5]}
    for frame in pd.DataFrame(log), pl.DataFrame(log):
        with pytest.raises(ValueError, match="column 'n'"):
            plan.test(frame)
    means = pd.DataFrame(log).set_index("n")["mean"]
    assert (plan.test(means).decision, plan.test(means).n) == ("reject", 20)
    for wrong in means.iloc[::-1], means.iloc[1:]:
        with pytest.raises(ValueError, match="must be the looks so far"):
            plan.test(wrong)
