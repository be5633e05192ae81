"""Sample sizes and effect sizes."""

import itertools

import hostile
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import umpbt


def test_sample_size_is_the_least(rng):
    w, df = rng.uniform(0.02, 1, 500), rng.integers(1, 200, 500)
    power, alpha = rng.uniform(0.2, 0.999, 500), 10 ** rng.uniform(-9, -1, 500)
    n = umpbt.sample_size(w, df, power=power, alpha=alpha)
    short, enough = stats.ncx2.sf(stats.chi2.isf(alpha, df), df, [(n - 1) * w**2, n * w**2])
    assert np.all((short < power) & (power <= enough))


def test_sample_size_inverts_power_exactly():
    n = np.arange(1, 400)
    power = umpbt.ChiSquared(4).design().power(n * 0.3**2)
    assert_array_equal(umpbt.sample_size(0.3, 4, power=power), n)
    assert_array_equal(umpbt.sample_size(0.3, 4, power=np.nextafter(power, 1)), n + 1)


def test_sample_size_shapes_and_layouts():
    assert type(umpbt.sample_size(np.array(0.3), 4)) is np.int64
    assert umpbt.sample_size([], 4).shape == (0,)
    w = np.array([[0.1, 0.2], [0.3, 0.4]])
    for held in hostile.layouts(w).values():
        assert_array_equal(umpbt.sample_size(held, [1, 5]), umpbt.sample_size(w, [1, 5]))
    many = np.linspace(0.1, 1, 70_000)
    assert_array_equal(umpbt.sample_size(many, 3, workers=2), umpbt.sample_size(many, 3))


def test_sample_size_of_hostile_numbers():
    for value in hostile.VALUES:
        for name, low, high in (("effect_size", 1e-7, hostile.HUGE), ("power", 5e-324, 0.9), ("df", 0.1, 1e20)):
            arguments = {"effect_size": 0.3, "df": 4, "power": 0.8, name: value}
            if not low <= value <= high:
                with pytest.raises(ValueError, match=f"{name}|effect_size"):
                    umpbt.sample_size(**arguments)
                continue
            n, design = umpbt.sample_size(**arguments), umpbt.ChiSquared(arguments["df"]).design()
            w = min(arguments["effect_size"], 1e100)
            assert design.power(n * w**2) >= arguments["power"]
            assert n == 1 or design.power((n - 1) * w**2) < arguments["power"]


def test_normal_mean_has_a_closed_form(rng):
    effect, power = 10 ** rng.uniform(-4, 1, 200), rng.uniform(0.1, 0.999, 200)
    n = umpbt.sample_size_for(umpbt.NormalMean, 5 + 2 * effect, mu0=5, sigma=2, power=power, alternative="greater")
    assert_array_equal(n, np.ceil(((stats.norm.isf(0.05) + stats.norm.ppf(power)) / effect) ** 2))


def test_exponential_against_scipy():
    n = np.arange(1, 200)
    power = stats.gamma.cdf(stats.gamma.ppf(0.01, n), n, scale=0.7)
    assert umpbt.sample_size_for(umpbt.Exponential, 0.7, mean0=1, alpha=0.01, alternative="less") == n[power >= 0.8][0]


def test_t_test_against_scipy():
    effect, n = np.array([0.2, 0.5, 3]), np.arange(2, 300)[:, None]
    power = stats.nct.sf(stats.t.isf(0.05, n - 1), n - 1, effect * np.sqrt(n))
    found = umpbt.sample_size_for(
        lambda n: umpbt.StudentT(n - 1), lambda n: effect * np.sqrt(n), least=2, alternative="greater"
    )
    assert_array_equal(found, 2 + np.argmax(power >= 0.8, axis=0))


def test_the_saw_tooth_against_scipy():
    n = np.arange(1, 1000)
    power = stats.binom.sf(stats.binom.isf(0.05, n, 0.5), n, 0.6)
    options = {"p0": 0.5, "alpha": 0.05, "alternative": "greater"}
    assert umpbt.sample_size_for(umpbt.Binomial, 0.6, **options) == n[power >= 0.8][0]
    assert umpbt.sample_size_for(umpbt.Binomial, 0.6, lasting=True, **options) == n[power < 0.8][-1] + 1


@pytest.mark.parametrize("threshold", [{}, {"alpha": 0.05}, {"gamma": 30}], ids=str)
@pytest.mark.parametrize("two_sided", [False, True])
@pytest.mark.parametrize(
    ("model", "null", "theta"),
    [
        (umpbt.Binomial, 0.3, 0.4),
        (umpbt.Binomial, 0.03, 0.005),
        (umpbt.Binomial, 0.5, 0.99),
        (umpbt.Poisson, 0.002, 0.02),
        (umpbt.NegativeBinomial, 0.5, 0.6),
    ],
)
def test_discrete_searches_agree_with_trying_every_n(model, null, theta, two_sided, threshold):
    options = {"alternative": "two-sided" if two_sided else "greater" if theta > null else "less", **threshold}
    n, wanted = np.arange(1, 2000), np.array([0.3, 0.5, 0.8, 0.95])
    enough = model(n, null).design(**options).power(theta) >= wanted[:, None]
    first, lasting = (
        umpbt.sample_size_for(lambda n: model(n, null), theta, power=wanted, lasting=lasting, **options)
        for lasting in (False, True)
    )
    assert_array_equal(first, [n[row][0] for row in enough])
    assert_array_equal(lasting, [n[~row].max(initial=0) + 1 for row in enough])


def test_rare_events_need_no_long_scan():
    # Each critical count serves a stretch of exposure, and the power rises within it.
    counts = np.arange(1, 40)
    needed, allowed = stats.gamma.ppf(0.8, counts) / 3e-9, stats.gamma.ppf(0.05, counts) / 1e-9
    n = umpbt.sample_size_for(umpbt.Poisson, 3e-9, rate0=1e-9, alpha=0.05, alternative="greater")
    assert n == np.ceil(needed[needed <= allowed][0])


def test_one_sample_edges():
    assert umpbt.sample_size_for(umpbt.Binomial, 0.9, p0=0.5, least=500) == 500
    assert umpbt.sample_size_for(umpbt.Binomial, 0.9, p0=0.5, least=500, lasting=True) == 500
    assert umpbt.sample_size_for(umpbt.Binomial, [], p0=0.5).shape == (0,)
    theta = np.array([[0.2, 0.3], [0.7, 0.9]])
    plain = [[umpbt.sample_size_for(umpbt.Binomial, each, p0=0.5) for each in row] for row in theta]
    for held in hostile.layouts(theta).values():
        assert_array_equal(umpbt.sample_size_for(umpbt.Binomial, held, p0=0.5), plain)
    for theta in (0.5, 0.4):
        with pytest.raises(ValueError, match="theta must be far enough"):
            umpbt.sample_size_for(umpbt.Binomial, theta, p0=0.5, alternative="greater")
    with pytest.raises(TypeError, match="model"):
        umpbt.sample_size_for(umpbt.NormalMean(3), 1)


def test_one_sample_hostile_numbers():
    for theta in hostile.VALUES:
        if 0.1 < abs(theta) < np.inf:
            assert umpbt.sample_size_for(umpbt.NormalMean, theta) == {0.5: 32, 1: 8}.get(abs(theta), 1)
        else:
            with pytest.raises(ValueError, match="theta"):
                umpbt.sample_size_for(umpbt.NormalMean, theta)


def test_cohens_w_against_scipy(rng):
    cells = rng.dirichlet(np.ones(12), 5).reshape(5, 4, 3)
    w = umpbt.cohens_w(cells)
    assert_allclose(w**2, [stats.chi2_contingency(table).statistic for table in cells])
    assert_array_equal(w, [umpbt.cohens_w(table) for table in cells])
    for held in hostile.layouts(cells).values():
        assert_array_equal(umpbt.cohens_w(held), w)
    p, null = rng.dirichlet(np.ones(5), (2, 3))
    assert_allclose(umpbt.cohens_w(p, null) ** 2, stats.chisquare(p, null, axis=1).statistic)
    assert_allclose(umpbt.cohens_w(p[0]) ** 2, stats.chisquare(p[0]).statistic)


def test_cohens_w_matches_labels():
    p = pd.Series({"a": 0.7, "b": 0.2, "c": 0.1})
    assert umpbt.cohens_w(p, p[["b", "c", "a"]]) < 1e-15
    with pytest.raises(ValueError, match="labels"):
        umpbt.cohens_w(p, p.rename({"a": "z"}))


def test_cohens_w_of_hostile_numbers():
    for value in hostile.VALUES:
        if value in (0, 1e-20):
            assert_allclose(umpbt.cohens_w([[value, 0], [0, 1]]), value > 0)
        else:
            with pytest.raises(ValueError, match=r"probabilities|margin"):
                umpbt.cohens_w([[value, 0], [0, 1]])
    assert_allclose(umpbt.cohens_w([0.5, 0.5], [1e-200, 1]), 0.5e100)
    assert umpbt.cohens_w(np.empty((0, 2, 2))).shape == (0,)


def assert_table(cells, rows, columns, w):
    assert cells.min() >= 0
    assert_allclose(cells.sum(axis=1), rows, atol=1e-15)
    assert_allclose(cells.sum(axis=0), columns, atol=1e-15)
    assert_allclose(np.sqrt(stats.chi2_contingency(cells, correction=False).statistic), w, atol=1e-12)


def largest_w(rows, columns):
    """By solving for every basis of the margins' equations."""
    r, c = len(rows), len(columns)
    equations = np.vstack([np.kron(np.eye(r), np.ones(c)), np.kron(np.ones(r), np.eye(c))])[:-1]
    bases = np.array(list(itertools.combinations(range(r * c), r + c - 1)))
    bases = bases[np.abs(np.linalg.det(equations.T[bases])) > 0.5]
    vertices = np.linalg.solve(equations.T[bases].mT, np.r_[rows, columns[:-1]])
    scores = np.sum(vertices**2 / np.outer(rows, columns).ravel()[bases], axis=1)
    return np.sqrt(scores[vertices.min(axis=1) > -1e-14].max() - 1)


@pytest.mark.parametrize("shape", [(2, 2), (2, 5), (3, 3), (4, 3)])
def test_cell_probabilities_exist_exactly_up_to_the_largest_w(shape, rng):
    for _ in range(10):
        rows, columns = (rng.dirichlet(np.full(k, 3)) for k in shape)
        most = largest_w(rows, columns)
        effects = most * np.array([0, 0.3, 0.99, 1])
        for cells, w in zip(umpbt.cell_probabilities(rows, columns, effects), effects, strict=True):
            assert_table(cells, rows, columns, w)
            assert_array_equal(cells, umpbt.cell_probabilities(rows, columns, w))
        with pytest.raises(ValueError, match=rf"no table exists .* above {most:.6g}, but effect_size\[1\]"):
            umpbt.cell_probabilities(rows, columns, [0, most * 1.0001])


def test_cell_probabilities_of_stacks_and_large_tables(rng):
    rows, columns = rng.dirichlet(np.full(50, 5), 3), rng.dirichlet(np.full(40, 5))
    for cells, margin in zip(umpbt.cell_probabilities(rows, columns, 2), rows, strict=True):
        assert_table(cells, margin, columns, 2)
    with pytest.raises(ValueError, match="limited search"):
        umpbt.cell_probabilities(rows, columns, 7)


def test_cell_probabilities_of_hostile_numbers():
    for value in hostile.VALUES:
        if 0 <= value <= 1:
            assert_table(umpbt.cell_probabilities([0.5, 0.5], [0.5, 0.5], value), [0.5, 0.5], [0.5, 0.5], value)
        else:
            with pytest.raises(ValueError, match="effect_size"):
                umpbt.cell_probabilities([0.5, 0.5], [0.5, 0.5], value)
        if value == 1e-20:
            assert_table(umpbt.cell_probabilities([value, 1], [1, value], 0.5), [value, 1], [1, value], 0.5)
        else:
            with pytest.raises(ValueError, match="rows"):
                umpbt.cell_probabilities([value, 1], [0.5, 0.5], 0)
    assert umpbt.cell_probabilities([0.5, 0.5], [0.5, 0.5], []).shape == (0, 2, 2)


@pytest.mark.parametrize("model", [umpbt.StudentT, umpbt.ChiSquared, umpbt.FisherF])
def test_degrees_of_freedom_are_not_a_sample_size(model):
    with pytest.raises(TypeError, match="degrees of freedom, not n: give Cohens"):
        umpbt.sample_size_for(model, 3)


@pytest.mark.parametrize("alternative", ["two-sided", "greater"])
def test_rare_failures_need_the_n_of_rare_successes(alternative):
    p0, p = 2.0**-23, 2.0**-22  # whose complements are exact
    mirrored = {"greater": "less"}.get(alternative, alternative)
    n = umpbt.sample_size_for(umpbt.Binomial, p, p0=p0, alternative=alternative)
    assert umpbt.sample_size_for(umpbt.Binomial, 1 - p, p0=1 - p0, alternative=mirrored) == n


def test_cell_probabilities_pair_stacks_by_label():
    rows = pd.DataFrame([[0.5, 0.5], [0.7, 0.3], [0.2, 0.8]], list("abc"), ["x", "y"])
    columns = pd.DataFrame([[0.6, 0.4], [0.1, 0.9], [0.5, 0.5]], list("abc"), ["u", "v"])
    w = pd.Series([0.1, 0.2, 0.3], list("abc"))
    for hold in lambda frame: frame, lambda frame: xr.DataArray(frame.rename_axis("study")):
        found = umpbt.cell_probabilities(hold(rows), hold(columns[::-1]), hold(w[list("bca")]))
        for cells, label in zip(found, "abc", strict=True):
            assert_table(cells, rows.loc[label], columns.loc[label], w[label])
        with pytest.raises(ValueError, match="effect_size must have the same labels"):
            umpbt.cell_probabilities(hold(rows), hold(columns), hold(w.rename({"a": "z"})))
    assert umpbt.cell_probabilities(rows.loc["a"], columns.loc["a"], w).shape == (3, 2, 2)
    by_name = xr.DataArray(rows.values, dims=("study", "row")), xr.DataArray(columns.values, dims=("site", "column"))
    assert_table(umpbt.cell_probabilities(*by_name, 0.1)[2, 1], rows.iloc[2], columns.iloc[1], 0.1)
