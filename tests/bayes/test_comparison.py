"""The UMPBT beside its rivals."""

import pickle

import hostile
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from published import CANCER
from scipy import integrate, optimize, stats

import umpbt
from umpbt import bayes

BOUNDS = ["p-value bound", "likelihood-ratio bound"]


def greatest(function):
    """The maximum over a positive argument."""
    return -optimize.minimize_scalar(lambda x: -function(np.exp(x)), bounds=(-25, 6), options={"xatol": 1e-9}).fun


def test_the_papers_table():
    comparison = bayes.compare(umpbt.contingency_test(CANCER))
    # Section 3.2.1, whose 3.02 for Albert's is an approximation; 2.99 is by quasi-Monte Carlo.
    published = {"UMPBT": 3.52, "gamma prior": 2.97, "Albert": 2.99, "empirical Dirichlet": 3.06}
    assert {name: round(comparison.bf[name], 2) for name in published} == published
    assert comparison.to_frame().bf.round(2)[list(published)].to_dict() == published
    assert all(name in repr(comparison) for name in [*published, "threshold gamma", "size alpha"])


@pytest.mark.parametrize(
    ("result", "names"),
    [
        (umpbt.from_chi2(9, 3), ["gamma prior", "moment prior", *BOUNDS]),
        (umpbt.goodness_of_fit_test([30, 14, 20]), ["gamma prior", "moment prior", *BOUNDS, "BIC"]),
        (umpbt.from_z(2), ["gamma prior", "moment prior", *BOUNDS]),
        (umpbt.from_t(2, df=9), ["moment prior", *BOUNDS]),
        (umpbt.from_f(4, dfn=2, dfd=9), ["moment prior", *BOUNDS]),
        (umpbt.from_t(2, df=9, alternative="greater"), BOUNDS[:1]),
        (umpbt.binomial_test(15, 20), [BOUNDS[0], "Beta", "BIC"]),
        (umpbt.from_r(0.4, 30), [BOUNDS[0], "Beta", "BIC"]),
        (umpbt.poisson_test(9, 1, 3), BOUNDS[:1]),
        (umpbt.fisher_test([[8, 4], [2, 13]]), [BOUNDS[0], "Gunel-Dickey", "BIC"]),
        (umpbt.fisher_test([[8, 4], [2, 13]], alternative="greater"), [BOUNDS[0], "BIC"]),
        (umpbt.CohensD(20).design().test(2), ["moment prior", *BOUNDS, "JZS", "BIC"]),
        (umpbt.CohensF(30, 2).design().test(4), ["moment prior", *BOUNDS, "Zellner-Siow", "BIC"]),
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
        assert_allclose(
            *(bayes.compare(result).to_frame().query("kind == 'maximised'").log_bf for result in (root, square)),
            rtol=1e-12,
        )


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
    expected = bayes.compare(umpbt.contingency_test(CANCER)).log_bf
    framed = pd.DataFrame(CANCER, list("abcd")).assign(All=np.sum(CANCER, axis=1))
    assert bayes.compare(umpbt.contingency_test(framed)).log_bf == expected
    stack = [CANCER, np.zeros((4, 3))]
    for name, log_bf in bayes.compare(umpbt.contingency_test(stack)).log_bf.items():
        assert_allclose(log_bf, [expected[name], np.nan], rtol=1e-12)


def test_errors_name_their_cause():
    with pytest.raises(TypeError, match="not float"):
        bayes.compare(12.65)


def test_a_table_is_compared_as_it_was_when_tested_and_only_within_the_limits():
    table = np.array(CANCER)
    result = umpbt.contingency_test(table)
    table[:] = 1
    assert round(bayes.compare(result).bf["empirical Dirichlet"], 2) == 3.06
    assert "Albert" not in bayes.compare(umpbt.contingency_test(np.full((40, 40), 9))).bf


def test_fixed_priors_stand_apart_from_the_maximised():
    comparison = bayes.compare(umpbt.contingency_test(CANCER))
    assert_allclose(comparison.log_bf["Gunel-Dickey"], -4.937459412953371)  # the R package BayesFactor
    assert_allclose(comparison.log_bf["BIC"], (stats.chi2_contingency(CANCER).statistic - 6 * np.log(707)) / 2)
    assert comparison.to_frame().kind.tolist() == ["own", *["maximised"] * 6, "fixed", "fixed"]
    maximised, fixed = repr(comparison).split("Fixed default priors")
    assert "Albert" in maximised
    assert "Gunel-Dickey" in fixed
    assert "needs n" not in fixed


def test_gunel_dickey_is_for_the_table_as_it_was_tested():
    padded = bayes.compare(umpbt.contingency_test(np.pad(CANCER, 1), margins=False)).log_bf
    assert_allclose(padded["Gunel-Dickey"], -4.937459412953371)
    exact = bayes.compare(umpbt.fisher_test([[[162, 196], [110, 247]], [[1, np.nan], [2, 3]]])).log_bf
    assert_allclose(exact["Gunel-Dickey"], [5.921937508156477, np.nan])  # the R package BayesFactor


@pytest.mark.parametrize(("alternative", "ends"), [("two-sided", (-9, 9)), ("greater", (0, 9)), ("less", (-9, 0))])
def test_fixed_priors_are_on_the_results_side(alternative, ends):
    def mean_of(likelihood_ratio, prior, low, high, share):
        return integrate.quad(lambda x: likelihood_ratio(x) * prior.pdf(x), low, high, epsrel=1e-10)[0] / share

    share = 1 if alternative == "two-sided" else 0.5
    bf = bayes.compare(umpbt.CohensD(18, 18).design(alternative=alternative).test(2.3)).bf
    jzs = mean_of(lambda d: stats.nct.pdf(2.3, 34, 3 * d), stats.cauchy(0, 2**-0.5), *np.divide(ends, 3), share)
    assert_allclose(bf["JZS"], jzs / stats.t.pdf(2.3, 34), rtol=1e-7)
    bf = bayes.compare(umpbt.binomial_test(15, 20, alternative=alternative)).bf
    beta = mean_of(lambda p: p**15 * (1 - p) ** 5 * 2**20, stats.uniform(), *np.divide(ends, 18) + 0.5, share)
    assert_allclose(bf["Beta"], beta, rtol=1e-9)
    # For a normal mean the BIC is exact under a flat prior of the height of the unit-information one.
    bf = bayes.compare(umpbt.NormalMean(25).design(alternative=alternative).test(0.4)).bf
    flat = stats.uniform(-9, 18)
    bic = mean_of(lambda mu: np.exp(25 * mu * (0.4 - mu / 2)), flat, *ends, share) * 18 * stats.norm.pdf(0)
    assert_allclose(bf["BIC"], bic, rtol=1e-9)


def test_zellner_siow_averages_the_g_prior():
    def given(g):
        return stats.f.pdf(4, 2, 27, scale=1 + g) * stats.invgamma.pdf(g, 0.5, scale=30 / 2)

    expected = integrate.quad(given, 0, np.inf)[0] / stats.f.pdf(4, 2, 27)
    assert_allclose(bayes.compare(umpbt.CohensF(30, 2).design().test(4)).bf["Zellner-Siow"], expected, rtol=1e-8)


def test_bic_comes_from_the_likelihoods_of_the_data(rng):
    import statsmodels.api as sm

    x, group = rng.normal(size=(30, 2)), np.arange(30) < 12
    y = x[:, 0] + rng.normal(size=30)
    null, one, two, groups = (sm.OLS(y, np.c_[np.ones(30), part]).fit() for part in (x[:, :0], x[:, 0], x, 1 * group))
    times, counts = rng.exponential(3, 30), [30, 14, 20]
    rayleigh = umpbt.ExponentialFamily(lambda s: -0.5 / s**2, lambda s: 2 * np.log(s), 1, n=30, bounds=(0, np.inf))
    gains = {
        umpbt.from_r(stats.pearsonr(x[:, 0], y).statistic, 30): one.llf - null.llf,
        umpbt.CohensD(12, 18).design().test(groups.tvalues[1]): groups.llf - null.llf,
        umpbt.CohensF(30, 2).design().test(two.fvalue): two.llf - null.llf - np.log(30) / 2,
        umpbt.binomial_test(30, 30, 0.9): -30 * np.log(0.9),
        umpbt.Exponential(30, 2).design().test(times.sum()): (
            stats.expon.logpdf(times, scale=times.mean()) - stats.expon.logpdf(times, scale=2)
        ).sum(),
        umpbt.Exponential(30, 2).design().test(0): np.inf,
        rayleigh.design(gamma=3).test(60): 0,
        umpbt.CohensW(30, 1).design().test(5): 2.5,
    }
    for result, gain in gains.items():
        assert_allclose(bayes.compare(result).log_bf["BIC"], gain - np.log(30) / 2, rtol=1e-10)
    fit = bayes.compare(umpbt.goodness_of_fit_test([counts, [1, 2, 4]])).log_bf["BIC"]
    assert_allclose(fit, stats.chisquare([counts, [1, 2, 4]], axis=1).statistic / 2 - np.log([64, 7]))


@pytest.mark.parametrize(
    ("result", "names", "model"),
    [
        (umpbt.from_t(2, 9), ["JZS", "BIC"], "CohensD"),
        (umpbt.from_f(4, 2, 9), ["Zellner-Siow", "BIC"], "CohensF"),
        (umpbt.from_chi2(9, 3), ["BIC"], "CohensW"),
        (umpbt.from_z(2), ["BIC"], "NormalMean"),
    ],
)
def test_the_report_says_what_needs_a_sample_size(result, names, model):
    comparison = bayes.compare(result)
    advice = [line.split() for line in repr(comparison).splitlines() if "needs n" in line and model in line]
    assert [words[0] for words in advice] == names
    assert not set(names) & set(comparison.bf)


def test_a_result_with_a_prior_meets_the_umpbt_at_its_threshold():
    model, prior = umpbt.NormalMean(25), umpbt.priors.Normal([0.5, 2])
    result = model.design(prior=prior, gamma=np.exp(2), alternative="greater").test(0.5)
    comparison = bayes.compare(result)
    assert comparison.kind == {"chosen prior": "own", "p-value bound": "maximised", "UMPBT": "fixed", "BIC": "fixed"}
    assert_array_equal(comparison.log_bf["chosen prior"], result.log_bf)
    assert_allclose(comparison.log_bf["UMPBT"], [2 * 2.5 - 2] * 2)  # its z is √(2 log γ) = 2
    assert "Normal(scale=" in repr(comparison)
    assert "UMPBT" not in bayes.compare(model.design(prior=prior, gamma=1).test(0.5)).bf
