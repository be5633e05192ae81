"""The samplers against full enumeration."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import stats

from umpbt import _core
from umpbt.simulation._tables.multinomial import ConditionalBinomials, multinomial_sampler

compiled = _core.kernels("random")
SAMPLERS = {
    "balancing": compiled.Balancing,
    "topping up": lambda p, n: compiled.ToppingUp(p, n, n - n**0.5 / 2),
    "topping up alone": lambda p, n: compiled.ToppingUp(p, n, 0),
    "binomials": ConditionalBinomials,
}


def draw(sampler, cells, draws, rng):
    counts = np.empty((draws, cells))
    sampler.fill(rng, counts)
    return counts.astype(int)


def assert_fits(observed, probabilities):
    expected = probabilities * observed.sum()
    assert not observed[expected == 0].any()
    pools = np.where(expected < 10, np.argmax(expected * (expected < 100)), np.arange(len(expected)))
    observed, expected = np.bincount(pools, observed), np.bincount(pools, expected)
    assert stats.chisquare(observed[expected > 0], expected[expected > 0]).pvalue > 1e-4


@pytest.mark.parametrize("make", SAMPLERS.values(), ids=SAMPLERS)
@pytest.mark.parametrize(
    ("p", "n"),
    [([0.1, 0.2, 0.3, 0.4], 7), ([0.05, 0.6, 0.01, 0.2, 0.14, 0], 4), ([0.3, 0.5, 0.2], 60), ([0.2, 0.5, 0.3], 1)],
)
def test_every_outcome_has_its_probability(make, p, n, rng):
    outcomes = np.array([(*c, n - sum(c)) for c in itertools.product(range(n + 1), repeat=len(p) - 1) if sum(c) <= n])
    counts = draw(make(np.array(p), n), len(p), 300_000, rng)
    assert_array_equal(counts.sum(axis=1), n)
    digits = (n + 1) ** np.arange(len(p))
    observed = np.bincount(counts @ digits, minlength=(n + 1) ** len(p))[outcomes @ digits]
    assert observed.sum() == len(counts)
    assert_fits(observed, stats.multinomial.pmf(outcomes, n, p))


@pytest.mark.parametrize("name", ["balancing", "topping up"])
def test_large_cells_are_binomial(name, rng):
    p, n = np.array([0.5, 0.3, 0.1999, 0.0001]), 20_000
    counts = draw(SAMPLERS[name](p, n), 4, 200_000, rng)
    for cell, chance in zip(counts.T, p, strict=True):
        assert_fits(np.bincount(cell, minlength=n + 1), stats.binom.pmf(np.arange(n + 1), n, chance))


@pytest.mark.parametrize("n", [1, 1000, 10**8, 10**12])
@pytest.mark.parametrize("draws", [1, 10**9])
def test_certain_and_impossible_cells(n, draws, rng):
    p = np.array([0, 1, 5e-324, 0])
    assert_array_equal(draw(multinomial_sampler(p, n, draws), 4, 100, rng), [[0, n, 0, 0]] * 100)
