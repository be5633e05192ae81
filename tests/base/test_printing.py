"""Printed numbers, which must tell the alternative from the null."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from reference import thetas

import umpbt


def printed(value, label):
    (row,) = (line for line in repr(value).splitlines() if line.startswith(f"  {label}"))
    return np.array(re.findall(r"-?\d[\d.e+-]*", row), float)


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
@pytest.mark.parametrize(
    ("model", "null", "mean"),
    [
        (umpbt.NormalMean(100, 100, 0.1), 100, 100),
        (umpbt.NormalMean(10, -1e6, 1e-3), -1e6, -1e6),
        (umpbt.Binomial(10**9, 0.5), 0.5, 5e8),
        (umpbt.Binomial(100_000, 0.9999), 0.9999, 99_990),
        (umpbt.Exponential(1e10, 3), 3, 3e10),
        (umpbt.ExponentialFamily(np.positive, lambda mu: mu**2 / 2, 100, n=1e4), 100, 1e6),
    ],
    ids=repr,
)
def test_distances_from_the_null_survive(model, null, mean, alternative):
    design = model.design(gamma=3, alternative=alternative)
    assert_allclose(printed(design, "alternative") - null, np.subtract(thetas(design), null), rtol=0.05)
    assert_allclose(printed(design, "rejects where") - mean, np.subtract(design.critical_values, mean), rtol=0.05)
    y = np.floor(design.critical_values[0]) if model.discrete else design.critical_values[0]
    assert_allclose(printed(design.test(y), "statistic") - mean, y - mean, rtol=0.05)


def test_ordinary_numbers_stay_short():
    design = umpbt.NormalMean(25, 100, 15).design(alternative="greater")  # 100 + 3 × 1.644854
    assert [*printed(design, "alternative"), *printed(design, "rejects where")] == [104.9, 104.93]
    assert printed(design.test(100.000001), "statistic") == 100
