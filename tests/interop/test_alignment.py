"""Labelled arguments are aligned by label or refused, and results keep their labels."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import umpbt
from umpbt import bayes

CALLS = {
    "binomial_test": lambda a, b: umpbt.binomial_test(a, b).log_bf,
    "p0": lambda a, b: umpbt.binomial_test(a, 30, b / 100).log_bf,
    "from_chi2": lambda a, b: umpbt.from_chi2(a, b).log_bf,
    "poisson_test": lambda a, b: umpbt.poisson_test(a, b, 1).log_bf,
    "from_t": lambda a, b: umpbt.from_t(a, b).log_bf,
    "from_f": lambda a, b: umpbt.from_f(a, 2, b).log_bf,
    "alpha": lambda a, b: umpbt.from_z(a, alpha=b / 1000).log_bf,
    "gamma": lambda a, b: umpbt.from_chi2(a, 2, gamma=b).log_bf,
    "from_pvalue": lambda a, b: umpbt.from_pvalue(a / 10, chi2_df=b).log_bf,
    "likelihood_ratio_test": lambda a, b: umpbt.likelihood_ratio_test(a, 0, b).log_bf,
    "posterior_null": lambda a, b: umpbt.from_z(a).posterior_null(b / 100),
    "parameters": lambda a, b: umpbt.Binomial(a, b / 100).design(gamma=2).theta_upper,
    "design": lambda a, b: umpbt.ChiSquared(a).design(gamma=b).theta,
    "log_bf": lambda a, b: umpbt.ChiSquared(3).log_bf(a, b),
    "boundary": lambda a, b: umpbt.ChiSquared(3).boundary(a, gamma=b),
    "boundary from alpha": lambda a, b: umpbt.ChiSquared(3).boundary(a, alpha=b / 1000),
    "max_log_bf": lambda a, b: bayes.max_log_bf(10 * a, b),
    "simple_test": lambda a, b: bayes.simple_test(a, 0, prior_null=b / 100).posterior_null(),
    "normal_one_sided": lambda a, b: bayes.normal_one_sided(a, b, 1, 0, 0, 1).log_bf,
    "normal_point_null": lambda a, b: bayes.normal_point_null(a, 5, b, 0, 0, 1).log_bf,
    "sample_size": lambda a, b: umpbt.sample_size(a / 10, b),
    "sample_size_for": lambda a, b: umpbt.sample_size_for(umpbt.NormalMean, a, sigma=b),
}
each_holder = pytest.mark.parametrize("hold", [pd.Series, lambda series: xr.DataArray(series.rename_axis("row"))])
FIRST, SECOND = pd.Series([3, 5, 4], list("abc")), pd.Series([10, 20, 15], list("abc"))


@pytest.mark.parametrize("name", CALLS)
@each_holder
def test_arguments_follow_the_first_ones_labels(name, hold):
    call = CALLS[name]
    assert_array_equal(call(hold(FIRST), hold(SECOND[list("cab")])), call(FIRST.to_numpy(), SECOND.to_numpy()))
    for labels in "abd", "aab":
        with pytest.raises(ValueError, match="same labels"):
            call(hold(FIRST), hold(SECOND.set_axis(list(labels))))


@each_holder
def test_a_labelled_design_refuses_data_in_another_order(hold):
    design = umpbt.ChiSquared(hold(FIRST)).design()
    assert_allclose(design.test(hold(SECOND)).pvalue, stats.chi2.sf(SECOND, FIRST))
    assert list(design.test(SECOND.to_numpy()).to_frame().index) == list("abc")
    of_a_result = umpbt.from_chi2(hold(SECOND), hold(FIRST)).design
    calls = [design.test, design.log_bf, design.power, of_a_result.power, lambda theta: umpbt.simulate(design, theta)]
    for call in [*calls, design.model.boundary, lambda y: design.model.log_bf(y, 3)]:
        with pytest.raises(ValueError, match="in the same order"):
            call(hold(SECOND[::-1]))


def test_dimensions_pair_by_name():
    y = xr.DataArray([[3.0, 9], [12, 20]], dims=("x", "y"), coords={"x": ["p", "q"]})
    df, alpha = xr.DataArray([6, 1], coords={"x": ["q", "p"]}), xr.DataArray([0.05, 0.01, 0.001], dims="level")
    result = umpbt.from_chi2(y, df, alpha=alpha)
    assert_array_equal(result.reject, stats.chi2.sf(y, [[1], [6]])[..., None] <= alpha.values)
    assert result.to_frame().index.names == ["x", "y", "level"]
    assert_allclose(umpbt.from_chi2(y, y.T).pvalue, stats.chi2.sf(y, y))
    assert umpbt.ChiSquared(df).design().log_bf(xr.DataArray([1, 2, 3], dims="z")).sizes == {"z": 3, "x": 2}
    with pytest.raises(ValueError, match="in the same order"):
        umpbt.ChiSquared(df[::-1]).design().test(y)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_frames_pair_by_column(frame):
    result = umpbt.from_chi2(frame({"u": [3.0, 9], "v": [12.0, 20]}), frame({"v": [3, 4], "u": [1, 2]}))
    assert_allclose(result.pvalue, stats.chi2.sf([[3, 12], [9, 20]], [[1, 3], [2, 4]]))
    assert_array_equal(result[:, "v"].statistic, [12, 20])


def test_a_covariance_is_matched_to_its_estimates():
    cov = pd.DataFrame([[4.0, 1], [1, 50]], ["a", "b"], ["a", "b"])
    for held in cov, cov.stack().to_xarray(), pl.from_pandas(cov):
        assert_allclose(umpbt.wald_test(pd.Series([3.0, -4], ["b", "a"]), held).statistic, 860 / 199)


RESULTS = {
    "t": lambda: umpbt.from_t(FIRST, SECOND),
    "count": lambda: umpbt.binomial_test(FIRST, SECOND, 0.1, alpha=SECOND / 1000),
    "p-value": lambda: umpbt.from_pvalue(FIRST / 100),
    "Bayes": lambda: bayes.normal_one_sided(FIRST / 10, SECOND, 1, 0, 0, 1),
}


@pytest.mark.parametrize("name", RESULTS)
@pytest.mark.parametrize("key", [slice(1, None), [2, 0], ["c", "a"], np.array([True, False, True]), FIRST[::-1] > 3])
def test_indexing_selects_the_frames_rows(name, key):
    """Whether or not the quantities had been computed before."""
    result = RESULTS[name]()
    early, frame = result[key], result.to_frame()
    by_label = isinstance(key, pd.Series) or (isinstance(key, list) and isinstance(key[0], str))
    for part in early, result[key], pickle.loads(pickle.dumps(result))[key]:
        pd.testing.assert_frame_equal(part.to_frame(), (frame.loc if by_label else frame.iloc)[key])
        assert len(part) == 2


def test_one_element_is_the_single_test():
    result, single = RESULTS["t"](), umpbt.from_t(5, 20)
    assert repr(result["b"]) == repr(result[1]) == repr(list(result)[1]) == repr(single)
    assert result[1].design.model == single.design.model
    assert_allclose(result.log10_bf, np.log10(result.bf))
    for call, error in (
        (lambda: len(single), TypeError),
        (lambda: result["z"], KeyError),
        (lambda: result[3], IndexError),
    ):
        with pytest.raises(error):
            call()


def test_a_mask_over_two_axes_keeps_both_labels():
    result = umpbt.from_z(pd.DataFrame({"u": [3.0, 0], "v": [1, -4]}, ["a", "b"]))
    assert list(result[result.reject].to_frame().index) == [("a", "u"), ("b", "v")]


def test_labels_are_printed_and_long_results_abridged():
    lines = repr(umpbt.from_z(pd.Series(np.arange(1000.0), [f"rs{k}" for k in range(1000)]))).splitlines()
    assert lines[-1].split()[:2] == ["rs999", "999"]
    assert len(lines) < 30


def test_a_frame_leaves_out_what_every_row_shares():
    result = umpbt.from_z(np.zeros(1000))
    assert result.to_frame().memory_usage(index=False).sum() == 41 * 1000  # five numbers and a verdict
    assert_allclose(result.to_frame(constants=True)["size"], 0.05)
    assert "size" in umpbt.from_z(0).to_frame()


def test_a_null_stays_a_null_in_polars():
    y = pl.Series([30.0, None, 1.0])
    frame = umpbt.from_chi2(y, 1).to_frame("polars")
    assert frame["bf"].is_null().to_list() == [False, True, False]
    assert frame.filter(pl.col("bf") > 100)["statistic"].to_list() == [30]
    labelled = umpbt.from_z(FIRST.rename_axis("gene")).to_frame("polars")
    assert labelled["gene"].to_list() == list("abc")
