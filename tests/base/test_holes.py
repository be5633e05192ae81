"""One empty row never stops a column."""

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import umpbt

MODELS = {
    umpbt.ChiSquared: (3,),
    umpbt.StudentT: (9,),
    umpbt.FisherF: (2, 9),
    umpbt.Correlation: (9,),
    umpbt.NormalMean: (4, 1, 2),
    umpbt.NormalVariance: (4, 2),
    umpbt.Exponential: (4, 2),
    umpbt.Binomial: (30, 0.3),
    umpbt.NegativeBinomial: (4, 0.3),
    umpbt.Poisson: (4, 2),
    umpbt.OddsRatio: (12, 15, 10),
}


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("threshold", [{}, {"gamma": 4}])
@pytest.mark.parametrize("copies", [1, 100])
def test_a_missing_parameter_spoils_its_own_element_only(kind, threshold, copies):
    parameters, y = MODELS[kind], 0.8 if kind is umpbt.Correlation else 8
    columns = np.tile(np.array(parameters, float)[:, None], len(parameters) + 1)
    np.fill_diagonal(columns, np.nan)
    for alternative in kind.alternatives:
        result = kind(*np.tile(columns, copies)).design(alternative=alternative, **threshold).test(y)
        clean = kind(*parameters).design(alternative=alternative, **threshold).test(y)
        for read in lambda r: r.log_bf, lambda r: r.pvalue, lambda r: r.design.size, lambda r: r.design.power(0.5):
            assert_array_equal(read(result), ([np.nan] * len(parameters) + [read(clean)]) * copies)
        assert not result.reject[0]
        assert "nan" in repr(result) + repr(result.design)


@pytest.mark.parametrize(
    "test",
    [
        lambda y, bad: umpbt.from_chi2(y, bad),
        lambda y, bad: umpbt.from_t(y, bad),
        lambda y, bad: umpbt.from_r(y / 10, bad),
        lambda y, bad: umpbt.from_f(y, 2, bad),
        lambda y, bad: umpbt.from_z(y, gamma=bad),
        lambda y, bad: umpbt.binomial_test(y, bad),
        lambda y, bad: umpbt.from_pvalue(y / 10, chi2_df=bad),
        lambda y, bad: umpbt.likelihood_ratio_test(y, 0, bad),
    ],
)
def test_a_row_without_a_statistic_is_not_checked(test):
    assert_array_equal(test(np.array([3, np.nan]), [9, -1]).log_bf, [test(3, 9).log_bf, np.nan])
    assert np.isnan(test(np.nan, -1).log_bf)
    with pytest.raises(ValueError, match=r"\[2\] is -1"):
        test(np.array([3, np.nan, 3]), [9, -1, -1])


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
@pytest.mark.parametrize("threshold", [{}, {"gamma": 4}])
def test_no_trials_or_exposure_are_no_evidence(alternative, threshold):
    for test, *null in (umpbt.binomial_test, 0.1), (umpbt.poisson_test, 0.1):
        result = test([0, 3], [0, 10], *null, alternative=alternative, **threshold)
        for empty in result[0], test(0, 0, *null, alternative=alternative, **threshold):
            assert (empty.bf, empty.pvalue, empty.reject, empty.design.size) == (1, 1, False, 0)
        assert result.log_bf[1] == test(3, 10, *null, alternative=alternative, **threshold).log_bf


def test_an_infinite_df_gives_the_limit():
    z = np.array([-40, -2, 0.3, 5])
    for ours, limit, pvalue in [
        (umpbt.from_t(z, np.inf), umpbt.from_z(z), 2 * stats.norm.sf(abs(z))),
        (umpbt.from_f(z**2, 3, np.inf), umpbt.from_chi2(3 * z**2, 3), stats.chi2.sf(3 * z**2, 3)),
    ]:
        assert_allclose(ours.log_bf, limit.log_bf, 1e-12)
        assert_allclose(ours.pvalue, pvalue, 1e-11)
        assert_allclose(ours.design.power(2), limit.design.power(2), 1e-12)


def test_a_pvalue_just_above_one_is_one():
    for given in [1 + 2e-16], ["1.0000001"], np.float32([1.0000001]):
        assert umpbt.from_pvalue(given).pvalue == 1
    with pytest.raises(ValueError, match="at most 1"):
        umpbt.from_pvalue(1.001)


MASKED = np.ma.array([3.0, -999], mask=[0, 1])


@pytest.mark.parametrize(
    "held", [[MASKED], [[3.0, np.ma.masked]], ([MASKED],), [list(MASKED)], da.ma.masked_less(np.array([3.0, -999]), 0)]
)
def test_masks_survive_in_lists_and_in_dask(held):
    assert_allclose(umpbt.from_chi2(held, 2).pvalue.ravel(), [np.exp(-1.5), np.nan])
    assert_array_equal(np.isnan(umpbt.from_z(held).log_bf.ravel()), [False, True])


def test_a_design_with_a_hole_is_not_simulated():
    with pytest.raises(ValueError, match=r"df\[1\] is nan"):
        umpbt.simulate(umpbt.ChiSquared([3, np.nan]).design(), 1)
