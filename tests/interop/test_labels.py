"""Labels: never counted as data, and never paired in the wrong order."""

from collections import Counter
from contextlib import suppress

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr
from numpy.testing import assert_allclose
from scipy import stats

from umpbt import bayes, contingency_test, fisher_test, goodness_of_fit_test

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


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
class TestAmbiguousColumns:
    @pytest.mark.parametrize(
        "labels",
        [
            {"key": [2019, 2020]},
            {"key": [0, 1]},
            {"key": [10, 20, 30]},
            {"key": [3, 1, 4, 2]},
            {"key": [0, 0, 1, 1], "b": [0, 1, 0, 1]},
            {"a": list("xxyy"), "key": [7, 30, 7, 30]},
            {"dose": [0, 5, 50]},
        ],
    )
    @pytest.mark.parametrize("test", [contingency_test, fisher_test, goodness_of_fit_test, bayes.albert_log_bf])
    def test_numeric_keys_raise(self, make, labels, test):
        rows = len(next(iter(labels.values())))
        with pytest.raises(ValueError, match=r"column '(key|dose)' looks like labels.*index.*to_numpy"):
            test(make({**labels, **{name: column[:rows] for name, column in COUNTS.items()}}))

    @pytest.mark.parametrize(
        "columns",
        [
            {"a": ["5", "7"], "b": ["1", "2"], "c": ["3", "4"]},
            {"a": ["<5", "70"], "b": [1, 2], "c": [3, 4]},
            {"b": [9, 2], "a": [True, False], "c": [3, 4]},
        ],
    )
    def test_counts_that_are_not_numbers_raise(self, make, columns):
        with pytest.raises(TypeError, match="real numbers, but its column 'a'"):
            contingency_test(make(columns))

    def test_real_counts_seldom_look_like_keys(self, make, rng):
        assert contingency_test(make({"a": [1, 2], "b": [3, 4]})).df == 1
        accepted = 0
        for rows in rng.integers(2, 6, 300):
            with suppress(ValueError):
                frame = make(dict(zip("abc", rng.poisson(20, (3, rows)), strict=True)))
                accepted += contingency_test(frame, margins=False).df > 0
        assert accepted >= 295


def test_a_crosstab_whose_numeric_index_was_reset(rng):
    table = pd.crosstab(rng.choice([3, 8, 20], 200), rng.choice(["yes", "no"], 200))
    assert contingency_test(table).df == 2
    with pytest.raises(ValueError, match="'row_0' looks like labels"):
        contingency_test(table.reset_index())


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


def test_a_last_total_must_add_up():
    with pytest.raises(ValueError, match="labelled 'Total' but is not the total"):
        goodness_of_fit_test(pd.Series({"a": 50, "b": 50, "Total": 101}))
    assert goodness_of_fit_test({"AML": 50, "CLL": 50, "ALL": 70}, [0.3, 0.3, 0.4]).df == 2
