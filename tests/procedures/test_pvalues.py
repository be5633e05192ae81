"""Tests from p-values, as numbers and as text."""

import pickle
import tracemalloc
from decimal import Decimal

import hostile
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from mpmath import mp, mpf
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import umpbt
from umpbt import from_pvalue

SCALES = {"linear": lambda p: p, "log": np.log, "-log10": lambda p: -np.log10(p)}


@given(st.floats(1e-300, 0.99), st.sampled_from([1, 2, 4, 17.5, 300]), st.sampled_from(list(SCALES)))
def test_agrees_with_scipy(p, df, scale):
    result = from_pvalue(SCALES[scale](p), chi2_df=df, scale=scale)
    assert_allclose(result.statistic, stats.chi2.isf(p, df), 1e-11)
    assert_allclose([result.pvalue, result.log_pvalue], [p, np.log(p)], 1e-12)
    assert result.log_bf == umpbt.from_chi2(result.statistic, df).log_bf


@given(st.floats(1e-300, 0.999), st.sampled_from(list(SCALES)))
def test_one_sided_is_the_z_test(p, scale):
    result, z, theta = from_pvalue(SCALES[scale](p), one_sided=True, scale=scale), *stats.norm.isf([p, 0.05])
    assert_allclose([result.statistic, result.log_bf], [z, theta * z - theta**2 / 2], 1e-12, 1e-13)


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("options", [{}, {"chi2_df": 4}, {"chi2_df": np.arange(1, 301)[:, None]}, {"one_sided": True}])
def test_p_equal_to_alpha_rejects(scale, options):
    alpha = np.array([0.1, 0.05, 0.01, 0.005, 0.001, 1e-4, 1e-5, 1e-6, 5e-8, 1e-8, 1e-20])
    for factor in 1 - 1e-10, 1, 1 + (3e-16 if scale == "linear" else 1e-13):
        result = from_pvalue(SCALES[scale](alpha * factor), scale=scale, alpha=alpha, **options)
        for verdict in result.reject, result.pvalue <= alpha, result.log_bf > result.design.log_gamma:
            assert_array_equal(verdict, factor <= 1)
    assert from_pvalue(str(SCALES[scale](5e-8)), scale=scale, alpha=5e-8, **options).reject.all()


def test_beyond_float64():
    # p-values from public reports of genome scans, with the values from mpmath.
    result = from_pvalue(["1e-434", "1.0E-400"], alpha=5e-8)
    assert_allclose(result.log_bf, [227.66459267443028, 217.9084967952933], 1e-13)
    assert_allclose(from_pvalue(434, scale="-log10").statistic, 1990.595085636567, 1e-14)
    assert "3e-1255" in repr(from_pvalue("3e-1255"))


@pytest.mark.parametrize(
    "text", ["3e-1255", " +12.5E-0400 ", "7e-324", "1.2345e-320", ".5e-99999999999999999999", "0." + "0" * 400 + "17"]
)
def test_text_keeps_its_digits(text):
    truth = float(mp.log(mpf(text.strip())))
    for held in (text, text.encode(), [text]):
        assert_allclose(from_pvalue(held).log_pvalue, truth, 1e-15)


@given(st.from_regex(r"[0-9]{0,3}\.?[0-9]{1,20}([eE][-+]?[0-9]{1,4})?", fullmatch=True))
@example("9007199254740993")
@example("18446744073709551617")
@example("1e23")
def test_text_rounds_as_python_does(text):
    if float(text) < 1e300:
        assert from_pvalue(text, scale="-log10").log_pvalue == from_pvalue(float(text), scale="-log10").log_pvalue


COLUMN = ["0.03", "3e-1255", None]


@pytest.mark.parametrize(
    "column",
    [
        COLUMN,
        [0.03, "3e-1255", np.nan],
        [Decimal("0.03"), Decimal("3e-1255"), pd.NA],
        np.array([*COLUMN[:2], "NA"]),
        np.array([*COLUMN[:2], "."], "S"),
        np.array([*COLUMN[:2], ""], np.dtypes.StringDType()),
        np.ma.array([*COLUMN[:2], "0"], mask=[False, False, True]),
        *(pd.Series(COLUMN, dtype=kind) for kind in (object, "string", "category")),
        pl.Series(COLUMN),
    ],
)
def test_columns_of_text(column):
    result = from_pvalue(column)
    assert_allclose(result.log_pvalue, [np.log(0.03), np.log(3) - 1255 * np.log(10), np.nan], 1e-15)
    assert_array_equal(result.pvalue, [0.03, 0, np.nan])
    assert_array_equal(result.reject, [True, True, False])


def test_long_doubles_keep_their_range():
    tiny = np.finfo(np.longdouble).smallest_normal
    assert_allclose(from_pvalue(np.array([tiny])).log_pvalue, float(np.log(tiny)), 1e-15)


@pytest.mark.parametrize(
    ("pvalue", "scale"),
    [
        *((zero, "linear") for zero in (0, -0.0, [0.1, 0], "0", ["1e-999", "0.0e-999"])),
        (-np.inf, "log"),
        (np.inf, "-log10"),
    ],
)
def test_zero_has_underflowed(pvalue, scale):
    with pytest.raises(ValueError, match=r"underflowed.*scale='log'.*text"):
        from_pvalue(pvalue, scale=scale)


@pytest.mark.parametrize(
    ("pvalue", "options", "error", "message"),
    [
        ([0.5, 7.3], {}, ValueError, r"at most 1, but pvalue\[1\] is 7.3"),
        ("-0.1", {}, ValueError, "above 0"),
        ("-1e-999", {}, ValueError, "pvalue"),
        (0.05, {"scale": "log"}, ValueError, "to 0 on the log"),
        (-3, {"scale": "-log10"}, ValueError, "from 0 to"),
        *(([0.5, text], {}, ValueError, r"pvalue\[1\] is '") for text in ("<0.001", "1e", "0.1\0", "0,05", "\ud800")),
        (0.5, {"scale": "log10"}, ValueError, "scale must be"),
        (0.5, {"chi2_df": [1, 0]}, ValueError, r"chi2_df\[1\] is 0"),
        ([0.5] * 3, {"chi2_df": [1, 2]}, ValueError, "chi2_df"),
        (0.5, {"chi2_df": 2, "one_sided": True}, ValueError, "z tests"),
        *((value, {}, TypeError, "real numbers") for value in (None, 1j, [0.5, 1j])),
    ],
)
def test_refusals(pvalue, options, error, message):
    with pytest.raises(error, match=message):
        from_pvalue(pvalue, **options)


@pytest.mark.parametrize("step", [1, 0.5, 1000])
@pytest.mark.parametrize("threshold", [{}, {"gamma": 20}])
def test_df_by_row(step, threshold, rng):
    p, df = rng.random(300), step * rng.choice([1, 2, 7], 300)
    result, design = from_pvalue(p, chi2_df=df, **threshold), umpbt.ChiSquared(df).design(**threshold)
    assert_allclose(result.statistic, stats.chi2.isf(p, df), 1e-11)
    for name in ("theta", "gamma", "size", "critical_value"):
        assert_array_equal(getattr(result.design, name), getattr(design, name))


@pytest.mark.parametrize("scale", SCALES)
def test_everything_broadcasts(scale):
    result = from_pvalue(SCALES[scale](0.02), chi2_df=[1, 2, 3], alpha=[[0.05], [0.01]], scale=scale)
    assert result.pvalue.shape == result.log_pvalue.shape == (2, 3)
    assert_array_equal(result.reject, [[True] * 3, [False] * 3])


def test_layouts_and_workers(rng):
    p = rng.random(70_000)
    truth = from_pvalue(p).log_bf
    for held in hostile.layouts(p).values():
        assert_array_equal(from_pvalue(held, workers=2).log_bf, truth)
    assert from_pvalue([]).bf.shape == from_pvalue(np.array([], str)).bf.shape == (0,)
    assert type(from_pvalue(np.array(0.5)).bf) is type(from_pvalue("0.5").pvalue) is np.float64


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("options", [{}, {"chi2_df": 3}, {"one_sided": True}])
def test_hostile_numbers(scale, options):
    low, high = {"linear": (5e-324, 1 + 1e-6), "log": (-1e300, 1e-6), "-log10": (-1e-6, 1e300)}[scale]
    for value in hostile.VALUES:
        if value < low or value > high:
            with pytest.raises(ValueError, match="pvalue"):
                from_pvalue(value, scale=scale, **options)
        else:
            assert np.isnan(from_pvalue(value, scale=scale, **options).log_bf) == np.isnan(value)


def test_the_result_is_its_own():
    p = pd.Series([0.05, 0.3], ["rs1", "rs2"])
    result = from_pvalue(p)
    p[:] = 1
    for copy in (result, pickle.loads(pickle.dumps(result))):
        assert copy.to_frame()["pvalue"].to_dict() == {"rs1": 0.05, "rs2": 0.3}


@pytest.mark.memory
def test_memory_stays_within_twice_the_answers(rng):
    p = rng.random(10**6)
    tracemalloc.start()
    result = from_pvalue(p)
    returned = result.statistic.nbytes + result.log_bf.nbytes
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * returned
