"""The log-space incomplete beta function."""

from functools import cache
from itertools import product

import numpy as np
import pytest
from mpmath import mp, mpf
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

SHAPES = [0.5, 1, 3.7, 19.5, 20, 64, 1500.5, 1e6, 1e12]


def exact_lower(a, b, x):
    """The log of I_x(a, b) and its elasticity in the odds, by the plain continued fraction (DLMF 8.17.22)."""

    def fraction(depth):
        value = mpf(1)
        for m in range(depth, -1, -1):
            value = 1 + (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2)) / value
            value = 1 - (a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)) / value
        return a * value

    depth, old, new = 8, 0, fraction(8)
    while abs(old / new - 1) > 1e-18:
        depth, old, new = 2 * depth, new, fraction(2 * depth)
    return a * mp.log(x) + b * mp.log1p(-x) - mp.log(mp.beta(a, b) * new), new


@cache
def references():
    rows = []
    with mp.workdps(50):
        for (a, b), z in product(product(SHAPES, SHAPES), [-40, -4, -2, -0.7, 1.2, 3]):
            if a <= b:
                x = special.expit(np.log(a / b) + z * np.sqrt(1 / a + 1 / b))
                if x < (a + 1) / (a + b + 2):
                    lower, slope = exact_lower(mpf(a), mpf(b), mpf(x))
                    upper = mp.log1p(-mp.exp(lower))
                else:
                    upper, slope = exact_lower(mpf(b), mpf(a), 1 - mpf(x))
                    lower = mp.log1p(-mp.exp(upper))
                    slope *= mp.exp(upper - lower)
                rows.append((a, b, x, lower, upper, slope))
    return np.array(rows, float).T


def test_both_tails_match_mpmath(kernels):
    a, b, x, lower, upper, slope = references()
    rounding = np.finfo(float).eps * np.sqrt(a)  # of (a + b) x, in standard deviations
    for side, expected in [(-1, lower), (1, upper)]:
        for got, _ in kernels.beta_tail(a, b, x, 1 - x, side), kernels.beta_tail(b, a, 1 - x, x, -side):
            assert np.all(np.abs(got - expected) <= (3e-14 + 2 * rounding) * np.maximum(1, np.abs(expected)))
    assert_allclose(kernels.beta_tail(a, b, x, 1 - x, -1)[1], slope, rtol=1e-9)


def test_agrees_with_scipy_everywhere(kernels, rng):
    a, b = np.exp(rng.uniform(np.log(0.5), np.log(3000), (2, 5000)))
    x = special.expit(np.log(a / b) + rng.normal(0, 2, a.size) * np.sqrt(1 / a + 1 / b))
    assert_allclose(np.exp(kernels.beta_tail(a, b, x, 1 - x, -1)[0]), special.betainc(a, b, x), rtol=2e-12)


@pytest.mark.parametrize("b", [1e20, 1e100, 1e300])
def test_tends_to_the_gamma_tail(kernels, b):
    a, u = np.array([[0.5], [7], [30]]), np.array([0.1, 1.6, 8, 33, 400])
    assert_allclose(np.exp(kernels.beta_tail(a, b, u / b, 1, 1)[0]), special.gammaincc(a, u), rtol=1e-12)


def test_ends_and_domain(kernels):
    assert_array_equal(kernels.beta_tail([[2], [50]], 30, [0, 1], [1, 0], -1)[0], [[-np.inf, 0]] * 2)
    assert_array_equal(kernels.beta_tail([[2], [50]], 30, [0, 1], [1, 0], 1)[0], [[0, -np.inf]] * 2)
    outside = [(0, 1, 0.5, 0.5), (1, -1, 0.5, 0.5), (np.inf, 1, 0.5, 0.5), (1, 1, -1, 2), (1, np.nan, 0.5, 0.5)]
    assert np.isnan(kernels.beta_tail(*np.transpose(outside), 1)).all()


def test_bits_do_not_depend_on_neighbours(kernels):
    a, b, x = references()[:3]
    alone = [kernels.beta_tail(*row, 1) for row in zip(a, b, x, 1 - x, strict=True)]
    assert_array_equal(np.transpose(alone), kernels.beta_tail(a, b, x, 1 - x, 1))
