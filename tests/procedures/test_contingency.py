"""The χ² test of two-way tables, and its kernel."""

import pickle
import tracemalloc
from fractions import Fraction

import hostile
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from mpmath import mp, mpf
from numpy.testing import assert_allclose, assert_array_equal
from published import CANCER, CANCER_BF
from scipy import stats

import umpbt
from umpbt import _core, contingency_test

LAMBDAS = {"pearson": "pearson", "likelihood-ratio": "log-likelihood", "neyman": "neyman"}


@mp.workdps(60)
def exact_statistics(table):
    table = np.asarray(table).astype(object)
    expected = np.outer(table.sum(1), table.sum(0)) / mpf(table.sum())
    return {
        "pearson": float(((table - expected) ** 2 / expected).sum()),
        "likelihood-ratio": float(2 * (table * np.frompyfunc(mp.log, 1, 1)(table / expected)).sum()),
        "neyman": float(((table - expected) ** 2 / table).sum()),
    }


def run_kernel(simd, tables, statistic, allow_sparse=False):
    found = _core.kernels("tables", simd).TableStatistics(tables, None, statistic, False, allow_sparse)
    found.run(slice(0, len(tables)))
    return found


def test_the_papers_table():
    result = contingency_test(CANCER.tolist())
    assert (result.df, result.reject) == (6, True)
    assert_allclose([result.statistic, result.bf], [12.654498283583786, CANCER_BF], 1e-13)
    assert all(type(value) is np.float64 for value in (result.statistic, result.df, result.bf, result.min_expected))
    assert "least expected count  8.351" in repr(result)


@pytest.mark.parametrize("shape", [(2, 2), (4, 3), (16, 16), (17, 16), (2, 531), (131, 2)])
def test_kernel_against_mpmath(shape, rng):
    tables = 1 + rng.poisson([[[8]], [[1e4]]], (2, *shape))
    truths = [exact_statistics(table) for table in tables]
    for simd in _core.SUPPORTED:
        for statistic in LAMBDAS:
            found = run_kernel(simd, tables, statistic, allow_sparse=True)
            assert_allclose(found.statistic, [truth[statistic] for truth in truths], 1e-12)
            assert_array_equal(found.df, (shape[0] - 1) * (shape[1] - 1))
            assert_array_equal(found.totals.T, np.hstack([tables.sum(2), tables.sum(1)]))


@pytest.mark.parametrize("shape", [(3, 4), (40, 9)])
def test_bits_do_not_depend_on_neighbours(kernels, shape, rng):
    tables = rng.poisson(10 ** rng.uniform(-1, 3, (21, 1, 1)), (21, *shape)).astype(float)
    tables[5, 0, 0] = np.nan
    for statistic in LAMBDAS:
        alone = [run_kernel(kernels.simd, table[None], statistic).statistic[0] for table in tables]
        assert_array_equal(run_kernel(kernels.simd, tables, statistic).statistic, alone)


@given(
    arrays(np.int64, array_shapes(min_dims=2, max_dims=2, min_side=2, max_side=6), elements=st.integers(0, 300)),
    st.sampled_from(list(LAMBDAS)),
    st.booleans(),
)
def test_agrees_with_scipy_without_empty_lines(table, statistic, correction):
    kept = table[table.any(1)][:, table.any(0)]
    options = {"statistic": statistic, "correction": correction, "margins": False, "allow_sparse": True}
    if min(kept.shape) < 2 or (statistic == "neyman" and not kept.all()):
        with pytest.raises(ValueError, match="two rows" if min(kept.shape) < 2 else "Neyman"):
            contingency_test(table, **options)
        assert np.isnan(contingency_test([table], **options).log_bf[0])
        return
    ours, theirs = contingency_test(table, **options), stats.chi2_contingency(kept, correction, LAMBDAS[statistic])
    assert ours.df == theirs.dof
    assert_allclose(ours.statistic, theirs.statistic, 1e-11, 1e-11)
    assert_allclose(ours.pvalue, stats.chi2.sf(ours.statistic, theirs.dof), 1e-10, 1e-300)
    assert_allclose(ours.expected[table.any(1)][:, table.any(0)], theirs.expected_freq, 1e-14)
    assert_allclose(ours.min_expected, theirs.expected_freq.min(), 1e-14)


def test_yates_never_passes_the_expected_count():
    assert contingency_test([[10, 10], [10, 11]], correction=True).statistic == 0
    # R 4.2.2: chisq.test(UCBAdmissions[, , "B"])
    assert_allclose(contingency_test([[353, 17], [207, 8]], correction=True).statistic, 0.08509801225644226, 1e-13)


@pytest.mark.parametrize("options", [{}, {"gamma": 10}, {"alpha": [[[0.01]], [[0.05]]]}])
def test_a_stack_is_its_tables_one_by_one(options, rng):
    tables = rng.poisson(0.7, (15, 14, 3, 3)) * 4
    stack = contingency_test(tables, **options)
    assert {1, 2, 4} < set(np.ravel(stack.df))
    assert stack.expected.shape == tables.shape
    for index in np.ndindex(15, 14):
        try:
            alone = contingency_test(tables[index], margins=False, **options)
        except ValueError:
            assert np.isnan(stack.log_bf[..., *index]).any()
            continue
        for name in ("statistic", "df", "log_bf", "pvalue", "reject", "min_expected"):
            assert_array_equal(np.ravel(getattr(stack, name)[..., *index]), np.ravel(getattr(alone, name)))


def test_an_untestable_table_does_not_stop_the_others():
    result = contingency_test([[[10, 20], [30, 15]], [[0, 0], [30, 20]], [[np.nan, 1], [2, 3]], [[0, 0], [0, 0]]])
    assert_allclose(result.statistic, [225 / 28, np.nan, np.nan, np.nan])
    assert_array_equal(result.reject, [True, False, False, False])
    assert_array_equal(result.to_frame()["df"], [1, np.nan, np.nan, np.nan])
    assert_array_equal(result.min_expected[[0, 2, 3]], [14, np.nan, np.nan])


@pytest.mark.parametrize("key", [(1, 2), (0, 1), (1, slice(1, None)), (..., 0), ([1, 0], [2, 0]), np.eye(2, 3) > 0])
@pytest.mark.parametrize(
    "test", [contingency_test, lambda x, **options: umpbt.goodness_of_fit_test(x[:, 0], **options)]
)
@pytest.mark.parametrize("read_first", [False, True])
def test_a_stack_can_be_indexed(test, key, read_first):
    tables = np.array([[[1, 0, 0], [0, 99, 5]], [[9, 4, 0], [3, 8, 0]], [[7, 2, 6], [1, 5, 9]]])
    whole, indexed = (test(tables, alpha=[[0.05], [0.01]]) for _ in range(2))
    for name in ("statistic", "df", "sparse", "log_bf", "pvalue", "min_expected", "expected"):
        values = getattr(indexed if read_first else whole, name)
        if name == "expected":
            values = np.take(values, np.array([[0, 1, 2]] * 2)[key], axis=0)
        assert_array_equal(getattr(indexed[key], name), values if name == "expected" else values[key], strict=True)
    assert "BF10" in repr(indexed[key])


def test_workers_give_the_same_bits(rng):
    tables = rng.poisson(2, (50_001, 3, 2))
    assert_array_equal(contingency_test(tables, workers=2).log_bf, contingency_test(tables).log_bf)
    tables[-1, 0, 0] = -1
    with pytest.raises(ValueError, match=r"table\[50000, 0, 0\] is -1"):
        contingency_test(tables, workers=2)


HELD = {
    **{kind: CANCER.astype(kind) for kind in ["u1", "i2", "u2", "i4", "u4", "u8", ">i4", ">i8", "f2", "f4", "g", "O"]},
    **hostile.layouts(CANCER),
    "tuples": tuple(map(tuple, CANCER)),
    "fractions": CANCER * Fraction(1),
    "masked": np.ma.array(CANCER),
    "pandas": pd.DataFrame(CANCER),
    "nullable": pd.DataFrame(CANCER).astype("Int64"),
    "pandas with names": pd.DataFrame(CANCER, index=list("abcd")).reset_index(),
    "polars": pl.DataFrame(CANCER),
    "polars with names": pl.DataFrame(CANCER).insert_column(0, pl.Series("site", list("abcd"))),
    "empty lines": np.insert(np.insert(CANCER, 4, 0, axis=0), 1, 0, axis=1),
}


@pytest.mark.parametrize("kind", HELD)
def test_data_as_users_hold_it(kind):
    assert contingency_test(HELD[kind]).log_bf == contingency_test(CANCER).log_bf


@pytest.mark.parametrize("kind", ["i1", "?"])
def test_narrow_types_do_not_overflow(kind):
    table = np.array([[127, 0, 127], [127, 127, 0], [0, 100, 90]]).astype(kind)
    result = contingency_test(table, margins=False)
    assert_allclose(result.statistic, stats.chi2_contingency(table.astype(float)).statistic)


@pytest.mark.parametrize("scale", [10**9, 10**16, 10**30, 10**280])
@pytest.mark.parametrize("statistic", LAMBDAS)
def test_large_counts_do_not_overflow(scale, statistic):
    result = contingency_test((CANCER.astype(object) * scale).tolist(), statistic=statistic)
    assert_allclose(result.statistic / scale, exact_statistics(CANCER)[statistic], 1e-13)
    assert_allclose(result.expected / float(scale), stats.contingency.expected_freq(CANCER), 1e-14)


@pytest.mark.parametrize("statistic", LAMBDAS)
def test_proportional_rows_give_no_evidence(statistic):
    assert contingency_test(np.outer([3, 7, 11], [10**12, 3 * 10**12]), statistic=statistic).statistic < 1e-15


@pytest.mark.parametrize(
    "table",
    [
        [[None, 2], [3, 4]],
        np.ma.masked_equal([[1, 2], [3, 4]], 1),
    ],
)
def test_a_missing_count_gives_nan(table):
    result = contingency_test(table)
    assert np.isnan(result.log_bf)
    assert not result.reject


@pytest.mark.parametrize(
    ("table", "options", "error", "message"),
    [
        ([[1, 2], [-3, 4]], {}, ValueError, r"from 0 to .*, but table\[1, 0\] is -3"),
        (CANCER / 707, {}, ValueError, "whole counts"),
        (np.full((30, 30), 0.5), {}, ValueError, "whole counts"),
        ([[1, np.inf], [3, 4]], {}, ValueError, "0 to 1e290"),
        ([[5, 0], [3, 4]], {"statistic": "neyman"}, ValueError, r"table\[0, 1\] is 0"),
        ([1, 2, 3], {}, ValueError, "rows and columns"),
        (np.array(3), {}, ValueError, "rows and columns"),
        *((np.zeros(shape), {}, ValueError, "two rows") for shape in [(0, 0), (0, 3), (3, 0), (3, 3)]),
        ([[1, 2], [3]], {}, ValueError, "rectangular"),
        ([["1", "2"], ["3", "4"]], {}, TypeError, "real numbers"),
        (CANCER, {"statistic": "g"}, ValueError, "statistic must be"),
        (CANCER, {"correction": "False"}, TypeError, "correction"),
        (CANCER, {"workers": 0}, ValueError, "workers"),
    ],
)
def test_refusals(table, options, error, message):
    with pytest.raises(error, match=message):
        contingency_test(table, **options)


def test_empty_stacks():
    assert contingency_test(np.zeros((0, 2, 2))).log_bf.shape == (0,)
    assert contingency_test(np.zeros((3, 0, 4, 2))).expected.shape == (3, 0, 4, 2)
    assert np.isnan(contingency_test(np.zeros((3, 0, 2))).min_expected).all()


@given(st.lists(hostile.numbers | st.integers(0, 9), min_size=4, max_size=4), st.sampled_from(list(LAMBDAS)))
def test_hostile_counts(cells, statistic):
    tables = np.reshape(cells, (1, 2, 2)).astype(float)
    if np.any((tables < 0) | (tables > 1e290) | (np.floor(tables) < tables)):
        with pytest.raises(ValueError, match="counts"):
            contingency_test(tables, statistic=statistic)
    else:
        result = contingency_test(tables, statistic=statistic)
        assert not result.statistic < 0
        assert not np.any(result.expected < 0)
        assert "BF10" in repr(result)


def test_the_result_is_its_own():
    tables = np.array([CANCER, CANCER], float)
    result = contingency_test(tables)
    tables[:] = 1
    for copy in (result, pickle.loads(pickle.dumps(result))):
        assert isinstance(copy, umpbt.TableResult)
        assert_allclose(copy.expected[1], stats.contingency.expected_freq(CANCER))
        assert not any(values.flags.writeable for values in (copy.expected, copy.statistic, copy.df, copy.min_expected))


@pytest.mark.parametrize("scale", [1, 50_001, 10**9 + 1])
def test_a_stacks_expected_counts_keep_every_digit(scale):
    result, alone = contingency_test([CANCER, CANCER * scale]), contingency_test(CANCER * scale)
    assert result.expected.dtype == result.min_expected.dtype == np.float64
    assert_array_equal(result.expected[1], alone.expected)
    assert result.min_expected[1] == alone.min_expected


@pytest.mark.memory
def test_memory_holds_little_but_the_answers_and_the_margins(rng):
    tables = rng.integers(5, 100, (10**5, 4, 3))
    tracemalloc.start()
    result = contingency_test(tables)
    returned = sum(getattr(result, name).nbytes for name in ("statistic", "df", "log_bf", "log_pvalue"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.1 * (returned + 8 * (4 + 3) * len(tables))
