"""The t and F models and tests, through the public interface."""

import pickle
from itertools import product

import dask.array as da
import hostile
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from reference import thetas
from scipy import integrate, stats

import umpbt
from umpbt import FisherF, NoUMPBTError, StudentT

SIDES = ["two-sided", "greater", "less"]
DESIGNS = [(FisherF(3, 26), "greater"), (FisherF(1, 2), "greater"), *product([StudentT(3), StudentT(45)], SIDES)]
FINITE = np.array(hostile.MAGNITUDES[:-1])
SIGNED = np.concatenate([FINITE, -FINITE])
EXTREME_DF = np.array([0.1, 1, 27.9, 1e6, 1e12])[:, None, None]


def null_of(model):
    return stats.t(model.df) if isinstance(model, StudentT) else stats.f(model.dfn, model.dfd)


def test_published_and_independent_values():
    assert_allclose(FisherF(3, 26).design(alpha=0.05).gamma, 3.8025909412901777, rtol=1e-9)  # R pCalibrate 0.2-1
    assert_allclose(FisherF(2, 82).design(alpha=0.005).theta, 10.31838883801589, rtol=1e-6)  # SciPy's ncf
    assert_allclose(StudentT(18).design(alternative="greater").log_gamma, 1.4279970996106273, rtol=1e-9)  # SciPy's nct
    assert_allclose(StudentT(12).log_bf(-30, 4), -18.881609639536766, rtol=1e-10)  # quadrature


@pytest.mark.parametrize("alternative", SIDES)
def test_t_pvalues_and_decisions_are_scipys(rng, alternative):
    sample = rng.normal(rng.normal(0, 0.7, (400, 1)), 1, (400, 9))
    classical = stats.ttest_1samp(sample, 0, axis=1, alternative=alternative)
    result = umpbt.from_t(classical.statistic, df=8, alternative=alternative)
    assert_allclose(result.pvalue, classical.pvalue, rtol=1e-12)
    assert_array_equal(result.reject, classical.pvalue < 0.05)


def test_f_pvalues_and_decisions_are_scipys(rng):
    classical = stats.f_oneway(*(rng.normal(mean, 1, (6, 400)) for mean in (0, 0.5, 1)))
    result = umpbt.from_f(classical.statistic, dfn=2, dfd=15, alpha=0.1)
    assert_allclose(result.pvalue, classical.pvalue, rtol=1e-12)
    assert_array_equal(result.reject, classical.pvalue < 0.1)


@pytest.mark.parametrize(("model", "alternative"), DESIGNS)
@pytest.mark.parametrize("threshold", [{"alpha": 0.01}, {"gamma": 4}])
def test_a_design_is_consistent(model, alternative, threshold, rng):
    design, null = model.design(alternative=alternative, **threshold), null_of(model)
    mean, _ = integrate.quad(lambda p: np.exp(design.log_bf(null.ppf(p))), 0, 1, epsabs=1e-4, limit=200)
    assert_allclose(mean, 1, rtol=1e-3)
    regions = design.regions
    assert_allclose([design.log_bf(critical) for critical, _ in regions], design.log_gamma, rtol=1e-12)
    size = sum(null.sf(critical) if tail > 0 else null.cdf(critical) for critical, tail in regions)
    assert_allclose([design.size, design.power(0)], size, rtol=1e-11)
    theta = -2.0 if alternative == "less" else 2.0
    rate, power = design.test(model.draw(theta, (40_000,), rng)).reject.mean(), design.power(theta)
    assert abs(rate - power) < 4 * np.sqrt(power * (1 - power) / 40_000)


@pytest.mark.parametrize("model", [FisherF(3, 26), FisherF(40, 2.5), StudentT(2), StudentT(80)])
def test_no_other_alternative_has_a_lower_boundary(model):
    design = model.design(gamma=5, alternative="greater")
    boundary = model.boundary(design.theta * np.array([1, 1e-3, 0.5, 0.999, 1.001, 2, 1e3]), gamma=5)
    assert_allclose(boundary[0], design.critical_value, rtol=1e-12)
    assert np.all(boundary[1:] > boundary[0])


def test_the_critical_value_itself_does_not_reject(rng):
    df, alpha = rng.uniform(1, 100, 300), rng.uniform(1e-4, 0.15, 300)
    for design in (
        FisherF(4, df).design(alpha=alpha),
        *(StudentT(df).design(alpha=alpha, alternative=a) for a in SIDES),
    ):
        for critical, _ in design.regions:
            assert not design.test(critical).reject.any()
            assert design.test(critical * (1 + 1e-10)).reject.all()


def test_the_bayes_factor_is_bounded_in_the_statistic():
    design = StudentT(4).design()
    limit = stats.chi(5).expect(lambda r: np.cosh(design.theta_upper * r), ub=40) * np.exp(-(design.theta_upper**2) / 2)
    assert_allclose(umpbt.from_t([1e9, -1e200, np.inf], df=4).bf, limit, rtol=1e-9)
    assert round(limit) == 40


def test_a_boundary_is_infinite_or_zero_where_g_never_crosses_gamma():
    assert_array_equal(StudentT(4).boundary([0.1, -0.1], gamma=3), [np.inf, -np.inf])
    assert_array_equal(StudentT(4).boundary([0.1, -0.1], gamma=0.5), [-np.inf, np.inf])
    assert_array_equal(FisherF(3, 4).boundary(0.1, gamma=[3, 0.5]), [np.inf, 0])
    assert StudentT(4).boundary(2, log_gamma=-2) == 0


def test_boundaries_solve_their_equation_for_either_sign(rng):
    df, theta, log_gamma = rng.uniform(1, 60, 500), rng.normal(0, 4, 500), rng.normal(0, 4, 500)
    for model, alternative in (StudentT(df), theta), (FisherF(3, df), theta**2):
        y = model.boundary(alternative, log_gamma=log_gamma)
        crosses = np.isfinite(y) & (y != 0)
        assert crosses.sum() > 250
        assert_allclose(model.log_bf(y, alternative)[crosses], log_gamma[crosses], rtol=0, atol=1e-12)


@pytest.mark.parametrize("alternative", SIDES)
def test_t_tends_to_z(alternative):
    z = np.array([-3, 0.2, 2.5])
    got, limit = umpbt.from_t(z, df=1e12, alternative=alternative), umpbt.from_z(z, alternative=alternative)
    assert_allclose([got.log_bf, got.pvalue], [limit.log_bf, limit.pvalue], rtol=1e-9)


def test_f_tends_to_chi_squared():
    y = np.array([1, 12.65, 60])
    got, limit = umpbt.from_f(y / 6, dfn=6, dfd=1e14), umpbt.from_chi2(y, 6)
    assert_allclose([got.log_bf, got.pvalue], [limit.log_bf, limit.pvalue], rtol=1e-9)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: StudentT([3, 0]), ValueError, r"df\[1\] is 0"),
        (lambda: StudentT(0.05), ValueError, "df must be at least 0.1"),
        (lambda: FisherF([1, 2], [3, 4, 5]), ValueError, "broadcast"),
        (lambda: umpbt.from_f(-1, dfn=2, dfd=3), ValueError, "f is -1"),
        (lambda: umpbt.from_t("2", df=3), TypeError, "real numbers"),
        (lambda: StudentT(3).boundary(0, gamma=3), ValueError, "theta"),
        (lambda: FisherF(2, 3).log_bf(1, -1), ValueError, "theta"),
        (lambda: FisherF(2, 3).design(alternative="less"), ValueError, "alternative"),
        (lambda: FisherF(5, 5).design(alpha=0.5), NoUMPBTError, "below 0.5 "),
        (lambda: FisherF(1, 1).design(alpha=0.5), NoUMPBTError, "below 0.5 "),
        (lambda: FisherF(2, 2e9).design(alpha=0.4), NoUMPBTError, "below 0.3679"),
        (lambda: StudentT(5).design(alpha=0.5, alternative="less"), NoUMPBTError, "below 0.5 "),
        (lambda: StudentT(5).design(alpha=0.9), NoUMPBTError, "alpha is 0.9"),
        (lambda: StudentT(5).design(gamma=1), NoUMPBTError, "gamma"),
        (lambda: StudentT([9, 1]).design(alpha=1e-200), ValueError, r"too strict where df\[1\] is 1"),
        (lambda: StudentT(50).design(log_gamma=1e20), ValueError, "too strict"),
        (lambda: FisherF(3, 50).design(log_gamma=1e299), ValueError, "too strict"),
    ],
)
def test_errors_name_their_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize(
    "wrap", [pd.Series, pl.Series, xr.DataArray, np.ma.masked_array, lambda values: da.from_array(values, chunks=2)]
)
@pytest.mark.parametrize("model", [StudentT(9), FisherF(3, 9)])
def test_containers_come_back(wrap, model):
    values = np.array([0.5, 2.0, 7.0])
    for call in lambda y: model.log_bf(y, 2), lambda y: model.boundary(y, gamma=2), model.design().log_bf:
        answer = call(wrap(values))
        assert type(answer) is type(wrap(values))
        assert_array_equal(np.asarray(answer), call(values))


@pytest.mark.parametrize(
    "test", [lambda y, **k: umpbt.from_t(y, df=7, **k), lambda y, **k: umpbt.from_f(y, dfn=2, dfd=7, **k)]
)
def test_layouts_missing_values_threads_and_pickling(test, rng):
    y = np.array([[0.0, np.nan, 3], [40, 1e308, np.inf]])
    result = test(y)
    assert_array_equal(np.isnan([result.log_bf, result.pvalue]), [np.isnan(y)] * 2)
    assert not result.reject[0, 1]
    for layout in hostile.layouts(y).values():
        assert_array_equal(test(layout).log_bf, result.log_bf)
    assert test(np.empty((0, 3))).pvalue.shape == (0, 3)
    assert test(np.array(3.0)).log_bf == result.log_bf[0, 2]
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
    assert len(result.to_frame()) == 6
    many = rng.exponential(3, 70_000)
    assert_array_equal(test(many, workers=2).log_bf, test(many).log_bf)


def test_hostile_numbers_give_numbers():
    y = np.append(FINITE, np.inf)[:, None]
    for model, theta in (FisherF(3, EXTREME_DF), FINITE), (FisherF(EXTREME_DF, 1e100), FINITE):
        assert np.isfinite(model.log_bf(y, theta)).all()
        assert np.all(model.boundary(theta[1:], log_gamma=SIGNED[:, None]) >= 0)
    model = StudentT(EXTREME_DF)
    assert np.isfinite(model.log_bf(y, SIGNED[np.abs(SIGNED) < 1e150])).all()
    assert np.all(model.log_bf(y, SIGNED) < np.inf)
    assert not np.isnan(model.boundary(SIGNED[SIGNED != 0], log_gamma=SIGNED[:, None])).any()
    for design, theta in (model.design(), SIGNED), (FisherF(3, EXTREME_DF).design(), FINITE):
        assert np.all((design.power(theta) >= 0.05 - 1e-12) & (design.power(theta) <= 1))
        assert_allclose(design.power(1e308), 1, rtol=1e-13)


@pytest.mark.parametrize("keyword", ["alpha", "gamma", "log_gamma"])
def test_a_hostile_threshold_gives_a_design_or_an_error(keyword):
    models = [(FisherF(3, df), "greater") for df in (0.1, 5, 1e100)]
    models += product(map(StudentT, (0.1, 5, 1e100)), SIDES)
    for (model, alternative), value in product(models, hostile.VALUES):
        try:
            design = model.design(alternative=alternative, **{keyword: value})
        except ValueError as error:
            assert keyword.removeprefix("log_") in str(error)  # noqa: PT017
        else:
            assert np.isfinite([*thetas(design), *design.critical_values]).all()
            assert design.log_gamma > 0
            assert 0 <= design.size <= 1
