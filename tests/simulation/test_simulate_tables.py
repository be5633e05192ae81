"""Simulating tables, against exact sums over every table."""

import itertools
import pickle

import hostile
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats

import umpbt

REPLICATES = 100_000
LAMBDAS = {"pearson": 1, "likelihood-ratio": 0, "neyman": -2}
SKEWED = np.array([[0.4, 0.1, 0.05], [0.05, 0.15, 0.25]])


def outcomes(p, n):
    counts = np.array([(*c, n - sum(c)) for c in itertools.product(range(n + 1), repeat=len(p) - 1) if sum(c) <= n])
    return counts, stats.multinomial.pmf(counts, n, p)


def scipy_test(observed, expected, statistic):
    if statistic == "neyman" and not observed.all():
        return np.nan
    y, g = (stats.power_divergence(observed, expected, axis=None, lambda_=k).statistic for k in (LAMBDAS[statistic], 0))
    return g if statistic == "pearson" and y > max(1.25 * g, g + 2) else y


def by_scipy(tables, statistic):
    """Each table's statistic and df by SciPy, after dropping empty lines."""
    found = []
    for table in tables:
        table = table[table.any(axis=1)][:, table.any(axis=0)]
        df = (table.shape[0] - 1) * (table.shape[1] - 1)
        found.append((scipy_test(table, stats.contingency.expected_freq(table), statistic) if df else np.nan, df))
    return np.transpose(found)


def assert_share(share, chances, event):
    exact = min(chances @ event, 1)
    assert abs(share - exact) <= 4.5 * np.sqrt(exact * (1 - exact) / REPLICATES)


def assert_exact(study, chances, y, df, alpha):
    testable = ~np.isnan(y)
    assert_share(study.rate, chances, stats.chi2.sf(y, df) < alpha)
    assert_share(study.untestable_share, chances, ~testable)
    log_bf = umpbt.from_chi2(y[testable], df[testable], alpha=alpha).log_bf
    error = np.sqrt(np.cov(log_bf, aweights=chances[testable], ddof=0) / (REPLICATES * chances[testable].sum()))
    assert abs(study.mean_log_bf - np.average(log_bf, weights=chances[testable])) < 4.5 * error


@pytest.mark.parametrize("statistic", LAMBDAS)
def test_multinomial_tables(statistic):
    counts, chances = outcomes(SKEWED.ravel(), 6)
    y, df = by_scipy(counts.reshape(-1, 2, 3), statistic)
    study = umpbt.simulate_tables(SKEWED, 6, statistic=statistic, alpha=0.2, replicates=REPLICATES, rng=1)
    assert_exact(study, chances, y, df, 0.2)
    assert_share(study.lost_share, chances, df < 2)


@pytest.mark.parametrize("fixed", ["rows", "columns"])
def test_fixed_totals(fixed):
    p, totals = SKEWED / SKEWED.sum(axis=1, keepdims=True), [3, 6]
    (top, top_chances), (bottom, bottom_chances) = map(outcomes, p, totals)
    y, df = by_scipy(np.array(list(itertools.product(top, bottom))), "pearson")
    study = umpbt.simulate_tables(p if fixed == "rows" else p.T, totals, fixed=fixed, replicates=REPLICATES, rng=2)
    assert_exact(study, np.outer(top_chances, bottom_chances).ravel(), y, df, 0.05)
    assert study.n == 9
    mean_counts = p * np.c_[totals]
    assert_allclose(study.theta, stats.chi2_contingency(mean_counts).statistic)


@pytest.mark.parametrize("statistic", LAMBDAS)
@pytest.mark.parametrize("expected", [None, [0.3, 0.3, 0.4]])
def test_goodness_of_fit(statistic, expected):
    p, null = np.array([0.55, 0.3, 0.15]), np.array(expected or [1 / 3] * 3)
    counts, chances = outcomes(p, 12)
    y = np.array([scipy_test(row, 12 * null, statistic) for row in counts])
    study = umpbt.simulate_tables(p, 12, expected=expected, statistic=statistic, replicates=REPLICATES, rng=3)
    assert_exact(study, chances, y, np.full(len(y), 2), 0.05)
    assert study.lost_share == 0
    assert_allclose(study.asymptotic_power, stats.ncx2.sf(stats.chi2.isf(0.05, 2), 2, 12 * sum((p - null) ** 2 / null)))


def test_gamma_gives_each_df_its_own_critical_value():
    def critical(df):
        def boundary(theta):
            return optimize.brentq(lambda y: stats.ncx2.pdf(y, df, theta) / stats.chi2.pdf(y, df) - 2, 0.1, 100)

        return optimize.minimize_scalar(boundary, bounds=(1, 10)).fun

    counts, chances = outcomes(SKEWED.ravel(), 5)
    y, df = by_scipy(counts.reshape(-1, 2, 3), "pearson")
    study = umpbt.simulate_tables(SKEWED, 5, gamma=2, replicates=REPLICATES, rng=4)
    assert_share(study.rate, chances, y > np.where(df == 1, critical(1), critical(2)))


def test_a_level_that_a_smaller_table_cannot_match_leaves_it_untested():
    study = umpbt.simulate_tables(SKEWED, 6, alpha=[0.05, 0.35], replicates=1000, rng=1)
    assert study.untestable_share[0] < study.untestable_share[1] == study.lost_share[1]


@pytest.mark.parametrize("n", [10**4, 10**7, 10**12])
@pytest.mark.parametrize("shape", [(4, 3), (20, 15)])
def test_large_samples_reach_the_asymptotic_power(n, shape):
    cells = umpbt.cell_probabilities(*(np.full(k, 1 / k) for k in shape), np.sqrt(10 / n))
    study = umpbt.simulate_tables(cells, n, replicates=50_000 // shape[0], rng=5)
    df = (shape[0] - 1) * (shape[1] - 1)
    assert_allclose(study.asymptotic_power, stats.ncx2.sf(stats.chi2.isf(0.05, df), df, 10), rtol=1e-8)
    assert abs(study.rate - study.asymptotic_power) < 4.5 * study.standard_error


def test_every_point_of_a_grid_is_in_its_place():
    cells = umpbt.cell_probabilities([0.5, 0.5], [0.3, 0.3, 0.4], [0, 0.05, 0.1])
    n, alpha = np.reshape([1000, 2000], (2, 1, 1)), np.array([[0.05], [0.05], [0.001], [0.2]])
    study = umpbt.simulate_tables(cells, n, alpha=alpha, replicates=5000, rng=6, keep_log_bf=True)
    power = stats.ncx2.sf(stats.chi2.isf(alpha, 2), 2, n * np.array([1e-9, 0.05, 0.1]) ** 2)
    assert study.log_bf.shape == (2, 4, 3, 5000)
    assert_allclose(study.rate, power, atol=0.03)
    assert_array_equal(study.log_bf[:, 0], study.log_bf[:, 1])
    assert_allclose(study.log_bf.mean(axis=-1), study.mean_log_bf)
    frame = study.to_frame()
    assert_allclose(frame.asymptotic_power, power.ravel())
    assert {"n", "effect_size", "gamma", "standard_error", "lost_share", "untestable_share"} <= set(frame)
    assert repr(pickle.loads(pickle.dumps(study))) == repr(study)


def test_a_threshold_for_each_population():
    study = umpbt.simulate_tables(np.full((2, 2), 0.25), [900, 1000], alpha=[0.01, 0.2], replicates=20_000, rng=1)
    assert_allclose(study.rate, [0.01, 0.2], rtol=0.25)


def test_an_impossible_row_is_always_lost():
    study = umpbt.simulate_tables([[0.25, 0.25], [0, 0], [0.25, 0.25]], 1000, replicates=20_000, rng=1)
    assert (study.lost_share, study.untestable_share, study.design.model.df) == (1, 0, 1)
    assert abs(study.rate - 0.05) < 0.008


def test_nothing_testable():
    study = umpbt.simulate_tables(SKEWED, 1, replicates=100, rng=1)
    assert (study.rate, study.untestable_share) == (0, 1)
    assert np.isnan(study.mean_log_bf)


def test_data_as_users_hold_it():
    plain = umpbt.simulate_tables(SKEWED, 30, replicates=500, rng=1).mean_log_bf
    for held in [*hostile.layouts(SKEWED).values(), pd.DataFrame(SKEWED), SKEWED.tolist()]:
        assert umpbt.simulate_tables(held, 30, replicates=500, rng=1).mean_log_bf == plain
    assert_allclose(
        umpbt.simulate_tables(np.float32(SKEWED), 30, replicates=1).effect_size, umpbt.cohens_w(SKEWED), 1e-6
    )
    assert umpbt.simulate_tables(SKEWED, []).to_frame().empty
    assert umpbt.simulate_tables(SKEWED, 5, alpha=[]).rate.shape == (0,)
    assert umpbt.simulate_tables(np.empty((0, 2, 2)), 5).rate.shape == (0,)


def test_hostile_numbers():
    for value in hostile.VALUES:
        cells = [[0.5, value], [0.25, 0.25]]
        if 0 <= value < 1e-6:
            assert umpbt.simulate_tables(cells, 1000, replicates=500, rng=1).rate == 1
        else:
            with pytest.raises(ValueError, match="probabilities"):
                umpbt.simulate_tables(cells, 1000)
        if value not in (1, 3):
            with pytest.raises(ValueError, match="n must"):
                umpbt.simulate_tables(SKEWED, value)


@pytest.mark.parametrize(
    ("probabilities", "options", "error", "naming"),
    [
        (np.full((2, 2), 0.5), {}, ValueError, "probabilities must sum to 1, but the sum is 2"),
        (SKEWED, {"fixed": "rows"}, ValueError, r"fixed rows, but the sum\[0\] is 0.55"),
        (np.full((2, 2), 0.5), {"fixed": "rows", "n": [1, 2, 3]}, ValueError, "each of the 2 rows"),
        (SKEWED, {"fixed": "both"}, ValueError, "fixed"),
        (SKEWED, {"fixed": "rows", "expected": [0.5, 0.5]}, TypeError, "only one"),
        (SKEWED, {"statistic": "yates"}, ValueError, "statistic"),
        (SKEWED, {"gamma": 1}, umpbt.NoUMPBTError, "gamma"),
        (SKEWED, {"n": [5, 6], "gamma": [2, 3, 4]}, ValueError, "broadcast"),
        (SKEWED, {"n": np.ones((10**5, 1)), "gamma": np.full(10**5, 3)}, ValueError, "memory"),
        ([[0.5, 0.5]], {}, ValueError, "2 rows"),
        (1, {}, ValueError, "2 categories"),
        ([[0.5, 0.5], [0, 0]], {}, ValueError, "probabilities of 0"),
        ([0.5, 0.5], {"expected": [1, 0]}, ValueError, "0 where expected is 0"),
        ([0.5, 0.5], {"expected": [0.2, 0.3, 0.5]}, ValueError, "3 categories"),
    ],
)
def test_refusals(probabilities, options, error, naming):
    with pytest.raises(error, match=naming):
        umpbt.simulate_tables(probabilities, **{"n": 50, **options})


def test_a_point_keeps_its_numbers_in_any_grid():
    alone = umpbt.simulate_tables(SKEWED, 12, gamma=20, replicates=30_000, rng=1)
    among = umpbt.simulate_tables(SKEWED, [[50], [12]], gamma=np.arange(2, 22), replicates=30_000, rng=1)
    for name in "rate", "for_null", "mean_log_bf", "failed", "lost_share":
        assert getattr(among, name)[1, 18] == getattr(alone, name)
