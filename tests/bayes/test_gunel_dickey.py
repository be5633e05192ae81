"""Gunel and Dickey's Bayes factors, and the BIC's."""

import itertools

import mpmath
import numpy as np
import pandas as pd
import pytest
from hostile import layouts
from numpy.testing import assert_allclose, assert_array_equal
from published import CANCER
from scipy import stats

from umpbt.bayes import bic_log_bf, gunel_dickey_log_bf

ANY_SHAPE = ["total", "rows", "columns", "none"]
every_sampling = pytest.mark.parametrize("fixed", [*ANY_SHAPE, "both"])


@mpmath.workdps(50)
def by_mpmath(table, fixed, a):
    y, a, lg = np.array([[mpmath.mpf(int(cell)) for cell in row] for row in table]), mpmath.mpf(a), mpmath.loggamma
    (height, width), n, rows, columns = y.shape, y.sum(), y.sum(axis=1), y.sum(axis=0)

    def log_q(counts, c):
        return sum(lg(count + c) - lg(c) for count in counts) - lg(n + len(counts) * c) + lg(len(counts) * c)

    def log_weight(shift):
        return sum(lg(cell + a) - lg(cell + 1) for cell in (y + shift * np.array([[1, -1], [-1, 1]])).flat)

    if fixed == "both":
        shifts = range(-int(min(y[0, 0], y[1, 1])), int(min(y[0, 1], y[1, 0])) + 1)
        total = len(shifts) if a == 1 else sum(mpmath.exp(log_weight(shift)) for shift in shifts)
        log_null = sum(lg(m + 1) for m in [*rows, *columns]) - sum(lg(m + 1) for m in [*y.flat, n])
        return float(log_weight(0) - mpmath.log(total) - log_null)
    log_bf = log_q(y.ravel(), a) - log_q(rows, width * a - (width - 1) * (fixed != "rows"))
    log_bf -= log_q(columns, height * a - (height - 1) * (fixed != "columns"))
    if fixed == "none":
        whole, df = y.size * a, (height - 1) * (width - 1)
        log_bf += lg(n + whole) + lg(whole - df) - lg(whole) - lg(n + whole - df) - df * mpmath.log1p(n / whole)
    return float(log_bf)


def assert_close(found, expected):
    assert abs(found - expected) <= 1e-10 * max(1, abs(expected))


def random_table(rng, shape, n):
    """Near independence, where the log-gammas cancel most, or far from it."""
    cells = np.outer(*(rng.dirichlet(np.full(size, rng.choice([0.3, 5]))) for size in shape))
    cells *= np.exp(rng.normal(size=shape) * rng.choice([0, min(6 / np.sqrt(n + 1), 1), 1]))
    return rng.multinomial(n, cells.ravel() / cells.sum()).reshape(shape)


@pytest.mark.parametrize(
    ("table", "fixed", "a", "expected"),  # from contingencyTableBF, in the R package BayesFactor 0.9.12-4.8
    [
        (CANCER, "total", 1, -4.937459412953371),
        (CANCER, "rows", 1, -4.564413666655079),
        (CANCER, "columns", 2.5, -4.3673131713166295),
        (CANCER, "none", 2.5, -3.9076846074246903),
        ([[162, 196], [110, 247]], "both", 1, 5.098571486430661),
        ([[0, 12], [9, 2]], "both", 2, 6.120095527904133),
    ],
)
def test_published_values(table, fixed, a, expected):
    assert_close(gunel_dickey_log_bf(table, fixed=fixed, concentration=a), expected)


@pytest.mark.parametrize("fixed", ANY_SHAPE)
def test_against_mpmath(fixed, rng):
    for n in [0, 1, *(10 ** rng.uniform(0, 12, 60)).astype(int), *[10**12] * 40]:
        shape = rng.integers(2, 7, 2)
        a = rng.choice([1, 1 - 1 / max(shape) + 10 ** rng.uniform(-12, 0), 10 ** rng.uniform(0, 6)])
        table = random_table(rng, shape, n)
        found = gunel_dickey_log_bf(table, fixed=fixed, concentration=a, margins=False)
        assert_close(found, by_mpmath(table, fixed, a))


def test_both_margins_against_mpmath(rng):
    for n in [0, *(10 ** rng.uniform(0, 12, 60)).astype(int)]:
        table = random_table(rng, (2, 2), n)
        assert_close(gunel_dickey_log_bf(table, fixed="both"), by_mpmath(table, "both", 1))
    for a in [0.01, 1e6, *10 ** rng.uniform(-2, 6, 30)]:
        table = random_table(rng, (2, 2), int(10 ** rng.uniform(0, 3)))
        table[0] *= rng.choice([1, 10**8])
        assert_close(gunel_dickey_log_bf(table, fixed="both", concentration=a), by_mpmath(table, "both", a))


def test_a_long_sum_over_both_margins():
    # With a = 2 a table's weight is the product of its cells plus 1, which sums exactly in whole numbers.
    table = np.array([[500_900, 499_100], [499_100, 500_900]])
    total = sum(((k + 1) * (10**6 - k + 1)) ** 2 for k in range(10**6 + 1))
    change = np.log((500_901 * 499_101) ** 2 * (10**6 + 1) / total)
    assert_close(gunel_dickey_log_bf(table, fixed="both", concentration=2), by_mpmath(table, "both", 1) + change)


def test_the_mean_under_the_null_is_one_with_empty_lines_counted():
    # Two binomials of 3 and 4 trials share a uniform probability, so that their total is uniform too.
    first, second = np.array(list(itertools.product(range(4), range(5)))).T
    tables = np.moveaxis([[first, 3 - first], [second, 4 - second]], -1, 0)
    null = stats.hypergeom.pmf(first, 7, 3, first + second) / 8
    for fixed in "rows", "both":
        assert_allclose(null @ np.exp(gunel_dickey_log_bf(tables, fixed=fixed)), 1, rtol=1e-13)


@every_sampling
def test_a_table_has_the_same_bits_in_any_stack(fixed, rng):
    tables = rng.poisson(9, (20_000, 2, 2) if fixed == "both" else (6000, 9, 3)).astype(float)
    tables[5, 1, 1] = tables[6, 1, 0] = np.nan
    a = rng.choice([1, 2.5], len(tables))
    a[7] = np.nan
    found = gunel_dickey_log_bf(tables, fixed=fixed, concentration=a, workers=2)
    assert_array_equal(np.flatnonzero(np.isnan(found)), [5, 6, 7])
    for k in [*range(12), -1]:
        assert_array_equal(gunel_dickey_log_bf(tables[k], fixed=fixed, concentration=a[k]), found[k])
    for held in layouts(tables[10:14]).values():
        assert_array_equal(gunel_dickey_log_bf(held, fixed=fixed, concentration=a[10:14]), found[10:14])
    assert gunel_dickey_log_bf(tables[:3], fixed=fixed, concentration=[[1], [2]]).shape == (2, 3)
    assert gunel_dickey_log_bf(tables[:0], fixed=fixed).shape == (0,)


def test_frames_and_labelled_concentrations():
    tables = np.array([CANCER, CANCER[::-1] + 3])
    index = pd.MultiIndex.from_product([["p", "q"], list("abcd"), list("xyz")], names=["study", "site", "blood"])
    long = pd.DataFrame({"n": tables.ravel()}, index).reset_index()
    roles = {"rows": "site", "columns": "blood", "counts": "n", "by": "study"}
    found = gunel_dickey_log_bf(long, fixed="rows", concentration=pd.Series({"q": 3, "p": 1}), **roles)
    assert_allclose(found, [by_mpmath(tables[0], "rows", 1), by_mpmath(tables[1], "rows", 3)], rtol=1e-12)
    with_totals = pd.DataFrame(CANCER, list("abcd")).assign(All=CANCER.sum(axis=1))
    assert gunel_dickey_log_bf(with_totals) == gunel_dickey_log_bf(CANCER)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (CANCER, {"concentration": 0.75}, "above 1 - 1/4 for a 4×3 table"),
        (CANCER, {"concentration": [1, 0.7], "fixed": "rows"}, r"above 1 - 1/4.*concentration\[1\] is 0.7"),
        (CANCER, {"concentration": 0.6, "fixed": "columns"}, "above 1 - 1/3"),
        (CANCER, {"concentration": 0}, "from 0.01 to 1e6"),
        (CANCER, {"fixed": "both"}, "needs a 2×2 table"),
        (CANCER, {"fixed": "cols"}, "fixed must be"),
        ([CANCER] * 2, {"concentration": [1, 2, 3]}, "do not broadcast"),
        ([[1, 2, 4]], {}, "two rows and two columns"),
        ([[1, 2], [0.5, 3]], {}, "whole counts"),
        ([[1, 2], [3, 1e12]], {}, "total of table"),
        (np.full((2, 2), 1e6), {"fixed": "both", "concentration": 2}, "least margin"),
    ],
)
def test_errors_name_their_cause(table, options, message):
    with pytest.raises(ValueError, match=message):
        gunel_dickey_log_bf(table, **options)


def test_bic_is_half_of_the_difference_that_statsmodels_reports(rng):
    import statsmodels.api as sm

    x, y = sm.add_constant(rng.normal(size=(40, 2))), rng.normal(size=40)
    null, full = sm.OLS(y, x[:, 0]).fit(), sm.OLS(y, x).fit()
    assert_allclose(bic_log_bf(2 * (full.llf - null.llf), 2, 40), (null.bic - full.bic) / 2, rtol=1e-12)


@pytest.mark.parametrize("size", [2, 10_000])
def test_bic_keeps_labels_and_holes_and_refuses_the_rest(size):
    y = pd.Series(np.full(size, 4.0), np.arange(size)[::-1])
    found = bic_log_bf(y, 1, y.index.to_series().replace(0, np.nan).sort_index())
    assert_allclose(found[[1, 0]], [2, np.nan])
    for name, arguments in {"y": (-y, 1, 5), "df": (y, 0, 5), "n": (y, 1, 0.5)}.items():
        with pytest.raises(ValueError, match=f"{name} must be"):
            bic_log_bf(*arguments)
