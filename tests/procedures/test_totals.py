"""Totals that were left in a table."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from umpbt import contingency_test

CANCER = np.array([[104, 140, 52], [116, 117, 52], [28, 39, 11], [28, 12, 8]])
CANCER_BF = 3.521694513990381  # Nikooienejad and Johnson, with digits from mpmath


def with_totals(table, axes=(0, 1)):
    for axis in axes:
        table = np.concatenate([table, np.sum(table, axis, keepdims=True)], axis)
    return table


def labelled(name="All"):
    return pd.DataFrame(with_totals(CANCER), index=[*"abcd", name], columns=[*"xyz", name])


def crosstab():
    sites, groups = np.repeat(np.indices(CANCER.shape).reshape(2, -1), CANCER.ravel(), axis=1)
    return pd.crosstab([sites // 2, sites % 2], groups, margins=True)


@pytest.mark.parametrize(
    "frame",
    [
        *map(labelled, ["All", "TOTAL", " sum "]),
        labelled().iloc[:-1],
        labelled().iloc[:, :-1],
        labelled().sort_index().sort_index(axis=1),
        labelled().astype("Int64"),
        crosstab(),
        pl.DataFrame(labelled("Total").reset_index().to_dict("list")),
    ],
)
@pytest.mark.parametrize("margins", [None, True])
def test_labelled_totals_are_dropped(frame, margins):
    result = contingency_test(frame, margins=margins)
    assert result.expected.shape == CANCER.shape
    assert_allclose(result.bf, CANCER_BF, 1e-13)


@pytest.mark.parametrize("margins", [None, True])
def test_a_labelled_total_must_add_up(margins):
    with pytest.raises(ValueError, match="row is labelled 'All' but is not the total"):
        contingency_test(labelled().drop("b"), margins=margins)


def test_a_category_may_be_called_all():
    leukaemias = pd.DataFrame(CANCER, index=["ALL", "AML", "CLL", "CML"])
    assert_allclose(contingency_test(leukaemias).bf, CANCER_BF, 1e-13)
    assert_allclose(contingency_test(leukaemias[::-1], margins=False).bf, CANCER_BF, 1e-13)


@pytest.mark.parametrize(("axes", "bf_as_data"), [((0, 1), 0.45), ((0,), 1.60), ((1,), 1.12)])
def test_unlabelled_totals_need_the_keyword(axes, bf_as_data):
    table = with_totals(CANCER, axes)
    for held in (table, pd.DataFrame(table), pl.DataFrame(table)):
        with pytest.raises(ValueError, match=r"totals, in its last \w+ \[2\d\d, .*margins=True"):
            contingency_test(held)
    assert_allclose(contingency_test(table, margins=True).bf, CANCER_BF, 1e-13)
    assert_allclose(contingency_test([table, table], margins=True).bf, CANCER_BF, 1e-13)
    assert round(contingency_test(table, margins=False).bf, 2) == bf_as_data
    assert round(contingency_test([table]).bf[0], 2) == bf_as_data


def test_both_margins_tell_in_the_smallest_table():
    table = with_totals([[3, 1], [2, 4]])
    for held in (table, pl.DataFrame(table, ["a", "b", "Total"], orient="row")):
        with pytest.raises(ValueError, match="totals"):
            contingency_test(held)
        assert contingency_test(held, margins=True).df == 1


@pytest.mark.parametrize(
    ("table", "df"),
    [
        ([[50, 50], [50, 50]], 1),
        ([[100, 200], [300, 50], [400, 250]], 2),
        ([[100, 200], [0, 0], [300, 50], [400, 250]], 2),
        ([[10, 20], [30, 5], [4, 30], [44, 55]], 3),
    ],
)
def test_a_line_that_may_add_up_by_chance_is_data(table, df):
    assert contingency_test(table).df == df


def test_margins_true_needs_a_total():
    with pytest.raises(ValueError, match="neither"):
        contingency_test(CANCER, margins=True)


def test_missing_values_beside_totals():
    frame = labelled().astype(float)
    frame.iloc[-1, -1] = np.nan
    assert_allclose(contingency_test(frame).bf, CANCER_BF, 1e-13)
    frame.iloc[0, 0] = np.nan
    assert np.isnan(contingency_test(frame).bf)
    assert_array_equal(np.isnan(contingency_test([frame, labelled()], margins=True).bf), [True, False])
