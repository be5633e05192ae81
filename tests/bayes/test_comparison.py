"""The UMPBT beside its rivals."""

import pickle

import hostile
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats

import umpbt
from umpbt import bayes

TABLE = [[104, 140, 52], [116, 117, 52], [28, 39, 11], [28, 12, 8]]
BOUNDS = ["p-value bound", "likelihood-ratio bound"]


def greatest(function):
    return -optimize.minimize_scalar(lambda x: -function(np.exp(x)), bounds=(-25, 6), options={"xatol": 1e-9}).fun


def test_the_papers_table():
    comparison = bayes.compare(umpbt.contingency_test(TABLE))
    # Section 3.2.1, whose 3.02 for Albert's is an approximation; 2.99 is by quasi-Monte Carlo.
    published = {"UMPBT": 3.52, "gamma prior": 2.97, "Albert": 2.99, "empirical Dirichlet": 3.06}
    assert {name: round(comparison.bf[name], 2) for name in published} == published
    assert comparison.to_frame().bf.round(2)[list(published)].to_dict() == published
    assert all(name in repr(comparison) for name in [*published, "threshold gamma", "size alpha"])


@pytest.mark.parametrize(
    ("result", "names"),
    [
        (umpbt.from_chi2(9, 3), ["gamma prior", "moment prior", *BOUNDS]),
        (umpbt.goodness_of_fit_test([30, 14, 20]), ["gamma prior", "moment prior", *BOUNDS]),
        (umpbt.from_z(2), ["gamma prior", "moment prior", *BOUNDS]),
        (umpbt.from_t(2, df=9), ["moment prior", *BOUNDS]),
        (umpbt.from_f(4, dfn=2, dfd=9), ["moment prior", *BOUNDS]),
        (umpbt.from_t(2, df=9, alternative="greater"), BOUNDS[:1]),
        (umpbt.binomial_test(15, 20), BOUNDS[:1]),
    ],
)
def test_each_result_meets_the_rivals_that_apply(result, names):
    log_bf = bayes.compare(result).log_bf
    assert list(log_bf) == ["UMPBT", *names]
    assert log_bf["UMPBT"] == result.log_bf
    assert_allclose(log_bf["p-value bound"], -np.log(-np.e * result.pvalue * np.log(result.pvalue)), rtol=1e-12)


@pytest.mark.parametrize("y", [0, 0.7, 1.05, 1.5, 4, 30])
def test_rivals_are_at_their_greatest(y):
    chi2, f = bayes.compare(umpbt.from_chi2(3 * y, 3)).log_bf, bayes.compare(umpbt.from_f(y, dfn=3, dfd=8)).log_bf
    assert_allclose(chi2["moment prior"], greatest(lambda t: bayes.moment_prior_log_bf(3 * y, 3, t)), atol=1e-9)
    assert_allclose(f["moment prior"], greatest(lambda t: bayes.moment_prior_log_bf(y, 3, t, dfd=8)), atol=1e-9)
    ratio = greatest(lambda t: stats.ncf.logpdf(y, 3, 8, t) - stats.f.logpdf(y, 3, 8)) if y else 0
    assert_allclose(f["likelihood-ratio bound"], ratio, atol=1e-9)


def test_two_sided_z_and_t_are_their_squares():
    z = umpbt.NormalMean(4, 10, 6).design().test(1)
    pairs = (z, umpbt.from_chi2(9, 1)), (umpbt.from_t(-3, df=7), umpbt.from_f(9, dfn=1, dfd=7))
    for root, square in pairs:
        assert_allclose(*(bayes.compare(result).to_frame().log_bf.iloc[1:] for result in (root, square)), rtol=1e-12)


def test_hostile_statistics_give_numbers_and_missing_ones_nan():
    y = np.array([*hostile.MAGNITUDES, np.nan])
    for result in umpbt.from_chi2(y, 4), umpbt.from_f(y, dfn=4, dfd=6), umpbt.from_t(-y, df=3), umpbt.from_z(y):
        for name, log_bf in bayes.compare(result).log_bf.items():
            assert_array_equal(np.isnan(log_bf), np.isnan(y))
            assert np.isfinite(log_bf[y < 1e100]).all()
            assert name == "UMPBT" or (np.all(log_bf[:-1] > -1e-15) and log_bf[-2] == np.inf)
    assert bayes.compare(umpbt.from_chi2([], 4)).to_frame().empty


def test_arrays_keep_their_labels_and_cannot_be_changed():
    comparison = bayes.compare(umpbt.from_chi2(pd.Series([3, 12.654], ["a", "b"]), 6))
    assert round(comparison.to_frame().bf["gamma prior", "b"], 2) == 2.97
    for each in comparison, pickle.loads(pickle.dumps(comparison)):
        each.log_bf.clear()
        assert repr(each) == repr(comparison)
        assert not any(value.flags.writeable for value in each.log_bf.values())


def test_tables_with_totals_and_stacks():
    expected = bayes.compare(umpbt.contingency_test(TABLE)).log_bf
    framed = pd.DataFrame(TABLE, list("abcd")).assign(All=np.sum(TABLE, axis=1))
    assert bayes.compare(umpbt.contingency_test(framed)).log_bf == expected
    stack = [TABLE, np.zeros((4, 3))]
    for name, log_bf in bayes.compare(umpbt.contingency_test(stack)).log_bf.items():
        assert_allclose(log_bf, [expected[name], np.nan], rtol=1e-12)


def test_errors_name_their_cause():
    with pytest.raises(TypeError, match="not float"):
        bayes.compare(12.65)


def test_a_table_is_compared_as_it_was_when_tested_and_only_within_the_limits():
    table = np.array(TABLE)
    result = umpbt.contingency_test(table)
    table[:] = 1
    assert round(bayes.compare(result).bf["empirical Dirichlet"], 2) == 3.06
    assert "Albert" not in bayes.compare(umpbt.contingency_test(np.full((40, 40), 9))).bf
