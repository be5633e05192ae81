"""The non-central χ² tail."""

import functools

import hostile
import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

import umpbt


@mp.workdps(40)
def poisson_mixture(y, df, theta):
    x, a, m = mp.mpf(y) / 2, mp.mpf(df) / 2, mp.mpf(theta) / 2
    weight, tail = mp.exp(-m), mp.gammainc(a, x, regularized=True)
    step, total, k = mp.exp(a * mp.log(x) - x - mp.loggamma(a + 1)), 0, 0
    while k <= m or weight * tail > 1e-25 * total:
        total, tail, k = total + weight * tail, tail + step, k + 1
        weight, step = weight * m / k, step * x / (a + k)
    return float(total)


@functools.cache
def references():
    rng = np.random.default_rng(1)
    df, theta = 10 ** rng.uniform(-2, 3, 60), 10 ** rng.uniform(-3, 3, 60)
    y = np.abs(df + theta + np.sqrt(2 * df + 4 * theta) * rng.uniform(-6, 20, 60))
    # Either side of the change of method, where each is at its worst.
    seam = [
        (x, d, (s * s - d * d / 4) / x) for s in (63.9, 64.1) for d in (0.1, 60, 127) for x in (20, 64, 130, 330, 900)
    ]
    corners = [(1e-9, 1e-12, 1e-10), (3, 1e-100, 1e-5), (1300, 1, 1e-3), (1400, 2, 2), (200, 128.1, 0)]
    points = np.vstack([np.c_[y, df, theta], seam, corners])
    return points.T, np.array([poisson_mixture(*point) for point in points])


def test_against_mpmath(kernels):
    points, truth = references()
    assert np.max(np.abs(kernels.ncx2_sf(*points) / truth - 1) / (1 - np.log(truth))) < 1e-14


def test_against_scipy_at_large_parameters(kernels, rng):
    df, theta = 10 ** rng.uniform(0, 6, (2, 500))
    y = np.abs(df + theta + np.sqrt(2 * df + 4 * theta) * rng.normal(0, 2, 500))
    assert_allclose(kernels.ncx2_sf(y, df, theta), stats.ncx2.sf(y, df, theta), rtol=1e-10)


@pytest.mark.parametrize("root", [2.0**10, 2.0**20, 2.0**24])
def test_one_df_is_a_normal_tail(kernels, root):
    z = np.arange(-8.0, 30)
    assert_allclose(kernels.ncx2_sf((root + z) ** 2, 1, root**2), special.ndtr(-z), rtol=1e-12)


def test_vast_parameters_give_a_step(kernels):
    for scale in (1e40, 1e200, 8e307):
        y = scale * np.array([0.999, 1, 1.001])
        for df, theta in ((scale, 0), (1, scale), (scale / 2, scale / 2)):
            assert_allclose(kernels.ncx2_sf(y, df, theta), [1, 0.5, 0], atol=1e-15)


def test_hostile_numbers(kernels):
    y, df, theta = hostile.grid(3)
    tail = kernels.ncx2_sf(y, df, theta)
    valid = (y >= 0) & (df >= 1e-100) & np.isfinite(df) & (theta >= 0) & np.isfinite(theta)
    assert_array_equal((tail >= 0) & (tail <= 1), valid)
    assert np.isnan(tail[~valid]).all()
    central = valid & (theta == 0) & (y > 1e-300)
    assert_allclose(tail[central], np.exp(kernels.chi2_logsf(y[central], df[central])), rtol=1e-12, atol=1e-300)


def test_bits_do_not_depend_on_neighbours(kernels):
    points, _ = references()
    assert_array_equal(kernels.ncx2_sf(*points), [kernels.ncx2_sf(*point) for point in points.T])


def test_noncentrality_inverts_the_tail(kernels, rng):
    df, power = 10 ** rng.uniform(-0.5, 5, 300), rng.uniform(0.06, 0.9999, 300)
    critical = stats.chi2.isf(0.05, df)
    assert_allclose(stats.ncx2.sf(critical, df, kernels.ncx2_noncentrality(critical, df, power)), power, rtol=1e-11)


def test_design_power_runs_from_the_size_to_one():
    assert_allclose(umpbt.ChiSquared(6).design(alpha=1e-8).power([0, 1e308]), [1e-8, 1], rtol=1e-13)
