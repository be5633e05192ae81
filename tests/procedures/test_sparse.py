"""The likelihood-ratio statistic in the place of Pearson's, where a table is sparse."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

import umpbt
from umpbt import _core, contingency_test, goodness_of_fit_test

LONE = [[1, 0], [0, 99]]


def by_the_rule(observed, expected, correction=False):
    """Each row's statistic, and whether it is sparse, with every logarithm taken."""
    if correction:
        observed = observed - np.clip(observed - expected, -0.5, 0.5)
    with np.errstate(invalid="ignore"):
        pearson = np.nansum((observed - expected) ** 2 / expected, axis=-1)
    g = 2 * special.kl_div(observed, expected).sum(axis=-1)
    sparse = (pearson > 1.25 * g) & (pearson > g + 2) & ((expected > 0) & (expected < 50)).any(axis=-1)
    return np.where(sparse, g, pearson), sparse


def skewed_counts(rng, shape):
    """Tables from nearly empty to ample, most of them with one cell inflated."""
    rows, columns = (rng.dirichlet(np.full(length, 2), 600) * length for length in shape)
    means = 10 ** rng.uniform(-0.5, 3.5, (600, 1, 1)) * rows[:, :, None] * columns[:, None]
    means[:, 0] *= 10 ** rng.uniform(-3, 0, (600, 1))
    means[:, 0, 0] *= 10 ** rng.uniform(0, 3, 600)
    return rng.poisson(means) + np.eye(*shape, dtype=int)


@pytest.mark.parametrize(
    ("shape", "correction"), [((2, 2), False), ((2, 2), True), ((3, 4), False), ((20, 15), False), ((2, 300), False)]
)
def test_tables_follow_the_rule(kernels, shape, correction, rng):
    tables = skewed_counts(rng, shape)
    expected = tables.sum(2, keepdims=True) * tables.sum(1, keepdims=True) / tables.sum((1, 2), keepdims=True)
    statistic, sparse = by_the_rule(tables.reshape(600, -1), expected.reshape(600, -1), correction)
    found = _core.kernels("tables", kernels.simd).TableStatistics(tables, None, "pearson", correction, False)
    found.run(slice(0, 600))
    assert 20 < sparse.sum() < 580
    assert_array_equal(found.sparse, sparse)
    assert_allclose(found.statistic, statistic, 1e-9, 1e-9)


@pytest.mark.parametrize("categories", [2, 7, 300])
def test_goodness_of_fit_follows_the_rule(categories, rng):
    null = rng.dirichlet(np.ones(categories), 600)
    counts = 1 + rng.poisson(null * categories * 10 ** rng.uniform(0, 3, (600, 1)))
    counts[:, 0] *= rng.integers(1, 9, 600)
    statistic, sparse = by_the_rule(counts, counts.sum(1, keepdims=True) * null)
    result = goodness_of_fit_test(counts, null)
    assert 20 < sparse.sum() < 580
    assert_array_equal(result.sparse, sparse)
    assert_allclose(result.statistic, statistic, 1e-9, 1e-9)


@pytest.mark.parametrize("correction", [False, True])
def test_a_single_table(correction):
    result = contingency_test(LONE, correction=correction)
    assert result.sparse is np.True_
    assert_allclose(result.statistic, stats.chi2_contingency(LONE, correction, "log-likelihood").statistic)
    assert "yes, so the likelihood-ratio statistic replaces Pearson's" in repr(result)


def test_a_stack_says_which():
    result = contingency_test([LONE, [[10, 20], [30, 15]], [[0, 0], [1, 2]]], alpha=[[0.05], [0.01]])
    assert_array_equal(result.to_frame()["sparse"], [True, False, False] * 2)
    assert "2 of 6, so" in repr(result)


@pytest.mark.parametrize("options", [{"allow_sparse": True}, {"statistic": "likelihood-ratio"}])
def test_a_statistic_that_was_asked_for_is_kept(options):
    result = contingency_test(LONE, **options)
    assert_allclose(result.statistic, stats.chi2_contingency(LONE, False, "allow_sparse" in options).statistic)
    assert not result.sparse
    assert "sparse" not in repr(result)


@pytest.mark.parametrize("share", [1e-4, 1e-160, 5e-324])
def test_a_pearson_statistic_that_may_overflow(share):
    g = 2 * (99 * np.log(0.99 / (1 - share)) - np.log(100 * share))
    assert_allclose(goodness_of_fit_test([99, 1], [1 - share, share]).statistic, g)


def test_effect_sizes_keep_pearsons():
    observed, null = np.array([0.5, 0.5]), np.array([1 - 1e-4, 1e-4])
    assert_allclose(umpbt.cohens_w(observed, null) ** 2, stats.chisquare(observed, null).statistic)
    assert_allclose(umpbt.cohens_w(np.eye(30) / 30) ** 2, 29)


def test_rates_of_a_skewed_two_by_two():
    """Against the sum over every table of 100 with up to 30 in each rare cell."""
    null, rare = np.outer([0.1, 0.9], [0.05, 0.95]), np.indices((31, 31, 31)).reshape(3, -1).T
    tables = np.c_[rare, 100 - rare.sum(1)]
    expected = np.einsum("kij,kmn->kin", *[tables.reshape(-1, 2, 2)] * 2).reshape(-1, 4) / 100
    rejects = by_the_rule(tables, expected)[0] > stats.chi2.isf([[0.05], [1e-3]], 1)
    exact = rejects @ stats.multinomial.pmf(tables, 100, null.ravel())
    assert np.all(exact < [0.05, 1e-3])
    guarded, plain = (
        umpbt.simulate_tables(null, 100, alpha=[0.05, 1e-3], allow_sparse=allow, rng=1) for allow in (False, True)
    )
    assert np.all(np.abs(guarded.rate - exact) < 4 * guarded.standard_error)
    assert plain.rate[1] > 5e-3


@pytest.mark.parametrize(
    ("rows", "columns", "n", "worse"),
    [
        ([0.8, 0.15, 0.05], [0.7, 0.15, 0.1, 0.05], 20, {"allow_sparse": True}),
        ([1 / 3] * 3, [1 / 4] * 4, 40, {"statistic": "likelihood-ratio"}),
    ],
)
def test_the_size_holds_where_either_statistic_alone_fails(rows, columns, n, worse):
    assert 0.035 < umpbt.simulate_tables(np.outer(rows, columns), n, rng=1).rate < 0.05
    assert umpbt.simulate_tables(np.outer(rows, columns), n, rng=1, **worse).rate > 0.08


def test_null_genotypes_give_no_genome_wide_hits(rng):
    frequency = 10 ** rng.uniform(-3, -1, (50_000, 1))
    genotypes = stats.binom.pmf([0, 1, 2], 2, frequency)
    tables = np.stack([rng.multinomial(n, genotypes) for n in (500, 20_000)], axis=1)
    assert contingency_test(tables, alpha=5e-8, allow_sparse=True).reject.sum() > 20
    assert not contingency_test(tables, alpha=5e-8).reject.any()
