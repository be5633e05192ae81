"""What holds for every model, checked against SciPy's distribution of its statistic."""

import pickle
from collections.abc import Callable
from typing import NamedTuple

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from reference import thetas
from reference_correlation import pearson
from scipy import integrate, stats

import umpbt


class Subject(NamedTuple):
    model: umpbt.Model
    law: Callable  # θ -> the distribution of y
    null: float
    below: float | None  # an alternative on each side
    above: float
    direction: int = 1

    @property
    def discrete(self):
        return hasattr(self.law(self.null), "pmf")

    def alternative_for(self, alternative):
        return self.below if alternative == "less" else self.above

    def tail_for(self, alternative):
        return self.direction * (-1 if alternative == "less" else 1)

    def beyond(self, y, tail, theta):
        """The probability that the statistic is strictly beyond y."""
        law = self.law(theta)
        return law.sf(y) if tail > 0 else law.cdf(np.ceil(y) - 1 if self.discrete else y)

    def statistics(self):
        return np.unique(self.law(self.null).ppf(stats.norm.cdf(np.linspace(-5, 5, 200))))


def rayleigh_squares(sigma):
    return stats.gamma(4, scale=2 * sigma**2)


def geometric_total(p):
    return stats.nbinom(7, p)


def reflected_logistic(theta):
    return stats.logistic(-theta)


RAYLEIGH = umpbt.ExponentialFamily(
    lambda s: -0.5 / s**2, lambda s: 2 * np.log(s), 1, n=4, bounds=(0, np.inf), distribution=rayleigh_squares
)
GEOMETRIC = umpbt.ExponentialFamily(
    lambda p: np.log1p(-p), lambda p: -np.log(p), 0.3, n=7, bounds=(0, 1), distribution=geometric_total
)
LOGISTIC = umpbt.CustomModel(
    lambda y, t: stats.logistic.logpdf(y + t) - stats.logistic.logpdf(y), 0, distribution=reflected_logistic
)
BUILT_IN = {
    "ChiSquared": Subject(umpbt.ChiSquared(6), lambda t: stats.ncx2(6, t), 0, None, 7),
    "NormalMean": Subject(umpbt.NormalMean(16, 3, 2), lambda t: stats.norm(t, 0.5), 3, 2, 4.2),
    "NormalVariance": Subject(umpbt.NormalVariance(9, 4), lambda t: stats.chi2(9, scale=t), 4, 1.5, 9),
    "Exponential": Subject(umpbt.Exponential(3, 2), lambda t: stats.gamma(3, scale=t), 2, 0.3, 5),
    "Binomial": Subject(umpbt.Binomial(40, 0.3), lambda t: stats.binom(40, t), 0.3, 0.15, 0.5),
    "NegativeBinomial": Subject(umpbt.NegativeBinomial(7, 0.3), lambda t: stats.nbinom(7, t), 0.3, 0.15, 0.6, -1),
    "Poisson": Subject(umpbt.Poisson(6, 2), lambda t: stats.poisson(6 * t), 2, 1, 3.5),
    "OddsRatio": Subject(umpbt.OddsRatio(20, 25, 18), lambda t: stats.nchypergeom_fisher(45, 20, 18, t), 1, 0.2, 4),
    "StudentT": Subject(umpbt.StudentT(9), lambda t: stats.nct(9, t) if t else stats.t(9), 0, -2, 2.5),
    "FisherF": Subject(umpbt.FisherF(3, 26), lambda t: stats.ncf(3, 26, t) if t else stats.f(3, 26), 0, None, 8),
    "CohensD": Subject(umpbt.CohensD(6, 12), lambda t: stats.nct(16, 2 * t) if t else stats.t(16), 0, -1, 1.25),
    "CohensF": Subject(
        umpbt.CohensF(30, 3), lambda t: stats.ncf(3, 26, 30 * t * t) if t else stats.f(3, 26), 0, None, 0.5
    ),
    "CohensW": Subject(umpbt.CohensW(50, 6), lambda t: stats.ncx2(6, 50 * t * t), 0, None, 0.4),
    "Correlation": Subject(umpbt.Correlation(16), lambda t: pearson(16, t), 0, -0.55, 0.6),
}
SUBJECTS = {
    **BUILT_IN,
    "ExponentialFamily": Subject(RAYLEIGH, rayleigh_squares, 1, 0.4, 1.6),
    "discrete ExponentialFamily": Subject(GEOMETRIC, geometric_total, 0.3, 0.15, 0.6, -1),
    "CustomModel": Subject(LOGISTIC, reflected_logistic, 0, -4, 4.5, -1),
}
RTOL = 1e-9


def each(*alternatives):
    """Every model with each of these alternatives that it has."""
    cases = [
        pytest.param(subject, alternative, id=f"{name}-{alternative}")
        for name, subject in SUBJECTS.items()
        for alternative in alternatives
        if alternative == "greater" or subject.below is not None
    ]
    return pytest.mark.parametrize(("subject", "alternative"), cases)


each_side, each_alternative = each("greater", "less"), each("greater", "less", "two-sided")
each_threshold = pytest.mark.parametrize("threshold", [{}, {"alpha": 0.01}, {"gamma": 5}], ids=str)


@each_alternative
@each_threshold
def test_bayes_factor_has_mean_one_under_the_null(subject, alternative, threshold):
    design, null = subject.model.design(alternative=alternative, **threshold), subject.law(subject.null)
    low, high = null.support()
    if subject.discrete:
        y = np.arange(low, min(high, 1000) + 1)
        mean = np.exp(design.log_bf(y) + null.logpmf(y)).sum()
    else:
        edges = np.array([low, null.median(), min(high, null.isf(1e-60))]).clip(-1e7, 1e7)
        pieces = integrate.tanhsinh(lambda y: np.exp(design.log_bf(y) + null.logpdf(y)), edges[:-1], edges[1:])
        mean = pieces.integral.sum()
    assert_allclose(mean, 1, RTOL)


@each_side
def test_bayes_factor_is_the_likelihood_ratio(subject, alternative):
    y, theta = subject.statistics()[3:-3], subject.alternative_for(alternative)
    density = "logpmf" if subject.discrete else "logpdf"
    ours, null = (getattr(subject.law(each), density)(y) for each in (theta, subject.null))
    reliable = ours > -15
    assert_allclose(subject.model.log_bf(y, theta)[reliable], (ours - null)[reliable], atol=1e-7)


@each_side
def test_bayes_factor_at_the_boundary_is_gamma(subject, alternative):
    theta, gamma = subject.alternative_for(alternative), np.array([0.5, 1, 3, 10])
    boundary = subject.model.boundary(theta, gamma=gamma)
    assert_allclose(np.exp(subject.model.log_bf(boundary, theta)), gamma, RTOL)


@each_side
@each_threshold
def test_no_other_alternative_has_more_power(subject, alternative, threshold):
    design, tail = subject.model.design(alternative=alternative, **threshold), subject.tail_for(alternative)
    rivals = subject.null + (design.theta - subject.null) * np.linspace(0.05, 1.04, 40)
    rivals = np.append(rivals, 1.01 * subject.alternative_for(alternative))
    boundaries = subject.model.boundary(rivals, log_gamma=design.log_gamma)
    assert_allclose(subject.model.boundary(design.theta, log_gamma=design.log_gamma), design.critical_value, RTOL)
    if subject.discrete and "gamma" not in threshold:  # any θ with the classical region is most powerful
        assert (np.floor(tail * boundaries) >= np.floor(tail * design.critical_value)).all()
    else:
        assert (tail * boundaries > tail * design.critical_value).all()
    for truth in design.theta, subject.alternative_for(alternative):
        assert subject.beyond(boundaries, tail, truth).max() <= design.power(truth) * (1 + 1e-7)


@each_alternative
@each_threshold
def test_reject_size_and_power_describe_one_region(subject, alternative, threshold):
    design, y = subject.model.design(alternative=alternative, **threshold), subject.statistics()
    if alternative == "two-sided":
        regions = [(design.critical_lower, -1), (design.critical_upper, 1)]
    else:
        regions = [(design.critical_value, subject.tail_for(alternative))]
    result = design.test(y)
    assert_array_equal(result.reject, result.log_bf > design.log_gamma)
    assert_array_equal(result.reject, np.any([tail * y > tail * critical for critical, tail in regions], axis=0))
    assert 0 < result.reject.mean() < 1
    assert_allclose(design.log_bf([critical for critical, _ in regions]), design.log_gamma, RTOL)
    for theta, ours in (subject.null, design.size), (subject.above, design.power(subject.above)):
        assert_allclose(ours, sum(subject.beyond(*region, theta) for region in regions), 1e-7, 1e-13)


@each_side
@pytest.mark.parametrize("alpha", [0.2, 0.05, 0.001])
def test_one_sided_design_from_alpha_is_the_classical_test(subject, alternative, alpha):
    design, tail = subject.model.design(alpha=alpha, alternative=alternative), subject.tail_for(alternative)
    y = subject.statistics()
    pvalue = subject.beyond(y - tail * subject.discrete, tail, subject.null)
    result = design.test(y)
    assert_allclose(result.pvalue, pvalue, 1e-7)
    assert_array_equal(result.reject, pvalue <= alpha)
    assert subject.discrete or not design.test(design.critical_value).reject


@each("two-sided")
@each_threshold
def test_two_sided_design_mixes_the_one_sided_designs_for_twice_gamma(subject, alternative, threshold):
    """Under a level, a count or a skewed statistic takes those of the z test's γ."""
    design, y = subject.model.design(**threshold), subject.statistics()
    symmetric = subject.model.symmetric or isinstance(subject.model, umpbt.NormalMean) or subject.model is LOGISTIC
    gamma = (design if symmetric else umpbt.NormalMean().design(**threshold)).gamma
    lower, upper = (subject.model.design(gamma=2 * gamma, alternative=side) for side in ("less", "greater"))
    assert_allclose([design.theta_lower, design.theta_upper], [lower.theta, upper.theta], 1e-6)
    weight = design.weight_upper
    assert_allclose(design.test(y).bf, (1 - weight) * lower.test(y).bf + weight * upper.test(y).bf, 1e-5)
    if symmetric or "gamma" in threshold:
        assert_allclose(weight, 0.5, 1e-6)


@each_alternative
@settings(max_examples=4)
@given(st.lists(st.floats(-8, -0.85), min_size=5, max_size=5))
def test_under_a_level_the_verdict_is_the_pvalues(subject, alternative, exponents):
    """Also for the statistics within rounding of a critical value, and for a level that is a p-value itself."""
    y = subject.statistics()
    pvalues = subject.model.design(alternative=alternative).test(y).pvalue
    alpha = np.append(10.0 ** np.array(exponents), pvalues[(pvalues < 0.14) & (pvalues > 1e-6)][::7])
    design = subject.model.design(alpha=alpha, alternative=alternative)
    statistics = [y[:, None]]
    if not subject.discrete:
        statistics += [edge + np.spacing(edge) * np.arange(-4, 5)[:, None] for edge in design.critical_values]
    for result in map(design.test, statistics):
        assert_array_equal(result.reject, result.pvalue <= alpha)
        assert_array_equal(result.reject, result.log_bf > design.log_gamma)


def simulated_log_bfs(subject, design, theta):
    """At evenly spaced quantiles of the statistic, so that any share of them is within 1e-4 or so."""
    if subject.discrete:
        y = np.arange(subject.law(subject.null).support()[0], subject.law(theta).isf(1e-9) + 1)
        y = y[np.searchsorted(np.cumsum(subject.law(theta).pmf(y)), (np.arange(20_000) + 0.5) / 20_000)]
    else:
        knots = np.linspace(*subject.law(theta).ppf([2e-5, 1 - 2e-5]), 4000)
        y = np.interp((np.arange(20_000) + 0.5) / 20_000, subject.law(theta).cdf(knots), knots)
    return design.log_bf(y)


@each_alternative
@pytest.mark.parametrize("point", [False, True])
def test_evidence_rates_and_quantiles_are_those_of_the_bayes_factor(subject, alternative, point):
    theta = subject.alternative_for(alternative)
    design = subject.model.design(alternative=alternative, gamma=5, prior=umpbt.priors.Point(theta) if point else None)
    for truth in subject.null, theta:
        log_bf, low = simulated_log_bfs(subject, design, truth), np.array([[0.2], [0.7]])
        above, below = np.mean(log_bf > np.log(5)), np.mean(log_bf < np.log(low), axis=1)
        expected = np.broadcast_arrays(above, 1 - above - below, below)
        assert_allclose(design.evidence_rates(truth, low=low[:, 0]), expected, atol=4e-4)
        q = np.array([0.03, 0.5, 0.95])
        quantiles = design.log_bf_quantile(q, truth)[:, None]
        assert (np.mean(log_bf <= quantiles, axis=1) > q - 4e-4).all()
        assert (np.mean(log_bf < quantiles - 1e-8, axis=1) < q + 4e-4).all()


@each_side
def test_samples_follow_the_distribution(subject, alternative, rng):
    theta = subject.alternative_for(alternative)
    law, draws = subject.law(theta), subject.model.draw(np.float64(theta), (100, 200), rng)
    cuts = law.ppf([0.1, 0.3, 0.5, 0.7, 0.9])
    assert draws.dtype == np.float64
    assert_allclose((draws[..., None] <= cuts).mean(axis=(0, 1)), law.cdf(cuts), atol=0.015)


@each_alternative
@pytest.mark.parametrize("keyword", ["alpha", "log_gamma"])
def test_array_of_designs_has_the_bits_of_each_alone(subject, alternative, keyword):
    levels, y = np.array([0.15, 0.003]), subject.statistics()[5]

    def quantities(level):
        design = subject.model.design(alternative=alternative, **{keyword: level})
        return design.log_gamma, design.size, design.power(subject.above), design.log_bf(y), design.test(y).pvalue

    assert_array_equal(np.transpose(quantities(levels)), [quantities(level) for level in levels])


@each_alternative
def test_missing_statistic_gives_nan(subject, alternative):
    result = subject.model.design(alternative=alternative).test([np.nan, subject.statistics()[5]])
    assert_array_equal(np.isnan([result.log_bf, result.pvalue]), [[True, False]] * 2)
    assert not result.reject[0]


@pytest.mark.parametrize("name", BUILT_IN)
def test_designs_pickle_and_stay_read_only(name):
    design = SUBJECTS[name].model.design(alpha=[0.05, 0.01])
    copy = pickle.loads(pickle.dumps(design))
    assert copy.model == design.model
    assert repr(copy) == repr(design)
    for each_design in design, copy, pickle.loads(pickle.dumps(design)):
        assert not any(array.flags.writeable for array in (*thetas(each_design), *each_design.critical_values))


@pytest.mark.parametrize("name", SUBJECTS)
@pytest.mark.parametrize("hold", [pd.Series, pl.Series, xr.DataArray, np.ma.array, da.from_array])
def test_containers_come_back(name, hold):
    model, y = SUBJECTS[name].model, SUBJECTS[name].statistics()
    theta = SUBJECTS[name].above * np.array([1, 1.1])
    for call, values in [
        (model.design().log_bf, y),
        (lambda theta: model.log_bf(y[5], theta), theta),
        (lambda theta: model.boundary(theta, gamma=3), theta),
    ]:
        answer = call(hold(values))
        assert type(answer) is type(hold(values))
        assert_array_equal(np.asarray(answer), call(values))


REPEATING = {
    "ChiSquared": umpbt.ChiSquared,
    "StudentT": umpbt.StudentT,
    "Correlation": umpbt.Correlation,
    "FisherF": lambda n: umpbt.FisherF(3, n),
    "Binomial": lambda n: umpbt.Binomial(n, 0.3),
    "NormalVariance": lambda n: umpbt.NormalVariance(n, 2),
}


@pytest.mark.parametrize("threshold", [{}, {"alpha": 0.01}, {"gamma": 7}])
@pytest.mark.parametrize("alternative", [None, "greater"])
@pytest.mark.parametrize("name", REPEATING)
def test_a_long_column_of_whole_numbers_has_each_ones_own_design(name, alternative, threshold, rng):
    column = rng.choice([20, 23, 24, 90], (2, 150))
    design = REPEATING[name](column).design(alternative=alternative, **threshold)
    for n in np.unique(column):
        single = REPEATING[name](n).design(alternative=alternative, **threshold)
        ours, theirs = ((each.log_gamma, *thetas(each), *each.critical_values) for each in (design, single))
        for array, number in zip(ours, theirs, strict=True):
            assert_array_equal(array[column == n], number)


def test_an_error_in_a_long_column_names_the_elements_own_place():
    df = np.full(300, 50)
    df[217] = 1
    with pytest.raises(umpbt.NoUMPBTError, match=r"alpha\[217\] is 0.4"):
        umpbt.ChiSquared(df).design(alpha=0.4)


def test_a_subclass_with_its_own_constructor_has_the_same_design_in_a_long_column():
    class OneSample(umpbt.StudentT):
        def __init__(self, df):
            super().__init__(df - 1)

    design = OneSample(np.full(300, 5)).design(alternative="greater")
    assert_allclose(design.critical_value, stats.t.isf(0.05, 4), 1e-12)
