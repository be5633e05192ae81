"""Frames of counts: what they are taken for, and their named columns."""

import subprocess
import sys

import crosstabs
import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from umpbt import bayes, contingency_test, fisher_test, goodness_of_fit_test

EAGER = [pd.DataFrame, pl.DataFrame, pa.table]
MAKERS = [*EAGER, pl.LazyFrame]
TESTS = [contingency_test, fisher_test, goodness_of_fit_test, bayes.albert_log_bf, bayes.empirical_dirichlet_log_bf]
TABLES = np.array([[[8, 4], [2, 13]], [[5, 9], [7, 0]], [[0, 0], [3, 6]]])
SITE, ARM, ILL = np.indices(TABLES.shape).reshape(3, -1)
CELLS = {"site": np.array(list("abc"))[SITE], "arm": 10 * ARM, "ill": ILL == 1, "people": TABLES.ravel()}
SUBJECTS = {name: np.repeat(CELLS[name], TABLES.ravel())[::-1].copy() for name in ("site", "arm", "ill")}


def pearson(table):
    return stats.chi2_contingency(table, correction=False).statistic


LEVELS = [
    ([0, 10, 50], ["no", "yes"]),
    (["none", "some", "all"], [1950, 2040, 2050]),
    ([False, True], [0, 1]),
    (np.arange(25) / 2, list("YN")),
]


@pytest.mark.parametrize("layout", crosstabs.LAYOUTS)
@pytest.mark.parametrize("levels", LEVELS)
def test_no_layout_is_misread(layout, levels, rng):
    raw = pd.DataFrame({name: rng.choice(own, 90) for name, own in zip("ab", levels, strict=True)})
    raw = raw[(raw["a"] != levels[0][0]) | (raw["b"] != levels[1][0])]
    assert crosstabs.outcome(raw, layout) in ("read", "advised")


@pytest.mark.parametrize("make", EAGER)
class TestUnaided:
    @pytest.mark.parametrize(
        ("columns", "reason"),
        [
            ({"mg": [0, 10, 50], "ill": [30, 31, 29], "well": [70, 69, 71]}, "only numbers"),
            ({"a": list("xxyy"), "dose": [7, 30, 7, 30], "b": [1, 2, 3, 4]}, "labels repeat"),
            ({"id": [f"p{k}" for k in range(21)], "a": [1] * 21, "b": [2] * 21}, "more than 20 rows"),
            ({"code": [0, 1], "Freq": [30, 20]}, "named 'Freq'"),
            ({"b": [9, 2], "a": [True, False], "c": [3, 4]}, "'a' neither holds numbers"),
            ({"arm": list("xy"), "a": ["1,200", "7"], "b": [1, 2], "c": [3, 4]}, "'a' is text"),
            ({"arm": list("xy"), "age": [31.5, 40.0], "b": [1, 2]}, "'age' holds fractions"),
        ],
    )
    @pytest.mark.parametrize("test", TESTS)
    def test_a_frame_in_doubt_is_refused(self, make, columns, reason, test):
        with pytest.raises(ValueError, match=rf"(?s){reason}.*each subject.*counts=.*to_numpy"):
            test(make(columns))

    def test_values_play_no_part(self, make):
        for first in [1950, 2040, 2000], [0, 1, 2], [10, 20, 30]:
            frame = make({"arm": list("xyz"), "year": first, "dose": [17, 50, 31]})
            assert_allclose(contingency_test(frame).statistic, pearson([first, [17, 50, 31]]))
        assert_allclose(contingency_test(make({"id": [1, 2], "b": [3, 4]})).statistic, pearson([[1, 2], [3, 4]]))

    @pytest.mark.parametrize("hole", [None, np.nan])
    @pytest.mark.parametrize("roles", [{}, {"rows": "arm"}])
    def test_an_empty_cell_says_how_to_fill_it(self, make, hole, roles):
        table = make({"arm": list("xy"), "a": [5.0, 7.0], "b": [hole, 9.0]})
        with pytest.raises(ValueError, match="empty cell in its column 'b'") as refusal:
            contingency_test(table, **roles)
        filled = eval(str(refusal.value).partition("pass ")[2])
        assert_allclose(contingency_test(filled, **roles).statistic, pearson([[5, 0], [7, 9]]))


@pytest.mark.parametrize("make", MAKERS)
class TestNamedColumns:
    @pytest.mark.parametrize(("columns", "counts"), [(SUBJECTS, None), (CELLS, "people")])
    def test_tables(self, make, columns, counts):
        frame, roles = make(columns), {"rows": "arm", "columns": "ill", "counts": counts}
        assert_allclose(contingency_test(frame, **roles).statistic, pearson(TABLES.sum(axis=0)))
        stack = contingency_test(frame, by="site", **roles)
        assert_allclose(stack.statistic, [*map(pearson, TABLES[:2]), np.nan])
        assert list(stack.to_frame().index) == list("abc")
        fisher = fisher_test(frame, by="site", alternative="greater", **roles)
        assert_allclose(fisher.pvalue, [stats.fisher_exact(table, "greater").pvalue for table in TABLES])
        assert list(fisher.to_frame().index) == list("abc")
        for log_bf in bayes.albert_log_bf, bayes.empirical_dirichlet_log_bf:
            assert_array_equal(log_bf(frame, 20, by="site", **roles), log_bf(TABLES, 20))

    @pytest.mark.parametrize(("columns", "counts"), [(SUBJECTS, None), (CELLS, "people")])
    def test_goodness_of_fit(self, make, columns, counts):
        frame, observed = make(columns), TABLES.sum(axis=2)
        result = goodness_of_fit_test(frame, categories="arm", counts=counts)
        assert_allclose(result.statistic, stats.chisquare(observed.sum(axis=0)).statistic)
        stack = goodness_of_fit_test(frame, {10: 0.6, 0: 0.4}, categories="arm", counts=counts, by="site")
        assert_allclose(stack.statistic, stats.chisquare(observed, np.outer(observed.sum(1), [0.4, 0.6]), axis=1)[0])
        assert list(stack.to_frame().index) == list("abc")

    def test_several_columns_may_label_an_axis(self, make):
        result = contingency_test(make(SUBJECTS), rows=["site", "arm"], columns="ill", allow_sparse=True)
        assert_allclose(result.statistic, pearson(np.delete(TABLES.reshape(6, 2), 4, 0)))
        stack = goodness_of_fit_test(make(SUBJECTS), categories="ill", by=["site", "arm"])
        assert list(stack.to_frame().index) == [("a", 0), ("a", 10), ("b", 0), ("b", 10), ("c", 10)]
        assert stack.to_frame().index.names == stack.to_frame("polars").columns[:2] == ["site", "arm"]

    def test_wide_frames(self, make):
        no, yes = TABLES[:2].reshape(4, 2).T.copy()
        frame = make({"no": no, "arm": [10, 0, 10, 0], "site": list("bbaa"), "yes": yes})
        assert_allclose(contingency_test(frame, rows=["site", "arm"]).statistic, pearson([no, yes]))
        assert_allclose(contingency_test(frame, counts=["no", "yes"]).statistic, pearson([no, yes]))
        assert_array_equal(fisher_test(frame, rows="arm", by="site").statistic, [5, 8])
        stack = goodness_of_fit_test(frame, by=["site", "arm"])
        assert_allclose(stack.statistic, stats.chisquare([no, yes]).statistic)
        with pytest.raises(TypeError, match="name its categories too"):
            goodness_of_fit_test(frame, counts="no")

    def test_subjects_without_a_label_are_left_out(self, make):
        frame = make({"a": [*"xxxyyy", None, "x", "y"], "b": [1.0, 1.0, 2.0, 2.0, 2.0, 2.0, 1.0, None, np.nan]})
        assert_allclose(contingency_test(frame, rows="a", columns="b").statistic, pearson([[2, 1], [0, 3]]))

    def test_subjects_have_no_totals(self, make):
        frame = make(
            {"a": np.repeat(["none", "partial", "total"] * 2, [20, 30, 50, 25, 15, 40]), "b": np.arange(180) < 100}
        )
        assert contingency_test(frame, rows="a", columns="b").df == 2

    @pytest.mark.parametrize(
        ("roles", "error", "message"),
        [
            ({"rows": "Arm", "columns": "ill"}, ValueError, r"one column named 'Arm', but has \['site'"),
            ({"rows": "arm", "columns": "arm"}, ValueError, "only once"),
            ({"columns": "ill"}, TypeError, "need rows"),
            ({"by": "site"}, TypeError, "need rows"),
            ({"rows": "site", "counts": ["arm", "people"]}, ValueError, "repeats a label"),
            ({"rows": "arm"}, TypeError, "real numbers in its column 'site'"),
            ({"rows": "site", "columns": "ill", "counts": ["arm", "people"]}, ValueError, "one column"),
        ],
    )
    def test_refusals(self, make, roles, error, message):
        with pytest.raises(error, match=message):
            contingency_test(make(CELLS), **roles)

    @pytest.mark.parametrize("counts", [[0.5, 0.5], [-1.0, 2.0], [np.nan, 1.0]])
    def test_counts_are_checked_before_they_are_added(self, make, counts):
        frame = make({"a": list("xxy"), "b": list("uuv"), "w": [*counts, 3.0]})
        with pytest.raises(ValueError, match=r"table\['w'\] must be whole|empty cell in its column 'w'"):
            contingency_test(frame, rows="a", columns="b", counts="w")

    def test_a_vast_number_of_levels_is_refused(self, make):
        with pytest.raises(ValueError, match="20,000 levels of 'a' by 20,000 levels of 'b'"):
            contingency_test(make({"a": np.arange(20_000), "b": np.arange(20_000) / 7}), rows="a", columns="b")

    def test_no_subjects(self, make):
        frame = make({name: np.zeros(0) for name in "abc"})
        assert contingency_test(frame, rows="a", columns="b", by="c").bf.shape == (0,)
        with pytest.raises(ValueError, match="two rows"):
            contingency_test(frame, rows="a", columns="b")


GRADES, ORDER = ["low"] * 8 + ["high"] * 4 + [None], ["low", "mid", "high"]


@pytest.mark.parametrize(
    "frame",
    [
        *(pd.DataFrame({"a": pd.Categorical(GRADES, ORDER, ordered)}) for ordered in (False, True)),
        pl.DataFrame({"a": pl.Series(GRADES, dtype=pl.Enum(ORDER))}),
        pa.Table.from_pandas(pd.DataFrame({"a": pd.Categorical(GRADES, ORDER, True)})),
    ],
)
def test_declared_categories_keep_their_order_and_count_even_if_unused(frame):
    result = goodness_of_fit_test(frame, [0.5, 0.2, 0.3], categories="a")
    assert_allclose(result.statistic, stats.chisquare([8, 0, 4], [6, 2.4, 3.6]).statistic)


def test_declared_order_sets_the_side_of_fishers_test():
    frame = pd.DataFrame({"a": GRADES[:-1], "b": [0] * 7 + [1] * 5})
    declared = frame.astype({"a": pd.CategoricalDtype(ORDER)})
    for held, table in (frame, [[0, 4], [7, 1]]), (declared, [[7, 1], [0, 4]]):
        result = fisher_test(held, rows="a", columns="b", alternative="less")
        assert_allclose(result.pvalue, stats.fisher_exact(table, "less").pvalue)


@pytest.mark.parametrize("test", [contingency_test, fisher_test])
def test_groups_label_the_stack_and_its_thresholds(test):
    alpha = pd.Series({"c": 0.1, "a": 0.01, "b": 0.05})
    named = test(pd.DataFrame(SUBJECTS), rows="arm", columns="ill", by="site", alpha=alpha)
    held = test(pd.DataFrame(CELLS).set_index(["site", "arm", "ill"])["people"].to_xarray(), alpha=alpha)
    assert named["b"].log_bf == held["b"].log_bf == test(TABLES[1], alpha=0.05).log_bf
    assert named.to_frame().index.name == held.to_frame().index.name == "site"


def test_any_name_that_pandas_allows():
    frame = pd.DataFrame(CELLS).set_axis([("s", 1), 2.5, 0, "size"], axis=1)
    assert_allclose(
        contingency_test(frame, rows=2.5, columns=0, counts="size", by=("s", 1)).statistic[0], pearson(TABLES[0])
    )
    indexed = pd.DataFrame(CELLS).set_index(["site", "arm"])
    assert_allclose(
        contingency_test(indexed, rows="arm", columns="ill", counts="people").statistic, pearson(TABLES.sum(0))
    )


def test_the_index_labels_the_columns_that_are_picked():
    frame = pd.DataFrame({"no": [1, 2, 3], "yes": [3, 1, 4], "share": 0.5}, ["a", "b", "Total"])
    assert_allclose(contingency_test(frame, counts=frame.columns[:2]).statistic, pearson([[1, 3], [2, 1]]))


def test_arrow_chunks_with_categories_of_their_own():
    frame = pd.DataFrame(SUBJECTS)
    chunks = pa.concat_tables(pa.table(part.astype({"site": "category"})) for part in (frame[:9], frame[9:]))
    result = contingency_test(nw.from_native(chunks), rows="site", columns="ill")
    assert_allclose(result.statistic, pearson(TABLES.sum(axis=1)))


def test_frames_that_cannot_be_read():
    with pytest.raises(ValueError, match="lazy"):
        contingency_test(pl.LazyFrame({"a": [1, 2], "b": [3, 4]}))
    with pytest.raises(ValueError, match="unstack"):
        contingency_test(pd.DataFrame(SUBJECTS).value_counts(["arm", "ill"]))
    with pytest.raises(TypeError, match="must be a frame"):
        contingency_test(TABLES, rows="arm")


def test_arrays_need_no_narwhals():
    code = "import sys, umpbt; umpbt.contingency_test(((1, 2), (3, 4))); sys.exit('narwhals' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_crosstab_with_part_of_its_index_reset_is_refused():
    subjects = pd.DataFrame({"sex": list("ffmm") * 10, "dose": [10, 50] * 20, "ill": [0] * 17 + [1] * 23})
    table = pd.crosstab([subjects.sex, subjects.dose], subjects.ill).reset_index("dose")
    with pytest.raises(ValueError, match="labels repeat"):
        contingency_test(table)
