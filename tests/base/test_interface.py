"""The rules that models, designs and results share: arguments, errors, threads, immutability and printing."""

import copy
import pickle
import threading
from decimal import Decimal
from fractions import Fraction
from functools import partial

import hostile
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import umpbt

MODEL = umpbt.ChiSquared(6)
DESIGN = MODEL.design()
QUANTITIES = ["statistic", "pvalue", "log_pvalue", "bf", "log_bf", "reject"]


def test_scalars_in_give_scalars_out():
    result = umpbt.from_chi2(np.array(12), 6)
    values = [getattr(result, name) for name in QUANTITIES]
    values += [result.df, result.posterior_null(), DESIGN.power(3), DESIGN.log_bf(1), MODEL.boundary(2), DESIGN.size]
    assert all(isinstance(value, np.generic) for value in values)


def test_everything_broadcasts():
    y, df, alpha = np.array([3.0, 20]), np.array([[1], [4], [9]]), np.array([[[0.05]], [[0.001]]])
    result = umpbt.from_chi2(y, df, alpha=alpha)
    for i, j, k in np.ndindex(2, 3, 2):
        single = umpbt.from_chi2(y[k], df[j, 0], alpha=alpha[i, 0, 0])
        assert all(getattr(result, name)[i, j, k] == getattr(single, name) for name in QUANTITIES)
    assert result.to_frame().loc[(1, 2, 0), "df"] == 9


@pytest.mark.parametrize(
    "held",
    [
        [3, None, 12],
        (3, np.nan, 12),
        np.array([Decimal(3), None, Fraction(12)]),
        np.array([3, np.nan, 12], np.longdouble),
        np.array([3, np.nan, 12], ">f4"),
        np.ma.array([3, -999, 12], mask=[0, 1, 0]),
        pd.Series([3, None, 12], dtype="Int64"),
        pd.Series([3, pd.NA, 12], dtype=object),
        pl.Series([3, None, 12]),
    ],
    ids=lambda held: f"{type(held).__name__} {getattr(held, 'dtype', '')}",
)
def test_missing_data_gives_nan_for_that_element_only(held):
    result = umpbt.from_chi2(held, 4)
    assert_allclose(result.pvalue, stats.chi2.sf([3, np.nan, 12], 4), 1e-13)
    assert_array_equal(result.log_bf[[0, 2]], umpbt.from_chi2([3.0, 12.0], 4).log_bf)
    assert np.isnan([result.bf[1], result.posterior_null()[1]]).all()
    assert_array_equal(result.reject, [False, False, True])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: umpbt.from_chi2([[3, 4], [-1.5, -2]], 2), ValueError, r"at least 0, but statistic\[1, 0\] is -1.5"),
        (lambda: DESIGN.log_bf(-1.0), ValueError, "y must be at least 0, but y is -1"),
        (lambda: DESIGN.log_bf(np.arange(9.0, -2, -1)[::2]), ValueError, r"y\[5\] is -1"),
        (lambda: umpbt.ChiSquared([1, 0]), ValueError, r"df must be positive .* and finite, but df\[1\] is 0"),
        (lambda: umpbt.ChiSquared(1e-101), ValueError, r"at least 1e-100.*, but df is 1e-101"),
        (lambda: umpbt.ChiSquared(np.inf), ValueError, "df is inf"),
        (lambda: umpbt.ChiSquared(10**400), ValueError, "df holds a number too large"),
        (lambda: MODEL.log_bf(1, np.inf), ValueError, "theta is inf"),
        (lambda: DESIGN.power(-1), ValueError, "theta must be at least 0"),
        (lambda: MODEL.design(alpha=5), ValueError, "alpha must be strictly between 0 and 1"),
        (lambda: MODEL.boundary(1, gamma=0), ValueError, "gamma must be positive"),
        (lambda: MODEL.design(alternative="less"), ValueError, "alternative must be 'greater'"),
        (lambda: DESIGN.test(1).posterior_null(1.5), ValueError, "prior_null"),
        (lambda: umpbt.from_chi2([1, 2, 3], [1, 2]), ValueError, "do not broadcast"),
        (lambda: umpbt.from_chi2([[1, 2], [3]], 1), ValueError, "statistic must be .* rectangular"),
        (lambda: umpbt.from_chi2(1, 1, workers=0), ValueError, "workers must be at least 1"),
        (lambda: DESIGN.log_bf(1.0, workers=1.0), TypeError, "workers must be an integer"),
        (lambda: MODEL.design(alpha=0.05, gamma=3), TypeError, "only one of"),
        (lambda: DESIGN.log_bf("12"), TypeError, "y must hold real numbers"),
        (lambda: DESIGN.log_bf(None), TypeError, "y must hold real numbers"),
        (lambda: DESIGN.test([1, None, "12"]), TypeError, "y must hold real numbers"),
        (lambda: DESIGN.test([1j]), TypeError, "y must hold real numbers"),
        (lambda: DESIGN.theta_upper, AttributeError, "has theta instead"),
    ],
)
def test_errors_name_their_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_far_tails_stay_finite_in_log_space():
    result = umpbt.from_chi2([1e6, np.inf], 1)
    assert_allclose(result.log_pvalue, [np.log(2) + stats.norm.logsf(1000), -np.inf], 1e-14)
    assert_array_equal(np.isfinite(result.log_bf), [True, False])
    assert_array_equal([result.bf, result.pvalue, result.posterior_null()], [[np.inf] * 2, [0, 0], [0, 0]])


def test_posterior_probability_is_bayes_theorem():
    result, prior = umpbt.from_chi2(12.65, 6), np.array([0.5, 0.999])
    assert_allclose(result.posterior_null(prior), 1 / (1 + result.bf * (1 - prior) / prior), 1e-15)


@settings(max_examples=400)
@given(hostile.numbers, hostile.numbers, hostile.numbers)
def test_hostile_numbers_give_an_answer_or_a_clear_error(y, df, other):
    calls = [
        lambda: umpbt.ChiSquared(df).log_bf(y, other),
        lambda: umpbt.ChiSquared(df).boundary(y, log_gamma=other),
        lambda: umpbt.ChiSquared(df).design(gamma=other).power(y),
        lambda: umpbt.ChiSquared(df).design(log_gamma=other).size,
        lambda: umpbt.from_chi2(y, df, alpha=other).posterior_null(),
        lambda: len(repr(umpbt.from_chi2(y, df, log_gamma=other))),
    ]
    for call in calls:
        try:
            outcome = call()
        except ValueError as error:
            outcome = error
        assert " must be " in str(outcome) or np.isnan([y, df]).any() or not np.isnan(outcome)


def test_layouts_and_empty_arrays(rng):
    y = rng.chisquare(6, (7, 5))
    for held in hostile.layouts(y).values():
        assert_array_equal(DESIGN.log_bf(held), DESIGN.log_bf(y))
        assert_array_equal(umpbt.from_chi2(held, held).log_bf, umpbt.from_chi2(y, y).log_bf)
    empty = umpbt.from_chi2(np.empty((0, 3)), 2)
    assert all(getattr(empty, name).shape == (0, 3) for name in QUANTITIES)
    assert umpbt.from_chi2([], []).to_frame().empty


@pytest.mark.parametrize("workers", [2, 3, -1])
@pytest.mark.parametrize("shape", [(150_001,), (2, 70_001)])
def test_workers_change_no_bits_and_leave_no_threads(workers, shape, rng):
    y, df, threads = rng.chisquare(30, shape), rng.uniform(1, 60, shape[-1]), threading.active_count()
    one, many = umpbt.from_chi2(y, df), umpbt.from_chi2(y, df, workers=workers)
    for name in QUANTITIES:
        assert_array_equal(getattr(many, name), getattr(one, name))
    assert_array_equal(MODEL.boundary(y, gamma=3, workers=workers), MODEL.boundary(y, gamma=3))
    assert threading.active_count() == threads


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("step", [1, 3, -1])
@pytest.mark.parametrize("place", [0, 511, 512, 50_001, 100_002])
def test_a_bad_value_is_found_anywhere(place, step, workers):
    good, bad = np.ones(100_003), np.ones(100_003 * abs(step))[::step]
    bad[place] = -1
    calls = {
        "y": [partial(DESIGN.log_bf, bad), partial(DESIGN.test, bad), partial(MODEL.log_bf, bad, [[1], [2]])],
        "theta": [partial(MODEL.log_bf, good, bad), partial(MODEL.log_bf, pd.Series(good), bad)],
    }
    for name, each in calls.items():
        for call in each:
            with pytest.raises(ValueError, match=rf"{name}\[{place}\] is -1"):
                call(workers=workers)


def test_a_bad_value_is_found_in_a_broadcast_array_and_beside_an_empty_one():
    for y, theta in [(np.broadcast_to(-1.0, 9), 2), (np.array([-1.0]), np.empty(0))]:
        with pytest.raises(ValueError, match=r"y\[0\] is -1"):
            MODEL.log_bf(y, theta)


@pytest.mark.parametrize("hold", [lambda a: a, lambda a: a[:], memoryview, lambda a: pd.Series(a, copy=False)])
def test_objects_neither_change_nor_follow_the_callers_arrays(hold):
    y, df, alpha = np.array([3.0, 12]), np.array([2.0, 4]), np.array([0.05, 0.01])
    expected = umpbt.from_chi2(y, df, alpha=alpha).to_frame()
    result = umpbt.from_chi2(hold(y), hold(df), alpha=hold(alpha))
    y[:], df[:], alpha[:] = 1, 1, 0.2
    pd.testing.assert_frame_equal(result.to_frame(), expected)
    assert_array_equal(result.design.alpha, [0.05, 0.01])


@pytest.mark.parametrize("clone", [lambda x: x, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_objects_are_immutable_and_pickle(clone):
    original = umpbt.from_chi2([3, 12], [2, 4], gamma=[3, 5])
    text = repr(original)
    result = clone(original)
    assert repr(result) == text
    assert result.design.model == umpbt.ChiSquared([2, 4]) != MODEL
    assert hash(result.design.model) == hash(original.design.model)
    for owner, names in [
        (result, QUANTITIES),
        (result.design, ["theta", "gamma", "size"]),
        (result.design.model, ["df"]),
    ]:
        for name in names:
            with pytest.raises(AttributeError, match="cannot be changed"):
                setattr(owner, name, 1)
            with pytest.raises(ValueError, match="read-only"):
                getattr(owner, name)[0] = 1


def test_a_result_prints_as_a_report():
    assert repr(umpbt.from_chi2(12.6545, 6)).splitlines() == [
        "UMPBT result for ChiSquared(df=6)",
        "  statistic             12.655",
        "  p-value               0.04886",
        "  alternative           theta = 7.312",
        "  threshold gamma       3.458",
        "  size alpha            0.05",
        "  Bayes factor BF10     3.522",
        "  BF10 > gamma          yes",
        "  P(H0 | data)          0.2212",
        "  P(H0 | data) assumes  even prior odds, and that any effect is from this alternative",
    ]


def test_printing_goes_beyond_float64_and_abridges_arrays():
    assert "7.312e-350" in repr(umpbt.from_chi2(1600, 1))  # erfc(√800), by mpmath
    assert len(repr(umpbt.from_chi2(np.arange(10**5), 3))) < 1000


def test_a_frame_keeps_the_index_of_a_series():
    y = pd.Series([3.0, 12], index=["rs1", "rs9"])
    frame = umpbt.from_chi2(y, 2).to_frame()
    assert list(frame.index) == ["rs1", "rs9"]
    assert list(frame["reject"]) == [False, True]
