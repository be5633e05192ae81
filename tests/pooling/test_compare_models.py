"""Posterior probabilities of fitted models and of bare statistics."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import integrate, special, stats

import umpbt
from umpbt import compare_models, priors

DATA = sm.datasets.spector.load_pandas().data
TERMS = "GPA", "1", "TUCE + PSI", "GPA + TUCE + PSI"


def logit(terms, data=DATA):
    return smf.logit(f"GRADE ~ {terms}", data).fit(disp=False)


def test_logistic_regressions_get_johnsons_factor():
    fits = [logit(terms) for terms in TERMS]
    expected = [32 / 33 * (fit.llf - fits[1].llf) - fit.df_model / 2 * np.log(33) for fit in fits]
    found = compare_models(fits, prior=priors.GPrior(32))
    assert_allclose(found.log_bf, expected, 1e-12)
    assert_allclose(found.posterior, special.softmax(expected), 1e-12)
    assert found.names == [f"GRADE ~ {terms}" for terms in TERMS]
    assert found.best == found.to_frame()["posterior"].idxmax() == found.names[np.argmax(expected)]
    assert found.best in repr(found)


def test_linear_models_get_zellner_and_siows_by_default():
    fits = [smf.ols(f"GRADE ~ {terms}", DATA).fit() for terms in TERMS]

    def factor(fit):
        def integrand(g):
            ratio = (1 + g) ** (fit.df_resid / 2) * (1 + g * (1 - fit.rsquared)) ** (-31 / 2)
            return ratio * stats.invgamma.pdf(g, 0.5, scale=16)

        return integrate.quad(lambda s: integrand(np.exp(s)) * np.exp(s), -5, 40, epsrel=1e-11)[0]

    assert_allclose(compare_models(fits).bf, [factor(fit) for fit in fits], 1e-7)


def test_it_agrees_with_the_search_over_subsets():
    found = umpbt.select_variables(DATA, "GRADE", always="GPA", model_prior="uniform")
    fits = [smf.ols(f"GRADE ~ {' + '.join(model)}", DATA).fit() for model in found.models]
    assert_allclose(compare_models(fits).posterior, found.posterior, 1e-10)


def test_an_estimated_scale_ranks_by_deviance(rng):
    data = pd.DataFrame(rng.normal(size=(80, 9)), columns=list("abcdefghi"))
    data["y"] = rng.gamma(2, np.exp(data["a"]))
    family = sm.families.Gamma(sm.families.links.Log())
    fits = [smf.glm(f"y ~ {terms}", data, family=family).fit() for terms in ["1", *(f"a + {x}" for x in "bcdefghi")]]
    assert np.argsort(-compare_models(fits).log_bf).tolist() == np.argsort([fit.deviance for fit in fits]).tolist()
    f = (fits[0].deviance - fits[1].deviance) / 2 / fits[1].scale
    assert_allclose(compare_models(fits[:2]).statistic, [0, f], 1e-12)


def test_grouped_rows_count_as_their_observations(rng):
    rows = pd.DataFrame({"x": rng.integers(0, 4, 300)})
    rows["y"] = (rng.random(300) < 0.3 + 0.1 * rows["x"]).astype(int)
    cells = rows.value_counts().reset_index()
    groups = rows.groupby("x")["y"].agg(yes="sum", no=lambda y: (1 - y).sum()).reset_index()
    binomial, terms = sm.families.Binomial, ("1", "x")
    expected = compare_models([smf.logit(f"y ~ {each}", rows).fit(disp=False) for each in terms]).log_bf
    weighted = [smf.glm(f"y ~ {each}", cells, family=binomial(), freq_weights=cells["count"]).fit() for each in terms]
    grouped = [smf.glm(f"yes + no ~ {each}", groups, family=binomial()).fit() for each in terms]
    assert_allclose(compare_models(weighted).log_bf, expected, 1e-8)
    assert_allclose(compare_models(grouped).log_bf, expected, 1e-8)


def test_a_few_more_points_of_chi_squared_do_not_buy_four_parameters():
    assert compare_models([400, 404], df=[1, 5], n=1000).posterior[0] > 0.999


def test_statistics_may_be_named():
    found = compare_models({"null": 0, "age": 9.1}, df={"age": 1, "null": 0}, n=200, prior=priors.GPrior(200))
    assert found.best == "age"
    assert_allclose(found.log_bf, [0, 9.1 / 2 * 200 / 201 - np.log(201) / 2])


@pytest.mark.filterwarnings("ignore:Passing several requirements")  # statsmodels' use of NumPy
def test_time_series_named_by_their_orders(rng):
    y = rng.normal(size=80)
    fits = {order: sm.tsa.ARIMA(y, order=order).fit() for order in [(0, 0, 0), (1, 0, 0), (0, 0, 2)]}
    frame = compare_models(fits).to_frame()
    assert frame.index.tolist() == list(fits)
    assert_allclose(frame["statistic"], [2 * (fit.llf - fits[0, 0, 0].llf) for fit in fits.values()], 1e-10)


def test_bare_f_statistics():
    f, df = np.array([0, 9.0, 5.5]), np.array([0, 1, 3])
    dfd = 49 - df
    expected = dfd / 2 * np.log(51) - 49 / 2 * np.log1p(50 / (1 + f * df / dfd))
    assert_allclose(compare_models(f, df, 50, dfd=dfd, prior=priors.GPrior(50)).log_bf, expected, atol=1e-13)


def test_prior_weights_are_aligned_by_name():
    fits = {"none": logit("1"), "grades": logit("GPA"), "course": logit("PSI")}
    odds = compare_models(fits).bf * [6, 3, 0]
    by_name = {"course": 0, "none": 6, "grades": 3}
    for weights in [6, 3, 0], by_name, pd.Series(by_name):
        assert_allclose(compare_models(fits, prior_weights=weights).posterior, odds / odds.sum(), 1e-13)
    with pytest.raises(ValueError, match="same labels"):
        compare_models(fits, prior_weights={"none": 1, "grades": 1, "other": 1})


def test_leading_axes_missing_and_infinite_statistics():
    y = [[0, 6, 7], [0, np.nan, 7], [0, np.inf, 7], [0, np.inf, np.inf], [np.nan] * 3, [0, 1e5, 1e5]]
    found = compare_models(y, df=[0, 1, 2], n=100)
    assert_allclose(found.posterior[0], compare_models(y[0], [0, 1, 2], 100).posterior, 1e-15)
    assert_allclose(found.posterior[1, ::2], compare_models([0, 7], [0, 2], 100).posterior, 1e-15)
    assert_allclose(found.posterior[2:5], [[0, 1, 0], [0, np.nan, np.nan], [np.nan] * 3])
    assert_allclose(found.posterior[5].sum(), 1)
    assert found.best[[2, 4]].tolist() == [1, None]
    assert found.to_frame("polars").height == 18


@pytest.mark.parametrize(
    ("fits", "message"),
    [
        (lambda: [logit("GPA"), logit("TUCE + PSI")], "'GRADE ~ GPA' is not nested in model 'GRADE ~ TUCE"),
        (lambda: [logit("GPA"), logit("PSI")], "do not differ in df"),
        (lambda: [logit("1"), logit("GPA", DATA[1:])], "32 rows"),
        (lambda: [logit("1"), smf.ols("GRADE ~ GPA", DATA).fit()], "different families"),
        (
            lambda: {"a": logit("1"), "b": smf.logit("GRADE ~ GPA", DATA).fit(disp=0, cov_type="HC0")},
            "'b' has a robust",
        ),
        (lambda: [logit("1")], "at least two"),
    ],
)
def test_fits_that_cannot_be_compared(fits, message):
    with pytest.raises(ValueError, match=message):
        compare_models(fits())


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"n": None}, TypeError, "df and n"),
        ({"df": [0, 1]}, ValueError, "0 where df is 0"),
        ({"df": [1, 2, 3]}, ValueError, "broadcast"),
        ({"n": [50, 60]}, ValueError, "same for every model"),
        ({"fits": [-1, 2]}, ValueError, "at least 0"),
        ({"prior": priors.GPrior()}, ValueError, "needs a g"),
        ({"prior": priors.GPrior([10, 20])}, ValueError, "one number"),
        ({"prior_weights": [0, 0]}, ValueError, "all be 0"),
        ({"prior_weights": [-1, 2]}, ValueError, "prior_weights must be at least 0"),
    ],
)
def test_bad_statistics(options, error, message):
    with pytest.raises(error, match=message):
        compare_models(**{"fits": [3, 4], "df": [1, 2], "n": 50} | options)
