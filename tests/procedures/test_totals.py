"""Totals that were left in a table."""

from contextlib import nullcontext

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from published import CANCER, CANCER_BF, PEA_RATIOS, PEAS
from scipy import integrate, stats

from umpbt import contingency_test, goodness_of_fit_test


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
        *map(labelled, ["All", "TOTAL", " sum ", "Overall"]),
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


@pytest.mark.parametrize("name", ["all", "N", "Both"])
@pytest.mark.parametrize("place", range(4))
@pytest.mark.parametrize("axis", [0, 1])
def test_a_total_of_any_name_in_any_place_raises(name, place, axis):
    frame = pd.DataFrame(CANCER, list("abcd"), list("xyz"))
    frame.insert(place, name, CANCER.sum(axis=1))
    with pytest.raises(ValueError, match=f"totals: its {['column', 'row'][axis]} '{name}'"):
        contingency_test(frame.T if axis else frame)
    assert_allclose(contingency_test(frame.T if axis else frame, margins=True).bf, CANCER_BF, 1e-13)


def test_a_total_among_many_lines(rng):
    table = np.roll(with_totals(rng.integers(9, 99, (2, 500)), [1]), 77, axis=1)
    with pytest.raises(ValueError, match="column 76"):
        contingency_test(table)


def test_a_category_may_be_called_all():
    leukaemias = pd.DataFrame(CANCER, index=["ALL", "AML", "CLL", "CML"])
    assert contingency_test(leukaemias.rename({"CML": "Total"})).df == 6
    assert_allclose(contingency_test(leukaemias).bf, CANCER_BF, 1e-13)
    assert_allclose(contingency_test(leukaemias[::-1]).bf, CANCER_BF, 1e-13)


@pytest.mark.parametrize(("axes", "bf_as_data"), [((0, 1), 0.45), ((0,), 1.60), ((1,), 1.12)])
def test_unlabelled_totals_need_the_keyword(axes, bf_as_data):
    table = with_totals(CANCER, axes)
    for held in (table, [table] * 70, pd.DataFrame(table), pl.DataFrame(table)):
        with pytest.raises(ValueError, match=r"totals: its \w+ \S+, \[2\d\d, .*margins=True"):
            contingency_test(held)
    assert_allclose(contingency_test(table, margins=True).bf, CANCER_BF, 1e-13)
    assert_allclose(contingency_test([table, table], margins=True).bf, CANCER_BF, 1e-13)
    assert round(contingency_test(table, margins=False).bf, 2) == bf_as_data
    assert round(contingency_test([table] * 70 + [table + 1]).bf[0], 2) == bf_as_data


def test_both_margins_tell_in_the_smallest_table():
    table = with_totals([[3, 1], [2, 4]])
    for held in (table, pd.DataFrame(table, list("xyz"), ["a", "b", "Total"])):
        with pytest.raises(ValueError, match="totals"):
            contingency_test(held)
        assert contingency_test(held, margins=True).df == 1


@pytest.mark.parametrize(
    ("table", "df"),
    [
        ([[50, 50], [50, 50]], 1),
        ([[500, 200], [0, 0], [500, 200]], 1),
        ([[1, 2], [3, 5], [4, 7]], 2),
        ([[4, 1, 2, 1], [6, 2, 1, 3]], 3),
    ],
)
def test_a_line_that_may_add_up_by_chance_is_data(table, df):
    assert contingency_test(table).df == df


def test_margins_true_needs_a_total():
    with pytest.raises(ValueError, match="no row or column"):
        contingency_test(CANCER, margins=True)


def test_missing_values_beside_totals():
    whole = with_totals(CANCER).astype(float)
    table = whole.copy()
    table[-1, -1] = np.nan
    assert_allclose(contingency_test(table, margins=True).bf, CANCER_BF, 1e-13)
    table[0, 0] = np.nan
    assert_array_equal(np.isnan(contingency_test([table, whole], margins=True).bf), [True, False])
    with pytest.raises(ValueError, match="totals"):
        contingency_test([table, whole])


@pytest.mark.parametrize("sums", [(3, 4), (5, 9), (10, 10), (12, 20), (1, 1, 2), (3, 3, 2), (2, 2, 2, 2), (1, 30)])
def test_chance_is_the_probability_of_a_tie(sums):
    sums = np.array(sums)
    chance = integrate.quad(lambda share: stats.binom.pmf(sums, 2 * sums, share).prod(), 0, 1)[0]
    table = [sums // 2, sums - sums // 2, sums]
    with pytest.raises(ValueError, match="totals") if chance < 0.01 else nullcontext():
        contingency_test(table)


@pytest.mark.parametrize("n", [20, 40, 200])
def test_false_alarms_are_rare(n, rng):
    alarms = 0
    for rows, columns in zip(rng.dirichlet([3, 3], 3000), rng.dirichlet([1, 1, 1], 3000), strict=True):
        try:
            contingency_test(rng.multinomial(n, np.outer(rows, columns).ravel()).reshape(2, 3))
        except ValueError as error:
            alarms += "totals" in str(error)
    assert alarms < 45


class TestOneWay:
    def test_an_unlabelled_total_raises(self):
        observed, expected = with_totals(PEAS, [0]), with_totals(556 * PEA_RATIOS, [0])
        for null, kept in (None, None), (expected, expected[:-1]):
            with pytest.raises(ValueError, match=r"totals: its category 4.*margins=True"):
                goodness_of_fit_test(observed, null)
            result = goodness_of_fit_test(observed, null, margins=True)
            assert_allclose([result.statistic, result.pvalue], stats.chisquare(PEAS, kept))

    def test_a_labelled_total_goes_from_both_arguments(self):
        result = goodness_of_fit_test({"Total": 50, "a": 30, "b": 20}, {"b": 0.5, "a": 0.5, "Total": 1})
        assert (result.statistic, result.df) == (2, 1)

    @pytest.mark.parametrize(
        ("observed", "expected"),
        [
            ([500, 300, 200], None),
            ([2500, 5000, 2500], [0.25, 0.5, 0.25]),
            ({"a": 50, "b": 50, "Total": 101}, None),
            *(
                (pd.Series(np.repeat(["none", "some", name], [600, 400, 1000])).value_counts(), None)
                for name in ("all", "All")
            ),
        ],
    )
    def test_what_is_data(self, observed, expected):
        assert goodness_of_fit_test(observed, expected).df == 2

    def test_a_name_that_may_be_either_raises(self):
        with pytest.raises(ValueError, match="category 'all'"):
            goodness_of_fit_test({"none": 3, "some": 2, "all": 5})
