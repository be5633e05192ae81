"""Labels: never counted as data, and never paired in the wrong order."""

from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr
from numpy.testing import assert_allclose
from scipy import stats

from umpbt import contingency_test, fisher_test, goodness_of_fit_test

COUNTS = {"yes": [50, 31, 12, 77], "no": [40, 45, 30, 52]}
TABLE = np.transpose(list(COUNTS.values()))
STATISTIC = stats.chi2_contingency(TABLE).statistic
FACES, SHARES = [1, 2, 2, 3, 3, 3] * 20, [1 / 6, 2 / 6, 3 / 6]


@pytest.mark.parametrize(
    "frame",
    [
        *(
            make({**labels, **COUNTS})
            for make in (pd.DataFrame, pl.DataFrame)
            for labels in [
                {"a": ["18-29", "30-44", "45-64", "65+"]},
                {"a": ["1", "2", "3", "4"]},
                {"a": [True, True, False, False], "b": ["x", "y", "x", None]},
            ]
        ),
        pd.DataFrame({"a": pd.cut([1, 2, 3, 4], 4), **COUNTS}),
        pd.DataFrame({"a": pd.Categorical([1, 2, 3, 4]), **COUNTS}),
        pd.DataFrame({"a": pd.date_range("2020", periods=4), **COUNTS}),
        pd.DataFrame({"a": list("wxyz"), **COUNTS}).astype(object),
        pd.DataFrame({"year": [2019, 2020, 2021, 2022], **COUNTS}).set_index("year"),
    ],
)
def test_columns_of_labels_are_not_data(frame):
    assert_allclose(contingency_test(frame).statistic, STATISTIC)
    assert_allclose(goodness_of_fit_test(frame).to_frame()["statistic"], stats.chisquare(TABLE, axis=1).statistic)


def test_fisher_test_reads_labels_and_totals():
    table = [[8, 4], [2, 13]]
    rows, columns = np.repeat(np.indices((2, 2)).reshape(2, -1), np.ravel(table), axis=1)
    totalled = pd.crosstab(rows, columns, margins=True)
    for held in (totalled, totalled.reset_index(), pl.DataFrame({"a": [True, False], "b": [8, 2], "c": [4, 13]})):
        assert_allclose(fisher_test(held).pvalue, stats.fisher_exact(table).pvalue)
    assert fisher_test(totalled.to_numpy(), margins=True).bf == fisher_test(table).bf
    with pytest.raises(ValueError, match="margins=True"):
        fisher_test(totalled.to_numpy())


TALLIES = [
    pd.Series(FACES).value_counts(),
    pd.Series(FACES).value_counts().to_frame(),
    pd.Series(FACES).value_counts().reset_index(),
    pl.Series("face", FACES).value_counts(sort=True),
    pl.DataFrame({"face": FACES}).group_by("face").len().sort("len", descending=True),
    Counter(FACES[::-1]),
]


@pytest.mark.parametrize(
    "observed", [*TALLIES, pd.crosstab(np.array(FACES), "n"), xr.DataArray([60, 20, 40], {"face": [3, 1, 2]})]
)
def test_one_sample_however_it_was_counted(observed):
    assert goodness_of_fit_test(observed).statistic == goodness_of_fit_test(observed, [1 / 3] * 3).statistic
    assert_allclose(goodness_of_fit_test(observed).statistic, 20)
    for expected in (dict(enumerate(SHARES, 1)), xr.DataArray(SHARES, {"face": [1, 2, 3]})):
        assert_allclose(goodness_of_fit_test(observed, expected).statistic, 0, atol=1e-12)


@pytest.mark.parametrize("tally", TALLIES)
def test_an_order_that_nobody_chose_is_not_paired_with_a_list(tally):
    with pytest.raises(ValueError, match="Pass expected as a dict"):
        goodness_of_fit_test(tally, SHARES)
    with pytest.raises(ValueError, match="Pass observed as a dict"):
        goodness_of_fit_test([20, 40, 60], tally)


def test_sorted_counts_are_paired_with_a_list():
    grades = pd.Series(pd.Categorical.from_codes(np.array(FACES) - 1, ["low", "mid", "high"]))
    for observed in (TALLIES[0].sort_index(), TALLIES[3].sort("face"), grades.value_counts().sort_index()):
        assert_allclose(goodness_of_fit_test(observed, SHARES).statistic, 0, atol=1e-12)


@pytest.mark.parametrize("dtype", ["float64", "Int64"])
def test_missing_labels_match(dtype):
    observed = pd.Series([1, None, None, None] * 10, dtype=dtype).value_counts(dropna=False)
    expected = pd.Series([1, 1, 1, np.nan]).value_counts(dropna=False, normalize=True)
    assert_allclose(goodness_of_fit_test(observed, expected).statistic, stats.chisquare([10, 30], [30, 10]).statistic)


def test_stacks_need_their_rows_in_one_order():
    frame = pd.DataFrame(COUNTS, list("abcd"))
    assert_allclose(goodness_of_fit_test(frame, frame.reset_index()).statistic, 0, atol=1e-12)
    with pytest.raises(ValueError, match="label their rows alike"):
        goodness_of_fit_test(frame, frame[::-1] / frame[::-1].to_numpy().sum(1, keepdims=True))
