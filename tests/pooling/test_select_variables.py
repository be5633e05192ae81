"""The search over subsets, against a separate fit of each."""

import itertools
import math
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import statsmodels.api as sm
from mpmath import mp
from numpy.testing import assert_allclose
from scipy import special

from umpbt import priors, select_variables


def regression(rng, n=40, p=5, noise=1.0):
    x = rng.normal(size=(n, p))
    return x, x[:, 0] - 0.5 * x[:, 2] + noise * rng.normal(size=n)


def statsmodels_rss(x, y):
    return sm.OLS(y, np.column_stack([np.ones(len(y)), x])).fit(method="qr").ssr


@mp.workdps(60)
def exact_rss(x, y):
    x, y = mp.matrix(np.column_stack([np.ones(len(y)), x]).tolist()), mp.matrix(y.tolist())
    return float(mp.norm(y - x * mp.lu_solve(x.T * x, x.T * y)) ** 2)


def log_factor(prior, rest, size, dfd, n):
    """Liang and others' formulas, by the trapezoidal rule in log g. `dfd` is that of the smallest model."""
    s = np.log([prior.g]) if isinstance(prior, priors.GPrior) else np.arange(-40, 140, 0.05)
    logs = (dfd - size) / 2 * np.logaddexp(0, s) - dfd / 2 * np.logaddexp(0, s + np.log(rest))
    if isinstance(prior, priors.HyperG):
        logs += np.log(0.05 * (prior.a / 2 - 1)) + s - prior.a / 2 * np.logaddexp(0, s)
    elif isinstance(prior, priors.ZellnerSiow):
        b = n * prior.scale**2 / 2
        logs += np.log(0.05 * np.sqrt(b / np.pi)) - s / 2 - b * np.exp(-s)
    return special.logsumexp(logs)


def check(x, y, prior, model_prior="beta-binomial", always=(), rss=statsmodels_rss, tolerance=1e-10):
    (n, p), free = x.shape, [j for j in range(x.shape[1]) if j not in always]
    subsets = [each for size in range(len(free) + 1) for each in itertools.combinations(free, size)]
    sums = np.array([rss(x[:, [*always, *each]], y) for each in subsets])
    dfd = n - 1 - len(always)
    log_bf = np.array([log_factor(prior, sums[k] / sums[0], len(each), dfd, n) for k, each in enumerate(subsets)])
    penalty = [math.log(math.comb(len(free), len(each))) * (model_prior != "uniform") for each in subsets]
    posterior, models = special.softmax(log_bf - penalty), [tuple(sorted([*always, *each])) for each in subsets]

    found = select_variables(x, y, prior=prior, model_prior=model_prior, always=always, best=1000)
    order = [models.index(model) for model in found.models]
    assert sorted(order) == list(range(len(models)))
    assert np.all(np.diff(found.log_posterior) <= 0)
    assert_allclose(found.log_bf, log_bf[order], tolerance, tolerance)
    assert_allclose(found.posterior, posterior[order], atol=tolerance)
    assert_allclose(found.inclusion, [posterior @ [j in model for model in models] for j in range(p)], atol=tolerance)


PRIORS = [priors.ZellnerSiow(1), priors.GPrior(40), priors.HyperG()]


@pytest.mark.parametrize("always", [(), (3, 0)])
@pytest.mark.parametrize("model_prior", ["beta-binomial", "uniform"])
@pytest.mark.parametrize("prior", PRIORS, ids=repr)
def test_every_subset_against_statsmodels(prior, model_prior, always, rng):
    check(*regression(rng), prior, model_prior, always)


@pytest.mark.parametrize("prior", [*PRIORS, priors.ZellnerSiow(1e-3), priors.HyperG(100), priors.GPrior(1e9)], ids=repr)
@pytest.mark.parametrize(("n", "p"), [(7, 5), (3, 1), (9000, 3)])
def test_few_rows_and_many(prior, n, p, rng):
    x = rng.normal(size=(n, p))
    check(x, 0.3 * x[:, 0] + rng.normal(size=n), prior)


@pytest.mark.parametrize("rss", [statsmodels_rss, exact_rss])
def test_nearly_collinear_predictors(rss, rng):
    """Their correlation matrix is singular to within 1e-14, and the response depends on what tells them apart."""
    x, y = regression(rng, p=4)
    x[:, 3] = x[:, 0] + x[:, 1] + 1e-7 * (apart := rng.normal(size=40))
    check(x, y + 0.5 * apart, PRIORS[0], rss=rss, tolerance=1e-7)


@pytest.mark.parametrize("prior", PRIORS, ids=repr)
def test_a_nearly_exact_fit(prior, rng):
    """R² is 1 − 1e-16."""
    check(*regression(rng, n=20, p=3, noise=1e-8), prior, rss=exact_rss, tolerance=1e-6)


def test_a_narrow_prior_whose_bayes_factor_bends_sharply(rng):
    x = rng.normal(size=(100, 7))
    check(x, 0.5 * x.sum(axis=1) + rng.normal(size=100), priors.ZellnerSiow(1e-3))


def test_longleys_data():
    data = sm.datasets.longley.load_pandas()
    check(data.exog.to_numpy(), data.endog.to_numpy(), PRIORS[0], rss=exact_rss)


def test_units_and_origins_do_not_matter(rng):
    x, y = (np.round(each * 64) for each in regression(rng))
    moved = select_variables(x * [1e-200, 1, 1e200, 1, -3] + [0, 1e13, 0, 5, 0], y + 2**40)
    assert_allclose(moved.inclusion, select_variables(x, y).inclusion, 1e-12)


@pytest.mark.memory
def test_25_predictors_in_bounded_memory(rng):
    """With orthogonal predictors of two strengths, a subset's R² depends only on how many it has of each."""
    n, strong = 60, np.arange(25) % 3 == 0
    basis = np.linalg.qr(np.column_stack([np.ones(n), rng.normal(size=(n, 26))]))[0]
    x, y = basis[:, 1:26], basis[:, 1:26] @ np.where(strong, 2.0, 0.5) + 3 * basis[:, 26]
    tracemalloc.start()
    found = select_variables(x, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6

    i, j = np.indices((10, 17))
    log_bf = np.vectorize(log_factor)(PRIORS[0], 1 - (4 * i + j / 4) / 49, i + j, n - 1, n)
    each = np.exp(log_bf) / special.comb(25, i + j)
    each /= np.sum(weights := each * special.comb(9, i) * special.comb(16, j))
    expected = np.where(strong, np.average(i / 9, weights=weights), np.average(j / 16, weights=weights))
    assert_allclose(found.inclusion, expected, 1e-10)
    counts = found.included[:, strong].sum(1), found.included[:, ~strong].sum(1)
    assert_allclose(found.posterior, each[counts], 1e-10)
    assert_allclose(found.posterior[0], each.max(), 1e-10)


def test_the_best_models_of_several_blocks(rng):
    x, y = regression(rng, n=60, p=16)
    found, every = (select_variables(x[:, ::-1], y, best=best) for best in (10, 2**16))
    assert found.models == every.models[:10]
    assert_allclose(every.posterior @ every.included, found.inclusion, 1e-12)
    rests = [statsmodels_rss(x[:, ::-1][:, row], y) / (60 * y.var()) for row in found.included]
    expected = [log_factor(PRIORS[0], *pair, 59, 60) for pair in zip(rests, found.included.sum(1), strict=True)]
    assert_allclose(found.log_bf, expected, 1e-10)


@pytest.fixture
def frame(rng):
    x, y = regression(rng, p=3)
    return pd.DataFrame({"dose": x[:, 0], "age": rng.integers(20, 70, 40), "ill": x[:, 2] > 0, "y": y})


@pytest.mark.parametrize(
    "hold",
    [
        pd.DataFrame.copy,
        pd.DataFrame.convert_dtypes,
        dict,
        pl.from_pandas,
        pa.table,
        lambda f: pl.from_pandas(f).lazy(),
    ],
)
def test_containers_and_names(hold, frame):
    matrix = frame.to_numpy(float)
    found, plain = (
        select_variables(hold(frame), "y", always="age"),
        select_variables(matrix[:, :3], matrix[:, 3], always=1),
    )
    assert_allclose(found.inclusion, plain.inclusion, 1e-14)
    assert found.names == ("dose", "age", "ill")
    assert found.to_frame().loc["age", "inclusion"] == 1
    assert found.by_model("polars")["model"][0] == " + ".join(found.models[0])
    assert " + ".join(found.models[0]) in repr(found)


def test_names_may_be_tuples(rng):
    x, y = regression(rng, p=3)
    names = [("a", 1), ("a", 2), ("b", 1)]
    found = select_variables(pd.DataFrame(x, columns=pd.MultiIndex.from_tuples(names)), y, always=("a", 2))
    assert found.always == (("a", 2),)
    assert found.to_frame().index.tolist() == names


def test_the_response_is_aligned_by_label(frame):
    x, expected = frame.drop(columns="y"), select_variables(frame, "y").inclusion
    for y in frame["y"][::-1], frame[["y"]][::-1], frame[["y"]].to_numpy():
        assert_allclose(select_variables(x, y).inclusion, expected, 1e-14)
    with pytest.raises(ValueError, match="same labels"):
        select_variables(x, frame["y"].set_axis(range(1, 41)))


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        (lambda f: f.assign(const=1, c=0.1), ValueError, r"constant.*X\['const'\], X\['c'\]"),
        (lambda f: f.assign(c=f.dose + 0.3 - f.dose + 100), ValueError, r"constant.*X\['c'\]"),
        (lambda f: f.assign(y=2), ValueError, "y is constant"),
        (lambda f: f.assign(well=~f.ill), ValueError, r"X\['well'\] is a linear function of X\['ill'\], to"),
        (lambda f: f.assign(c=f.age / 7 + f.dose), ValueError, r"X\['c'\] .* of X\['dose'\], X\['age'\], to"),
        (lambda f: f.assign(dose=f.dose + 1e9, c=f.dose), ValueError, r"X\['c'\] .* of X\['dose'\], to"),
        (lambda f: f.assign(y=f.age * 0.1), ValueError, r"y is a linear function of X\['age'\]"),
        (lambda f: f.assign(age=f.age.astype("Int64").mask(f.ill)), ValueError, r"missing in X\['age'\];"),
        (lambda f: f.assign(y=f.y.mask(f.ill)), ValueError, "missing in y"),
        (lambda f: f.assign(dose=np.inf), ValueError, r"infinite in X\['dose'\]"),
        (lambda f: f[:4], ValueError, "too few rows: 4, .* need 5"),
        (lambda f: f.assign(site="a"), TypeError, r"X\['site'\] must hold"),
        (lambda f: f.assign(age=f.age.astype("category")), TypeError, r"X\['age'\] must hold numbers"),
        (lambda f: f.rename(columns={"age": "dose"}), ValueError, "more than one column named 'dose'"),
        (lambda f: f[["y"]], ValueError, "from 1 to 30 columns"),
        (lambda f: f.assign(**dict.fromkeys(map(str, range(28)), 1)), ValueError, "from 1 to 30 columns.* 31"),
    ],
)
def test_faulty_columns_are_named(change, error, message, frame):
    with pytest.raises(error, match=message):
        select_variables(change(frame), "y")


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"always": "sex"}, ValueError, "not 'sex'"),
        ({"y": "z"}, ValueError, "name a column"),
        ({"y": [1, 2]}, ValueError, "y has 2 rows"),
        ({"prior": priors.Cauchy(1)}, TypeError, "ZellnerSiow"),
        ({"prior": priors.GPrior()}, ValueError, "needs a g"),
        ({"model_prior": "flat"}, ValueError, "model_prior"),
        ({"progress": "no"}, TypeError, "True or False"),
        ({"best": 0}, ValueError, "best"),
    ],
)
def test_bad_options(options, error, message, frame):
    with pytest.raises(error, match=message):
        select_variables(**{"X": frame, "y": "y"} | options)


def test_the_progress_bar(frame, capsys):
    select_variables(frame, "y")
    assert not capsys.readouterr().err
    select_variables(frame, "y", progress=True)
    assert "100%" in capsys.readouterr().err
