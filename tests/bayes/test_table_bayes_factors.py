"""Albert's and the empirical Dirichlet Bayes factors."""

import itertools

import mpmath
import numpy as np
import pandas as pd
import pytest
from hostile import VALUES, layouts
from numpy.testing import assert_allclose, assert_array_equal
from published import CANCER
from scipy import optimize, special, stats

from umpbt.bayes import albert_log_bf, empirical_dirichlet_log_bf

both = pytest.mark.parametrize("log_bf", [albert_log_bf, empirical_dirichlet_log_bf])


def log_rising(a, y):
    return special.gammaln(a + y) - special.gammaln(a)


def log_uniform_moment(margin):
    """The log of the mean of Π aᵢ^marginᵢ for a uniform on the simplex."""
    return special.gammaln(margin + 1).sum(axis=-1) - log_rising(margin.shape[-1], margin.sum(axis=-1))


def albert_by_quadrature(table, precision):
    """For a 2×2 table, by the trapezoid rule in stretched logits of a and b."""
    table = np.asarray(table)
    x, step = np.linspace(-4, 4, 201, retstep=True)
    shares = special.expit([np.sinh(x) / 2, -np.sinh(x) / 2])
    cells = sum(log_rising(precision * np.outer(shares[i], shares[j]), table[i, j]) for i in (0, 1) for j in (0, 1))
    widths = np.log(step * np.cosh(x) / 2 * shares.prod(axis=0))
    marginal = special.logsumexp(cells + widths + widths[:, None]) - log_rising(precision, table.sum())
    return marginal - log_uniform_moment(table.sum(axis=0)) - log_uniform_moment(table.sum(axis=1))


def albert_by_expansion(table, precision):
    """Exactly, since each rising factorial is a polynomial in K aᵢ bⱼ with Stirling numbers for coefficients."""
    powers = np.array(list(itertools.product(*(range(min(y, 1), y + 1) for y in table.flat))))
    stirling = np.array([[float(abs(mpmath.stirling1(y, t))) for t in range(5)] for y in range(5)])
    terms = np.log(stirling[table.ravel(), powers]).sum(axis=1) + powers.sum(axis=1) * np.log(precision)
    powers = powers.reshape(-1, *table.shape)
    terms += log_uniform_moment(powers.sum(axis=1)) + log_uniform_moment(powers.sum(axis=2))
    marginal = special.logsumexp(terms) - log_rising(precision, table.sum())
    return marginal - log_uniform_moment(table.sum(axis=0)) - log_uniform_moment(table.sum(axis=1))


@mpmath.workdps(150)
def empirical_by_mpmath(table, precision):
    table = np.array([[mpmath.mpf(int(y)) for y in row] for row in table])
    total, rows, columns, k = table.sum(), table.sum(axis=1), table.sum(axis=0), mpmath.mpf(float(precision))

    def log_dm(counts, shares):
        terms = (mpmath.loggamma(k * p + y) - mpmath.loggamma(k * p) for y, p in zip(counts, shares, strict=True))
        return sum(terms) - mpmath.loggamma(k + total) + mpmath.loggamma(k)

    cells = log_dm(table.flat, np.outer(rows, columns).ravel() / total**2)
    return float(cells - log_dm(rows, rows / total) - log_dm(columns, columns / total))


def largest(log_bf):
    grid = np.arange(-6, 20.0)
    best = grid[np.argmax([log_bf(np.exp(x)) for x in grid])]
    return max(0, -optimize.minimize_scalar(lambda x: -log_bf(np.exp(x)), bounds=(best - 1, best + 1)).fun)


def test_the_papers_table():
    assert np.exp(albert_log_bf(CANCER)) == pytest.approx(2.9913, rel=2e-3)  # the paper approximates it as 3.02
    assert np.exp(empirical_dirichlet_log_bf(CANCER)) == pytest.approx(3.06, abs=5e-3)


@pytest.mark.parametrize("table", [[[3, 1], [0, 2]], [[1000, 1], [1, 1000]], [[1000, 10], [10, 0]], [[9, 9], [9, 9]]])
def test_albert_matches_quadrature(table):
    precisions = [0.01, 1, 10, 100, 1e4]  # the second table has two modes from 10 to 1000
    assert_allclose(albert_log_bf(table, precisions), [albert_by_quadrature(table, k) for k in precisions], atol=5e-3)
    assert albert_log_bf(table) == pytest.approx(largest(lambda k: albert_by_quadrature(table, k)), abs=5e-3)


@pytest.mark.parametrize("size", [3, 6, 10])
def test_albert_matches_its_exact_expansion(size, rng):
    table = (rng.random((size, size)) < 0.3) | np.eye(size, dtype=int)
    table.flat[rng.choice(size * size, 5, replace=False)] = [2, 3, 3, 4, 4]
    for precision in (0.5, 20, 1000):
        assert albert_log_bf(table, precision) == pytest.approx(albert_by_expansion(table, precision), abs=5e-3)
    assert albert_log_bf(table) == pytest.approx(largest(lambda k: albert_by_expansion(table, k)), abs=5e-3)


def test_albert_matches_plain_sampling_on_a_full_table(rng):
    table, precision = rng.poisson(rng.gamma(60, 0.5, (10, 10))), 6000
    uniforms = stats.qmc.Sobol(20, rng=rng).random_base2(13)
    prior = [margin + 1 for margin in (table.sum(axis=1), table.sum(axis=0))]
    wide = [0.66 * margin for margin in prior]  # K / (K + n) of the information is left
    gammas = np.split(special.gammaincinv(np.concatenate(wide), uniforms), 2, axis=1)
    a, b = (g / g.sum(axis=1, keepdims=True) for g in gammas)
    logs = log_rising(precision * a[:, :, None] * b[:, None], table).sum(axis=(1, 2)) - log_rising(
        precision, table.sum()
    )
    for shares, shape, margin in zip((a, b), wide, prior, strict=True):
        logs += special.gammaln(10) - stats.dirichlet.logpdf(shares.T, shape) - log_uniform_moment(margin - 1)
    assert albert_log_bf(table, precision) == pytest.approx(special.logsumexp(logs, b=1 / len(logs)), abs=5e-3)


def test_albert_finds_modes_that_leave_out_a_line():
    # A diagonal table's Stirling expansion is a convolution over its lines.
    lines, count, precision = 4, 100, 800
    line = np.array([mpmath.mpf(1)])
    for k in range(count):
        line = np.convolve(line, [k, precision])
    line = line * [mpmath.factorial(t) ** 2 for t in range(count + 1)]
    whole = np.convolve(np.convolve(line, line), np.convolve(line, line))
    marginal = sum(c / mpmath.rf(lines, t) ** 2 for t, c in enumerate(whole)) / mpmath.rf(precision, lines * count)
    exact = float(mpmath.log(marginal)) - 2 * log_uniform_moment(np.full(lines, count))
    assert albert_log_bf(count * np.eye(lines), precision) == pytest.approx(exact, abs=5e-3)


def test_albert_refuses_what_it_cannot_integrate():
    with pytest.raises(RuntimeError, match="too many modes"):
        albert_log_bf(1e4 * np.eye(10), 6e4)
    with pytest.raises(ValueError, match="at most 60 rows and columns"):
        albert_log_bf(np.ones((40, 40)))


@pytest.mark.parametrize("table", [CANCER, CANCER * 10**9, [[3, 1], [0, 2]], [[2, 0], [1, 10**9]]])
def test_empirical_matches_mpmath(table):
    precisions = [1e-100, 1e-3, 1, 621.4, 1e9, 1e17, 1e100]
    expected = [empirical_by_mpmath(table, k) for k in precisions]
    assert_allclose(empirical_dirichlet_log_bf(table, precisions), expected, rtol=1e-12, atol=1e-12)


def test_empirical_maximum(rng):
    tables = [
        CANCER,
        [[5, 1], [1, 4]],
        [[9, 9], [9, 9]],
        [[10**9, 1], [1, 10**9]],
        rng.poisson(rng.gamma(5, 9, (5, 4))),
    ]
    for table in tables:
        expected = largest(lambda k, table=table: empirical_by_mpmath(table, k))
        assert empirical_dirichlet_log_bf(table) == pytest.approx(expected, rel=1e-10, abs=1e-9)
    assert empirical_dirichlet_log_bf(np.eye(2)) == np.inf  # the Bayes factor is (K + 1) / K
    assert empirical_dirichlet_log_bf([[3, 1], [0, 2]]) == pytest.approx(empirical_by_mpmath([[3, 1], [0, 2]], 1e-30))


def test_empirical_maximum_near_independence(rng):
    tables = rng.poisson(10**5, (40, 10, 10))
    scanned = empirical_dirichlet_log_bf(tables, np.exp(np.arange(14, 24, 0.1))[:, None]).max(axis=0).clip(0)
    assert_allclose(empirical_dirichlet_log_bf(tables) - scanned, 2.5e-3, atol=2.5e-3 + 1e-9)  # a scan falls short


def test_the_kernel_on_every_instruction_set(kernels, rng):
    y, e, ratio = (
        rng.poisson(10 ** rng.uniform(-1, 4, 200)),
        10 ** rng.uniform(-3, 4, 200),
        10 ** rng.uniform(-3, 2, 200),
    )
    a = e * ratio
    expected = log_rising(a, y) - y * np.log(a) - (a + y) * np.log1p(1 / ratio) + e
    assert_allclose(kernels.dirichlet_term(y, e, ratio), expected, rtol=1e-10, atol=1e-8)


@both
def test_a_stack_is_its_tables_one_by_one(log_bf, rng):
    stack = rng.poisson(6, (2, 3, 3, 2)).astype(float)
    stack[0, 0, 0, 0], stack[0, 1, :, 0], stack[0, 2, 1] = np.nan, 0, 0
    for precision in (None, 7):
        answers = log_bf(stack, precision, workers=2)
        assert np.isnan(answers[0, :2]).all()
        assert answers[0, 2] == pytest.approx(log_bf(stack[0, 2, ::2], precision), abs=1e-12)
        assert_array_equal(answers[1], [log_bf(table, precision) for table in stack[1]])
    assert log_bf(stack[:0]).shape == (0, 3)
    assert log_bf(stack[1], [[1], [2]]).shape == (2, 3)


@both
def test_tables_as_users_hold_them(log_bf):
    expected = log_bf(CANCER, 600)
    assert type(expected) is np.float64
    for table in (*layouts(CANCER).values(), CANCER.tolist(), pd.DataFrame(CANCER)):
        assert log_bf(table, 600) == expected
    frame = pd.DataFrame(CANCER, list("pbce"), ["O", "A", "B"])
    frame["All"] = frame.sum(axis=1)
    frame.loc["All"] = frame.sum()
    assert log_bf(frame, 600) == log_bf(frame.reset_index(), 600) == log_bf(frame.values, 600, margins=True) == expected
    with pytest.raises(ValueError, match="margins"):
        log_bf(frame.values)


@both
def test_bad_input_is_named(log_bf):
    for table, message in [
        ([1, 2], "rows and columns"),
        ([[1, 2], [0, 0]], "not empty"),
        (np.empty((0, 3)), "not empty"),
        ([[1, -2], [3, 4]], r"table\[0, 1\] is -2"),
        ([[0.5, 2], [3, 4]], "whole counts"),
        (CANCER * 1e12, "at most 1e\\+12"),
    ]:
        with pytest.raises(ValueError, match=message):
            log_bf(table)
    with pytest.raises(ValueError, match="precision must be"):
        log_bf(CANCER, 0)


@both
def test_hostile_numbers(log_bf):
    for value in [*VALUES, 1e-100, 1e11, 1e100]:
        for arguments in (([[value, 2], [3, 4]],), ([[1, 2], [3, 4]], value)):
            try:
                answer = log_bf(*arguments)
            except ValueError as error:
                assert "must be" in str(error)  # noqa: PT017
            else:
                assert np.isfinite(answer) != np.isnan(value)
