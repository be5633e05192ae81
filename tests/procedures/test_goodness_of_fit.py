"""The χ² test of goodness of fit."""

from collections import Counter

import hostile
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from published import PEA_RATIOS, PEAS
from scipy import stats

from umpbt import _core, goodness_of_fit_test

PEAS_STATISTIC = 0.4700239808153477  # SciPy
LAMBDAS = {"pearson": "pearson", "likelihood-ratio": "log-likelihood", "neyman": "neyman"}


def test_uniform_by_default():
    # R 4.2.2: chisq.test(table(mtcars$gear)), with the log Bayes factor from mpmath.
    result = goodness_of_fit_test([15, 12, 5])
    assert_allclose([result.statistic, result.df, result.log_bf], [4.9375, 2, 0.783467835181621], 1e-13)
    assert_allclose([*result.expected, result.min_expected], 32 / 3)


@given(
    st.lists(st.tuples(st.integers(1, 500), st.floats(0.01, 1)), min_size=4, max_size=20),
    st.sampled_from(list(LAMBDAS)),
    st.integers(0, 2),
    st.booleans(),
)
def test_agrees_with_scipy(categories, statistic, ddof, as_counts):
    observed, weights = np.transpose(categories)
    expected = weights / weights.sum() * observed.sum()
    given = expected if as_counts else weights / weights.sum()
    ours = goodness_of_fit_test(observed, given, ddof=ddof, statistic=statistic, allow_sparse=True)
    theirs = stats.power_divergence(observed, expected, ddof, lambda_=LAMBDAS[statistic])
    assert ours.df == len(observed) - 1 - ddof
    assert_allclose(ours.statistic, theirs.statistic, 1e-11, 1e-11)
    assert_allclose(ours.pvalue, stats.chi2.sf(ours.statistic, ours.df), 1e-10, 1e-300)
    assert_allclose(ours.expected, expected, 1e-14)


@pytest.mark.parametrize("categories", [5, 256, 257, 1500])
@pytest.mark.parametrize("statistic", LAMBDAS)
def test_kernel_against_scipy(kernels, categories, statistic, rng):
    module = _core.kernels("tables", kernels.simd)
    weights = rng.dirichlet(np.full(categories, 20), (11, 1))
    counts = 1 + rng.poisson(30, weights.shape)
    tally = module.TableStatistics(counts, weights, statistic, False, True)
    tally.run(slice(0, 11))
    expected = weights * counts.sum(-1, keepdims=True)
    assert_allclose(
        tally.statistic, stats.power_divergence(counts, expected, 0, -1, LAMBDAS[statistic])[0][:, 0], 1e-12
    )


def test_stacks_broadcast(rng):
    observed = rng.multinomial(200, PEA_RATIOS, (5, 1))
    expected, ddof = np.array([PEA_RATIOS, PEA_RATIOS[::-1], np.full(4, 50)]), np.array([0, 1, 2])
    stack = goodness_of_fit_test(observed, expected, ddof=ddof)
    for i, j in np.ndindex(5, 3):
        alone = goodness_of_fit_test(observed[i, 0], expected[j], ddof=ddof[j])
        for name in ("statistic", "df", "log_bf", "expected", "min_expected"):
            assert_array_equal(getattr(stack, name)[i, j], getattr(alone, name))


def test_workers_give_the_same_bits(rng):
    counts = rng.multinomial(50, PEA_RATIOS, 70_001)
    assert_array_equal(*(goodness_of_fit_test(counts, PEA_RATIOS, workers=workers).log_bf for workers in (1, 2)))


def test_untestable_samples_give_nan():
    result = goodness_of_fit_test([PEAS, [0, 0, 0, 0], [np.nan, 1, 2, 3]], PEA_RATIOS)
    assert_allclose(result.statistic, [PEAS_STATISTIC, np.nan, np.nan])
    result = goodness_of_fit_test([[6, 4, 0]] * 2, [[0.5, 0.4, 0.1], [0.5, 0.5, 0]], ddof=1)
    assert_allclose([result.statistic, result.df], [[1.2, np.nan], [1, np.nan]])
    assert goodness_of_fit_test(np.zeros((0, 4)), PEA_RATIOS, ddof=1).log_bf.shape == (0,)


def test_an_impossible_category():
    result = goodness_of_fit_test([6, 4, 0], [5, 5, 0])
    assert_allclose([result.statistic, result.df, result.min_expected], [0.4, 1, 5])
    with pytest.raises(ValueError, match=r"observed\[1, 2\] is 1, but nothing is expected"):
        goodness_of_fit_test([[6, 4, 0], [6, 3, 1]], [5, 5, 0])


class TestTotal:
    def test_rounding_is_rescaled(self):
        assert_allclose(goodness_of_fit_test([15, 12, 5], [0.333] * 3).statistic, 4.9375)
        assert_allclose(goodness_of_fit_test([15, 12, 5], 10.67).statistic, 4.9375)

    def test_published_counts_are_rescaled(self):
        observed, expected = [44, 74, 48, 24, 8, 2], np.array([43.936, 71.604, 52.203, 23.22, 7.163, 1.593])
        rescaled = stats.chisquare(observed, expected * 200 / expected.sum())  # SciPy's issue 13362
        assert_allclose(goodness_of_fit_test(observed, expected).statistic, rescaled.statistic)

    def test_the_same_rounding_matters_in_a_large_sample(self):
        with pytest.raises(ValueError, match=r"in sample \[1\], but sums to 0.999, which is off by 0.1%"):
            goodness_of_fit_test([[15, 12, 5], [15000, 12000, 7000]], [0.333] * 3)

    def test_a_tail_that_was_left_out(self):
        with pytest.raises(ValueError, match=r"off by 0\.453%"):
            goodness_of_fit_test([2707, 5413, 5413, 3609, 1804, 722, 332], stats.poisson.pmf(range(7), 2))

    def test_a_long_tail_of_minute_probabilities(self):
        probabilities = stats.poisson.pmf(range(80), 2) * (1 + 1e-15)
        assert goodness_of_fit_test(np.round(1000 * probabilities), probabilities).df == 79


NAMES = ["round yellow", "round green", "wrinkled yellow", "wrinkled green"]


@pytest.mark.parametrize(
    ("observed", "expected"),
    [
        (pd.Series(PEAS, NAMES), pd.Series(PEA_RATIOS, NAMES).sort_index()),
        (pd.Series(PEAS, NAMES, dtype="Int64"), PEA_RATIOS),
        (pd.Series([*PEAS, 556], [*NAMES, "All"]), PEA_RATIOS),
        (pd.DataFrame([PEAS], ["Mendel"], NAMES), pd.Series(PEA_RATIOS, NAMES)[::-1]),
        (Counter(np.repeat(NAMES, PEAS)[::-1]), dict(zip(NAMES, PEA_RATIOS, strict=True))),
        (pl.Series(PEAS), pl.Series(PEA_RATIOS * 556)),
        *zip(hostile.layouts(PEAS).values(), hostile.layouts(PEA_RATIOS).values(), strict=True),
    ],
)
def test_data_as_users_hold_it(observed, expected):
    assert_allclose(goodness_of_fit_test(observed, expected).statistic, PEAS_STATISTIC, 1e-14)


def test_value_counts_leaves_out_empty_categories():
    result = goodness_of_fit_test(pd.Series(list("aaabbbbb")).value_counts(), pd.Series([0.25, 0.25, 0.5], list("cab")))
    assert_allclose([result.statistic, result.df], [2.75, 2])


@pytest.mark.parametrize(
    ("observed", "expected", "options", "message"),
    [
        ({"a": 3, "B": 4}, {"a": 0.5, "b": 0.5}, {}, "labelled 'B'"),
        (pd.Series([3, 4], ["a", "a"]), {"a": 0.5, "b": 0.5}, {}, "repeats 'a'"),
        (PEAS, [9, 3, 3, 1], {}, "must sum to 1 or to the observed total of 556"),
        (PEAS, PEA_RATIOS[:3], {}, "4 categories"),
        (PEAS, [0.5, 0.6, 0.1, -0.2], {}, r"expected\[3\] is -0.2"),
        (PEAS, [0.5, 0.5, 0, np.nan], {}, r"expected\[3\] is nan"),
        ([PEAS] * 2, [PEA_RATIOS] * 3, {}, "broadcast"),
        (PEAS / 556, None, {}, "whole counts"),
        (PEAS, None, {"ddof": 3}, "ddof must be below 3"),
        (PEAS, None, {"ddof": 0.5}, "ddof must be a whole"),
        ([5, 0], None, {"statistic": "neyman"}, r"observed\[1\] is 0"),
        *((counts, None, {}, "categor") for counts in ([0, 0], [5], [], 5)),
    ],
)
def test_refusals(observed, expected, options, message):
    with pytest.raises(ValueError, match=message):
        goodness_of_fit_test(observed, expected, **options)


@pytest.mark.parametrize("statistic", LAMBDAS)
def test_hostile_numbers(statistic):
    for count, share in zip(*hostile.grid(2), strict=True):
        if (np.isnan(count) or (0 <= count <= 1e290 and count % 1 == 0)) and 0 < share < 1:
            result = goodness_of_fit_test([[3, count]], [share, 1 - share], statistic=statistic, allow_sparse=True)
            assert result.statistic >= 0 or np.isnan(count) or (count == 0 and statistic == "neyman")
            assert not np.any(result.expected < 0)
        elif share != 1:
            with pytest.raises(ValueError, match=r"observed|expected"):
                goodness_of_fit_test([[3, count]], [share, 1 - share], statistic=statistic)


def test_expected_does_not_follow_the_callers_arrays():
    observed, expected = PEAS.copy(), PEA_RATIOS.copy()
    result = goodness_of_fit_test(observed, expected)
    observed[:], expected[:] = 1, 1
    assert_array_equal(result.expected, 556 * PEA_RATIOS)
