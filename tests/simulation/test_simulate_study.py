"""Studies of a user's own data, against the same draws tallied by NumPy and SciPy."""

import pickle
from collections import defaultdict
from dataclasses import make_dataclass
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import umpbt

GRID = {"n": [10, 40], "d": [0, 0.3, 0.6]}
JZS = umpbt.priors.Cauchy(2**-0.5)


def draw(rng, size, n, d):
    return rng.normal(d, 1, (size, n))


def t_of(x):
    return x.mean(axis=1) / x.std(axis=1, ddof=1) * np.sqrt(x.shape[1])


METHODS = {
    "UMPBT": lambda x, n, d: umpbt.from_t(t_of(x), n - 1),
    "JZS": lambda x, n, d: umpbt.CohensD(n).design(prior=JZS, gamma=3).test(t_of(x)),
}


def run(grid=GRID, methods=METHODS, **options):
    return umpbt.simulate_study(draw, methods, grid, **{"replicates": 300, "rng": 1, **options})


def of_normal_draws(method, **options):
    return umpbt.simulate_study(lambda rng, size: rng.normal(1, 2, size), {"m": method}, rng=1, **options)


def of_values(values, method=lambda x: x, gamma=3):
    """The study whose one batch is these values."""
    count = len(values)
    return umpbt.simulate_study(lambda rng, size: values, {"m": method}, replicates=count, batch=count, gamma=gamma)


def test_rates_agree_with_the_non_central_t():
    study = run(replicates=20_000)
    n, d = np.meshgrid(*GRID.values(), indexing="ij")
    critical = stats.t.isf(0.025, n - 1)
    power = stats.nct.sf(critical, n - 1, d * n**0.5) + stats.nct.sf(critical, n - 1, -d * n**0.5)
    low, high = study.interval(confidence=0.9999)
    assert study.shape == (2, 3, 2)
    assert np.all((low[..., 0] < power) & (power < high[..., 0]))


@pytest.mark.parametrize("gamma", [None, 8])
def test_every_column_is_that_of_the_draws(gamma):
    seen = defaultdict(list)

    def recorded(name):
        def method(x, n, d):
            result = METHODS[name](x, n, d)
            seen[n, d, name].append(result)
            return result

        return method

    frame = run(methods={name: recorded(name) for name in METHODS}, replicates=1001, gamma=gamma).to_frame()
    assert list(frame.columns[:3]) == ["n", "d", "method"]
    assert len(frame) == len(seen) == 12
    for row in frame.itertuples():
        results = seen[row.n, row.d, row.method]
        log_bf = np.concatenate([result.log_bf for result in results])
        log_gamma = np.log(gamma or results[0].design.gamma)
        assert len(set(log_bf)) == row.replicates == 1001
        assert_allclose(row.mean_log_bf, log_bf.mean(), rtol=1e-12)
        for name, count in ("rate", np.sum(log_bf > log_gamma)), ("for_null", np.sum(log_bf < -log_gamma)):
            assert getattr(row, name) == count / 1001
            limits = getattr(row, f"{name}_low"), getattr(row, f"{name}_high")
            assert_allclose(limits, stats.binomtest(int(count), 1001).proportion_ci(), rtol=1e-7)


def test_no_rejections_and_all_of_them_have_intervals():
    never, always = (of_normal_draws(lambda z, cut=cut: z > cut, replicates=10**6) for cut in (99, -99))
    assert (never.rate, never.rate_low, always.rate, always.rate_high) == (0, 0, 1, 1)
    assert_allclose([never.rate_high, 1 - always.rate_low], -np.expm1(np.log(0.025) / 10**6), rtol=1e-9)


@settings(deadline=None, derandomize=True)
@given(st.lists(st.floats() | st.floats(-30, 30), min_size=1, max_size=40), st.floats(0, 1))
def test_quantiles_are_within_their_stated_error(values, q):
    study, tested = of_values(np.array(values)), [x for x in values if x == x]
    assert study.failed == len(values) - len(tested)
    for share, found in zip([0, q, 1], study.log_bf_quantile([0, q, 1])[:, 0], strict=True):
        if not tested:
            assert np.isnan(found)
            continue
        exact = np.quantile(tested, share, method="inverted_cdf")
        assert found == exact if np.isinf(exact) else abs(found - exact) <= max(1, abs(exact)) / 256


def test_quantiles_hold_across_batches_and_whole_numbers_are_exact():
    drawn = []

    def method(z):
        drawn.append(z**3)
        return z**3, {"whole": np.round(50 * z), "tiny": 1e-6 * z**3}

    study, q = of_normal_draws(method, gamma=3, replicates=100_000), np.linspace(0, 1, 41)
    exact = np.quantile(np.concatenate(drawn), q, method="inverted_cdf")
    assert np.all(abs(study.log_bf_quantile(q)[:, 0] - exact) < np.maximum(1, abs(exact)) / 256)
    assert_allclose(study.quantile("tiny", q)[:, 0], 1e-6 * exact, rtol=1 / 256, atol=1e-12)
    assert_array_equal(study.quantile("whole", q[:-1])[:, 0], np.round(50 * np.cbrt(exact[:-1])))


@pytest.mark.parametrize(
    ("values", "mean"),
    [([1e308, 1.5e308], 1.25e308), ([1, np.inf], np.inf), ([-np.inf, 1], -np.inf), ([np.inf, -np.inf], np.nan)],
)
def test_means_of_extreme_values(values, mean):
    assert_array_equal(of_values(np.array(values)).mean_log_bf, [mean])


def test_more_points_and_methods_leave_the_others_unchanged():
    def vandal(x, **_):
        x[:] = 0
        return x[:, 0] > 0

    more = run({"d": [1, 0.6, 0.3, 0.0], "n": np.array([40.0, 10.0, 5.0]).astype(int)}, {"vandal": vandal, **METHODS})
    few, many = (study.to_frame(quantiles=[0.5]).set_index(["n", "d", "method"]) for study in (run(), more))
    pd.testing.assert_frame_equal(many.loc[few.index], few, check_exact=True)
    assert few.mean_log_bf.is_unique


POINTS = [{"n": n, "d": d} for n in GRID["n"] for d in GRID["d"]]


@pytest.mark.parametrize(
    "grid",
    [
        {"n": range(10, 41, 30), "d": np.array([0, 0.3, 0.6])},
        {"n": pd.Series([10, 40], [7, 3]), "d": pl.Series([0.0, 0.3, 0.6])},
        POINTS,
        pd.DataFrame(POINTS),
        pl.DataFrame(POINTS),
        pl.LazyFrame(POINTS),
    ],
    ids=lambda grid: type(grid).__name__,
)
def test_grids_as_users_hold_them(grid):
    pd.testing.assert_frame_equal(run(grid).to_frame(), run().to_frame(), check_exact=True)


def test_levels_of_any_kind():
    def draw(rng, size, errors, weights, link, lag):
        assert (link, len(weights)) == ("logit", 2)
        return errors.rvs(size, random_state=rng)

    errors = {"narrow": stats.norm(0, 0.1), "wide": stats.norm(0, 100)}
    grid = {"errors": errors, "weights": np.eye(2), "link": "logit", "lag": [None, 2]}
    study = umpbt.simulate_study(draw, {"z": lambda z, **_: umpbt.from_z(z)}, grid, replicates=50, rng=1)
    frame = study.to_frame()
    assert frame.iloc[-2, :5].tolist() == ["wide", (0, 1), "logit", None, "z"]
    assert_array_equal(frame.rate > 0.5, frame.errors == "wide")
    assert study.to_frame("polars")["lag"].to_list()[:2] == [None, 2]
    assert "(0.0, 1.0)" in repr(study)
    mixed = umpbt.simulate_study(lambda rng, size, k: rng.random(size), {"m": lambda u, k: u > 0}, {"k": ["auto", 1]})
    assert mixed.to_frame("polars")["k"].to_list() == ["auto", "1"]


@pytest.mark.parametrize(
    "answer",
    [
        np.ma.masked_invalid([0.01, np.nan, 0.5, 0.02]) <= 0.05,
        [True, None, False, True],
        [np.True_, np.nan, np.False_, np.True_],
        pd.Series([True, None, False, True], dtype="boolean"),
        pl.Series([True, None, False, True]),
    ],
    ids=lambda answer: type(answer).__module__,
)
def test_verdicts_without_a_bayes_factor(answer):
    study = of_values(np.zeros(4), lambda _: answer)
    assert (study.rate, study.failed) == (0.5, 1)
    assert np.isnan([study.for_null, study.mean_log_bf, study.log_bf_quantile(0.5), *study.interval("for_null")]).all()


@pytest.mark.parametrize(
    "answer",
    [[2.0, None, -3, 0], pd.Series([2, None, -3, 0], dtype="Float64"), np.ma.masked_equal([2.0, 9, -3, 0], 9)],
    ids=lambda answer: type(answer).__module__,
)
def test_untested_replicates_are_counted_and_shown(answer):
    study = of_values(np.zeros(4), lambda _: answer)
    assert (study.rate, study.for_null, study.failed, study.mean_log_bf) == (0.25, 0.25, 1, -1 / 3)
    assert "1 tests failed" in repr(study)
    assert study.to_frame().failed.tolist() == [1]


@pytest.mark.parametrize("missing", [None, np.nan, np.ma.masked])
def test_results_one_at_a_time_are_results_together(missing):
    together = of_normal_draws(lambda z: umpbt.from_z(np.where(z < -2, np.nan, z)), replicates=200)
    apart = of_normal_draws(lambda z: [missing if each < -2 else umpbt.from_z(each) for each in z], replicates=200)
    assert together.failed > 0
    pd.testing.assert_frame_equal(apart.to_frame(), together.to_frame(), check_exact=True)


def test_a_batch_in_which_no_result_could_be_made():
    study = of_normal_draws(lambda z: [umpbt.from_z(each) if each > 5 else None for each in z], replicates=500)
    assert 0 < study.rate == (500 - study.failed) / 500 < 0.05


def test_a_bayes_test_rejects_by_its_own_odds():
    study = of_normal_draws(lambda z: umpbt.bayes.simple_test(0, z, prior_null=0.75), replicates=50_000)
    assert_allclose([study.rate, study.for_null], stats.norm.cdf([[1 - np.log(3)], [-1 - np.log(3)]], 0, 2), atol=0.01)


def test_a_methods_own_summaries():
    def covering(x, n, d):
        covered = abs(t_of(x - d)) < stats.t.isf(0.05, n - 1)
        return METHODS["UMPBT"](x, n, d), {"covered": covered, "estimate": pd.Series(x.mean(axis=1))}

    study = run({"n": 10, "d": [0, 2]}, {"covering": covering, "JZS": METHODS["JZS"]}, replicates=20_000)
    frame = study.to_frame()
    assert_allclose(frame.mean_estimate, [0, np.nan, 2, np.nan], atol=0.01)
    assert_allclose(frame.mean_covered, [0.9, np.nan, 0.9, np.nan], atol=0.01)
    assert_allclose(frame.mean_covered_high - frame.mean_covered_low, [0.0083, np.nan] * 2, atol=3e-4)
    assert_allclose(study.quantile("estimate", 0.975)[0, :, 0], stats.norm.isf(0.025, [0, 2], 0.1**0.5), atol=0.03)
    assert "mean estimate" in repr(study)


Sample = make_dataclass("Sample", ["array"], slots=True)


def test_batches_grow_to_a_megabyte_of_data_unless_they_are_set():
    def sizes(**options):
        asked = []

        def draw(rng, size):
            asked.append(size)
            held = SimpleNamespace(array=np.zeros((size, 100))), Sample(np.zeros((size, 100)))
            return {"x": np.zeros((size, 300)), "rest": (pd.DataFrame(np.zeros((size, 11))), [0] * size, *held)}

        umpbt.simulate_study(draw, {"m": lambda data: data["x"][:, 0] > 0}, replicates=2000, **options)
        return asked

    grown = sizes()
    assert (grown[0], max(grown), sum(grown)) == (16, 2**20 // 8 // 512, 2000)
    assert sizes(batch=900) == [900, 900, 200]


def test_an_exception_names_its_point_and_method():
    def fragile(x, n, d):
        if (n, d) == (40, 0.3):
            raise np.linalg.LinAlgError("singular")
        return x[:, 0] > 0

    with pytest.raises(np.linalg.LinAlgError, match="singular") as raised:
        run(methods={**METHODS, "fragile": fragile})
    assert "the method 'fragile' at n=40, d=0.3" in raised.value.__notes__[0]


def test_printing_pickling_and_immutability():
    study = run({"n": 10, "d": [0, 5]}, {"UMPBT": METHODS["UMPBT"]}, replicates=1000)
    title, header, _, certain = repr(study).splitlines()
    assert title == "Study of 1,000 replicates at each point, from seed 1"
    assert header.split()[:4] == ["n", "d", "method", "rate"]
    assert certain.split()[:8] == ["10", "5", "UMPBT", "1", "0.9963", "1", "0", "0"]
    assert repr(pickle.loads(pickle.dumps(study))) == repr(study)
    assert study.to_frame("polars").to_pandas().rate.tolist() == study.to_frame().rate.tolist()
    with pytest.raises(ValueError, match="read-only"):
        study.rate[0] = 1


@pytest.mark.parametrize(
    ("options", "error", "naming"),
    [
        ({"grid": {"n": [], "d": 0}}, ValueError, "has none"),
        ({"grid": {"n": range(10**12), "d": 0}}, ValueError, "from 1 to 100000 points"),
        ({"grid": {"n": range(1000), "d": range(1000)}}, ValueError, "from 1 to 100000 points"),
        ({"grid": {"n": [10, 10.0], "d": 0}}, ValueError, "n=10.0, d=0 twice"),
        ({"grid": {"n": {10, 20}, "d": 0}}, TypeError, "is a set"),
        ({"grid": {"n": [stats.norm()], "d": 0}}, TypeError, "label such levels with a dict"),
        ({"grid": {"rate": [1, 2]}}, ValueError, "own column 'rate'"),
        ({"grid": {1: [1, 2]}}, TypeError, "must be text"),
        ({"grid": [{"n": 5, "d": 0}, {"n": 5}]}, TypeError, "same keys"),
        ({"grid": [5, 10]}, TypeError, "grid must be a dict"),
        ({"grid": {"n": 5, "delta": 0}}, TypeError, "delta"),
        ({"methods": {}}, TypeError, "methods"),
        ({"methods": [METHODS["JZS"]]}, TypeError, "methods"),
        ({"methods": {"m": 3}}, TypeError, r"methods\['m'\]"),
        ({"methods": {"m": lambda x, **_: t_of(x)}}, TypeError, "needs gamma"),
        ({"methods": {"m": lambda x, **_: (t_of(x) > 2).astype(int)}, "gamma": 3}, TypeError, "gave integers"),
        ({"methods": {"m": lambda x, **_: [int(t > 2) for t in t_of(x)]}, "gamma": 3}, TypeError, "gave integers"),
        ({"methods": {"m": lambda x, **_: None}}, TypeError, "a method must give"),
        ({"methods": {"m": lambda x, **_: stats.ttest_1samp(x, 0, 1)}, "gamma": 3}, TypeError, "masked_invalid"),
        ({"methods": {"m": lambda x, **_: umpbt.from_z(x.mean(axis=0))}}, ValueError, r"16 replicates.*\(10,\)"),
        ({"methods": {"m": lambda x, **_: umpbt.from_z(x.mean())}}, ValueError, r"shape \(\)"),
        ({"methods": {"m": lambda x, **_: (x[:, 0] > 0, {"all": x})}}, ValueError, "summary 'all'"),
        ({"methods": {"m": lambda x, **_: (x[:, 0] > 0, {"rate": x[:, 0]})}}, ValueError, "summary's name"),
        ({"methods": {"m": lambda x, **_: (x[:, 0] > 0, {str(len(x)): x[:, 0]})}}, ValueError, "the same names"),
        *(({"gamma": value}, ValueError, "gamma") for value in (0.5, np.nan, np.inf)),
        ({"gamma": [3, 10]}, TypeError, "one number"),
        ({"batch": 0}, ValueError, "batch"),
        ({"replicates": 10**15}, ValueError, "replicates"),
    ],
)
def test_refusals(options, error, naming):
    with pytest.raises(error, match=naming):
        run(**options)


def test_questions_that_a_study_cannot_answer():
    study = run()
    for ask in study.mean, study.interval, lambda name: study.quantile(name, 0.5):
        with pytest.raises(ValueError, match="name must be"):
            ask("bias")
    with pytest.raises(ValueError, match="q must be from 0 to 1"):
        study.log_bf_quantile(50)


def test_a_sequential_test_agrees_with_its_recursion():
    plan = umpbt.sequential_design(umpbt.NormalMean, [10, 20, 30], prior=umpbt.priors.Normal(1), gamma=4)

    def means(rng, size, mean):
        return rng.normal(10 * mean, 10**0.5, (size, 3)).cumsum(axis=1) / plan.looks

    def trial(paths, mean):
        outcome = plan.test(paths)
        return outcome, {"n": outcome.n}

    study = umpbt.simulate_study(means, {"trial": trial}, {"mean": [0, 0.5]}, rng=1)
    rates = plan.evidence_rates([0, 0.5])
    assert_allclose([study.rate[:, 0], study.for_null[:, 0]], [rates.for_alternative, rates.for_null], atol=0.007)
    assert_allclose(study.mean("n")[:, 0], plan.expected_n([0, 0.5]), atol=0.12)
    unfinished = of_values(np.array([[0.4], [3]]), plan.test, gamma=None)
    assert (unfinished.rate, unfinished.failed) == (0.5, 1)


def test_pooled_studies_are_a_result_too():
    methods = {"pooled": lambda z: umpbt.combine(umpbt.NormalMean([1, 1, 1]), z)}
    study = umpbt.simulate_study(lambda rng, size: rng.normal(1, 1, (size, 3)), methods, rng=1)
    assert_allclose(study.rate, stats.ncx2.sf(stats.chi2.isf(0.05, 1), 1, 3), atol=0.007)
