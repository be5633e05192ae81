"""`from_result` on the common results of SciPy, statsmodels and pingouin."""

import itertools
import warnings

import numpy as np
import pytest
import survey
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar

from umpbt import from_result

DATA = [survey.Data(0), survey.Data(1, effect=1)]
SINCE = {
    "f_oneway, Welch": ("scipy", "1.16"),
    "pg.mixed_anova": ("pingouin", "0.7"),  # before, its corrected p-value was that of another F
}


def skip_if_too_old(name):
    if name in SINCE:
        pytest.importorskip(*SINCE[name])


def run(test, data):
    """The other libraries' warnings are not ours to fail on."""
    with warnings.catch_warnings(record=True):
        warnings.simplefilter("ignore")
        return test(data)


def check(name, data):
    test, model, *more = survey.READ[name]
    ours = from_result(run(test, data))
    found = ours.design.model
    assert ours.design.alternative == (more[0] if more and more[0] else "greater")
    model = model(data) if model is survey.welch else model
    kind = model if isinstance(model, type) else type(model)
    assert type(found) is kind
    names = [name for name in ("df", "dfn", "dfd", "n", "p0") if hasattr(found, name)]
    expected = more[1:] if model is kind else [getattr(model, name) for name in names]
    for name, value in zip(names, expected, strict=False):
        tested = ~np.isnan(ours.statistic)
        assert_allclose(*(np.broadcast_to(df, tested.shape)[tested] for df in (getattr(found, name), value)), 1e-12)
    assert np.array_equal(np.isnan(ours.log_bf), np.isnan(ours.statistic))
    assert not np.isnan(ours.log_bf).all()


@pytest.mark.parametrize("name", survey.READ)
def test_is_read_unaided(name):
    skip_if_too_old(name)
    for data in DATA:
        check(name, data)


@pytest.mark.parametrize("name", survey.TOO_LITTLE | survey.OTHER)
def test_is_told_what_to_call(name):
    skip_if_too_old(name)
    test, advice = (survey.TOO_LITTLE | survey.OTHER)[name]
    for data in DATA:
        theirs = run(test, data)
        with pytest.raises((ValueError, TypeError), match=advice):
            from_result(theirs)


def small_exact_tests():
    """Every outcome at the sizes where p-values are such simple fractions that t or F could give them."""
    for side in ("two-sided", "greater"):
        for order in (*itertools.permutations(range(3)), *itertools.permutations(range(4))):
            yield stats.kendalltau(range(len(order)), order, alternative=side)
        for cells in itertools.product(range(4), repeat=4):
            yield stats.fisher_exact(np.reshape(cells, (2, 2)), side)
        for first in itertools.combinations(range(7), 3):
            yield stats.mannwhitneyu(first, list(set(range(7)) - set(first)), alternative=side)
    for b, c in itertools.combinations(range(12), 2):
        yield mcnemar([[1, b], [c, 1]])


def random_rank_tests(rng):
    for n in rng.integers(5, 300, 25):
        a, b = rng.normal([[0], [rng.uniform(0, 1)]], size=(2, n))
        yield from (test(a, b) for test in (stats.mannwhitneyu, stats.wilcoxon, stats.ks_2samp))
        yield stats.kendalltau(a, a * rng.uniform() + b)
        yield stats.fisher_exact(rng.integers(1, n, (2, 2)))


def test_other_tests_are_not_misread_by_chance(rng):
    """Not even as bare pairs, without the type that would give them away."""
    pairs = {(theirs.statistic, theirs.pvalue) for theirs in (*small_exact_tests(), *random_rank_tests(rng))}
    pairs.add((0.9556879748908573, 0.5949365919951064))  # Shapiro's W, with the p-value of F(128, 8) to ten digits
    for pair in pairs:
        with pytest.raises(ValueError, match="call"):
            from_result(pair)
