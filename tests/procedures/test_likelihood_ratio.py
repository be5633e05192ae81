"""The likelihood-ratio test. `tools/check_likelihood_ratios.py` simulates its size for every class of fit."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import hostile
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose, assert_array_equal
from statsmodels.discrete.conditional_models import ConditionalLogit
from statsmodels.miscmodels.ordinal_model import OrderedModel

from umpbt import ChiSquared, FisherF, likelihood_ratio_test
from umpbt._interop.fits import READERS

# Many of these fits are meant to be bad ones, and statsmodels says so.
pytestmark = pytest.mark.filterwarnings(
    "ignore::statsmodels.tools.sm_exceptions.ModelWarning", "ignore:::statsmodels", "ignore:The design matrix"
)

FAMILIES, LOG = sm.families, sm.families.links.Log()
SPECTOR = sm.datasets.spector.load_pandas().data
FULL, REDUCED = "GRADE ~ GPA + TUCE + PSI", "GRADE ~ GPA"
TOOL = Path(__file__).parents[2] / "tools" / "check_likelihood_ratios.py"
CASES = runpy.run_path(str(TOOL))["cases"](np.random.default_rng(0), 100)


def make_data():
    rng = np.random.default_rng(3)
    group, (x, z) = np.repeat(np.arange(15), 8), rng.normal(size=(2, 120))
    y = rng.normal(size=15)[group] + (1 + rng.normal(size=15)[group]) * x + rng.normal(size=120)
    count, time = rng.negative_binomial(2, 0.3, 120), rng.exponential(size=120)
    return pd.DataFrame({"group": group, "x": x, "z": z, "y": y, "count": count, "time": time, "k": count % 2})


DATA = make_data()
WEIGHTS = DATA["count"] + 1


def logit(formula, data=SPECTOR, **options):
    return smf.logit(formula, data).fit(disp=False, **options)


def pair(model, response="y", fit=None, **settings):
    return [model(f"{response} ~ {terms}", DATA, **settings).fit(**fit or {}) for terms in ("x + z", "x")]


def mixed(formula="y ~ x", groups="group", **settings):
    return smf.mixedlm(formula, DATA, groups=groups, **settings).fit(reml=False)


def arima(*order, **settings):
    return sm.tsa.ARIMA(DATA["y"], order=order, **settings).fit()


def crossed(first, second):
    """The full model of one pair, and the reduced model of another."""
    return first[0], second[1]


class TestLogLikelihoods:
    def test_log_likelihoods(self):
        result = likelihood_ratio_test([-100, np.nan, -104, -1], [-104, -104, -104 + 1e-12, -np.inf], 2)
        assert_array_equal(result.statistic, [8, np.nan, 0, np.inf])
        assert_allclose(result.log_bf[0], 1.9946206000937636, 1e-13)  # mpmath

    @pytest.mark.parametrize(
        ("arguments", "message"),
        [
            (([-100, -100.001], -100, 2), r"full\[1\] is -100.001 .* swapped"),
            ((-100, -104), "df is needed"),
            ((-100, -104, 0), "df must be positive"),
            (([-1, -2], [-3, -4, -5], 1), "broadcast"),
            ((pd.Series([-1, -2], ["a", "b"]), pd.Series([-3, -4], ["b", "c"]), 1), "same labels"),
        ],
    )
    def test_refusals(self, arguments, message):
        with pytest.raises(ValueError, match=message):
            likelihood_ratio_test(*arguments)

    def test_hostile_numbers(self):
        for full, reduced in zip(*(values.tolist() for values in hostile.grid(2)), strict=True):
            if full - reduced < -0.1:
                with pytest.raises(ValueError, match="swapped"):
                    likelihood_ratio_test(full, reduced, 2)
            else:
                assert_array_equal(likelihood_ratio_test(full, reduced, 2).statistic, max(2 * (full - reduced), 0))
        for held in hostile.layouts([-1, -2]).values():
            assert_array_equal(likelihood_ratio_test(held, np.array(-3), 1).statistic, [4, 2])
        assert likelihood_ratio_test([], [], 1).bf.shape == (0,)


@pytest.mark.parametrize("name", CASES)
def test_agrees_with_statsmodels_on_every_class(name):
    full, reduced = CASES[name](4), CASES[name](2)
    result = likelihood_ratio_test(full, reduced)
    df = np.size(full.params) - np.size(reduced.params)
    if hasattr(full, "compare_f_test"):
        assert_allclose([result.statistic, result.pvalue, df], full.compare_f_test(reduced), 1e-9)
    elif hasattr(full, "deviance") and full.scale != 1:
        known = "known" in name
        assert result.design.model == (ChiSquared(df) if known else FisherF(df, full.df_resid))
        assert_allclose(result.statistic * (1 if known else df), (reduced.deviance - full.deviance) / full.scale, 1e-6)
    else:
        assert result.design.model == ChiSquared(df)
        assert_allclose(result.statistic, 2 * (full.llf - reduced.llf), 1e-9)


def test_every_supported_class_is_simulated():
    assert {type(fit(2).model).__name__ for fit in CASES.values()} == set(READERS)


def test_an_estimated_scale_keeps_the_size(rng):
    x, family = sm.add_constant(rng.normal(size=100)), FAMILIES.Gamma(LOG)
    draws = rng.lognormal(size=(150, 100))
    rejected = [likelihood_ratio_test(*(sm.GLM(y, x[:, :k], family).fit() for k in (2, 1))).reject for y in draws]
    assert np.mean(rejected) < 0.12


def test_collinear_and_recoded_predictors():
    full = smf.ols(FULL + " + I(2 * PSI)", SPECTOR).fit()
    for terms in ("GPA - 1", "I(1e6 * GPA + 1e7)", "I(GPA + TUCE)"):
        reduced = smf.ols(f"GRADE ~ {terms}", SPECTOR).fit()
        assert_allclose(likelihood_ratio_test(full, reduced).pvalue, full.compare_f_test(reduced)[1])


def test_rows_without_weight_do_not_count():
    fits = pair(smf.wls, weights=np.arange(120) >= 100)
    full, reduced = (smf.ols(fit.model.formula, DATA[100:]).fit() for fit in fits)
    assert_allclose(likelihood_ratio_test(*fits).pvalue, full.compare_f_test(reduced)[1])


def test_frequency_weights_are_repeated_rows():
    fits = pair(smf.glm, freq_weights=WEIGHTS)
    full, reduced = (smf.ols(fit.model.formula, DATA.loc[DATA.index.repeat(WEIGHTS)]).fit() for fit in fits)
    assert_allclose(likelihood_ratio_test(*fits).pvalue, full.compare_f_test(reduced)[1])


@pytest.mark.parametrize(
    ("model", "same"),
    [
        (lambda: pair(smf.ols), lambda: pair(smf.glm)),
        (lambda: pair(smf.wls, weights=WEIGHTS), lambda: pair(smf.gls, sigma=1 / WEIGHTS)),
        (lambda: pair(smf.wls, weights=WEIGHTS), lambda: pair(smf.glm, var_weights=WEIGHTS)),
        (lambda: pair(smf.logit, "k"), lambda: pair(smf.glm, "k", family=FAMILIES.Binomial())),
        (
            lambda: pair(smf.poisson, "count", exposure=DATA["time"]),
            lambda: pair(smf.glm, "count", family=FAMILIES.Poisson(), offset=np.log(DATA["time"])),
        ),
        (
            lambda: pair(smf.ols, fit={"cov_type": "fixed scale", "cov_kwds": {"scale": 2}}),
            lambda: pair(smf.glm, fit={"scale": 2}),
        ),
    ],
)
def test_one_model_under_two_names(model, same):
    assert_allclose(likelihood_ratio_test(*crossed(model(), same())).log_bf, likelihood_ratio_test(*model()).log_bf)


def test_counts_every_kind_of_constraint():
    glm, poisson = smf.glm(FULL, SPECTOR, family=FAMILIES.Binomial()), smf.poisson("count ~ x + z", DATA)
    trials = smf.glm("count + I(k + 1) ~ x + z", DATA, family=FAMILIES.Binomial())
    halves = {"half": "0 + C(k)"}
    for full, reduced, df in [
        (glm.fit(), glm.fit_constrained("TUCE = 0, PSI = 1"), 2),
        (trials.fit(), trials.fit_constrained("z = 0"), 1),
        (poisson.fit(), poisson.fit_constrained("x = z"), 1),
        (poisson.fit(), smf.poisson("count ~ x", DATA, offset=0.1 * DATA["z"]).fit(), 1),
        (mixed(re_formula="~x"), mixed(), 2),
        (mixed("y ~ x + z", vc_formula=halves), mixed(vc_formula=halves), 1),
        (arima(3, 0, 0), arima(1, 0, 0, trend="n"), 3),
        (arima(1, 1, 1, exog=DATA["x"]), arima(0, 1, 1), 2),
        (*(OrderedModel(DATA["count"] % 3, x).fit(method="bfgs") for x in (DATA[["x", "z"]], None)), 2),
    ]:
        result = likelihood_ratio_test(full, reduced)
        assert_allclose([result.statistic, result.df], [2 * (full.llf - reduced.llf), df], 1e-7)


def cox(**settings):
    return pair(smf.phreg, "time", **settings)


def emptied():
    fits = pair(smf.ols)
    fits[0].remove_data()
    return fits


REFUSED = [
    ("swapped", lambda: (logit(REDUCED), logit(FULL))),
    ("31 rows and reduced to 32", lambda: (logit(FULL, SPECTOR[1:]), logit(REDUCED))),
    ("different responses", lambda: (logit(FULL), logit("PSI ~ GPA"))),
    ("different responses", lambda: crossed(pair(smf.ols, "I(y / 1e12)"), pair(smf.ols, "I(count / 1e12)"))),
    ("another order", lambda: (logit(FULL), logit(REDUCED, SPECTOR[::-1]))),
    ("do not differ in df", lambda: (logit(REDUCED), logit("GRADE ~ PSI"))),
    ("not nested.*predictors", lambda: (logit("GRADE ~ GPA + PSI"), logit("GRADE ~ TUCE"))),
    ("not nested.*predictors", lambda: (logit(FULL + " - 1"), logit(REDUCED))),
    ("not nested.*offset", lambda: crossed(pair(smf.poisson, "count", exposure=WEIGHTS), pair(smf.poisson, "count"))),
    ("not nested.*random effects", lambda: (mixed("y ~ x + z", re_formula="~0 + x"), mixed())),
    (
        "not nested.*variance components",
        lambda: (mixed("y ~ x + z", vc_formula={"v": "0 + x"}), mixed(vc_formula={"v": "0 + C(k)"})),
    ),
    ("not nested.*lags", lambda: (arima(2, 0, 0), arima(0, 0, 1))),
    (
        "not nested.*inflation",
        lambda: crossed(
            *(pair(sm.ZeroInflatedPoisson.from_formula, "count", {"maxiter": 200}, exog_infl=DATA[[x]]) for x in "xz")
        ),
    ),
    ("both AR and MA", lambda: (arima(1, 0, 1), arima(0, 0, 0))),
    ("did not converge", lambda: (logit(FULL, maxiter=2), logit(REDUCED))),
    ("did not converge", lambda: pair(smf.glm, "count", {"maxiter": 1}, family=FAMILIES.Poisson())),
    ("did not converge", lambda: pair(smf.phreg, "time", {"maxiter": 0, "method": "bfgs"})),
    ("regularised", lambda: (smf.logit(FULL, SPECTOR).fit_regularized(alpha=0.1), logit(REDUCED))),
    ("regularised", lambda: [smf.ols(f, SPECTOR).fit_regularized(alpha=0.1) for f in (FULL, REDUCED)]),
    ("regularised", lambda: [smf.ols(f, SPECTOR).fit_regularized(alpha=0.01, refit=True) for f in (FULL, REDUCED)]),
    ("different families", lambda: crossed(pair(smf.negativebinomial, "count"), pair(smf.poisson, "count"))),
    ("different families", lambda: (mixed(), smf.ols("y ~ x", DATA).fit())),
    (
        "different families",
        lambda: crossed(*(pair(smf.negativebinomial, "count", loglike_method=way) for way in ("nb1", "nb2"))),
    ),
    (
        "different families",
        lambda: crossed(*(pair(smf.glm, "count", family=FAMILIES.NegativeBinomial(alpha=a)) for a in (1, 2))),
    ),
    ("different links", lambda: crossed(pair(smf.logit, "k"), pair(smf.probit, "k"))),
    (
        "different links",
        lambda: [
            OrderedModel(DATA["k"], DATA[x], distr=link).fit() for x, link in [(["x", "z"], "logit"), (["x"], "probit")]
        ],
    ),
    ("different weights", lambda: crossed(pair(smf.wls, weights=WEIGHTS), pair(smf.ols))),
    ("different weights", lambda: crossed(pair(smf.glm, var_weights=WEIGHTS), pair(smf.glm, freq_weights=WEIGHTS))),
    ("different scales", lambda: crossed(pair(smf.glm, fit={"scale": 2}), pair(smf.glm))),
    ("different groups", lambda: (mixed("y ~ x + z"), mixed(groups=DATA["group"] // 2))),
    (
        "different groups",
        lambda: [
            ConditionalLogit(DATA["k"], DATA[x], groups=DATA["group"] // len(x)).fit() for x in (["x", "z"], ["x"])
        ],
    ),
    ("different strata", lambda: crossed(cox(strata=DATA["k"]), cox())),
    ("different status", lambda: crossed(cox(status=DATA["k"]), cox())),
    ("different entry", lambda: crossed(cox(entry=DATA["time"] / 2), cox())),
    ("different rules for ties", lambda: crossed(cox(ties="efron"), cox())),
    ("different differencing", lambda: (arima(2, 0, 0), arima(1, 1, 0))),
    ("different initial states", lambda: [arima(lags, 0, 0, enforce_stationarity=False) for lags in (3, 1)]),
    ("default method", lambda: [sm.tsa.ARIMA(DATA["y"], order=(lags, 0, 0)).fit(method="burg") for lags in (3, 1)]),
    ("REML", lambda: pair(smf.mixedlm, groups="group")),
    ("robust", lambda: pair(smf.ols, fit={"cov_type": "HC1"})),
    ("robust", lambda: pair(smf.glm, fit={"cov_type": "cluster", "cov_kwds": {"groups": DATA["group"]}})),
    ("robust", lambda: pair(smf.phreg, "time", {"groups": DATA["group"]})),
    ("not counts", lambda: pair(smf.poisson, "time")),
    ("fits its rows exactly", lambda: [smf.ols(f"y ~ {terms}", DATA[:2]).fit() for terms in "x1"]),
    ("data removed", emptied),
    ("fit of GEE", lambda: [smf.gee(f"y ~ {terms}", "group", DATA).fit() for terms in "x1"]),
    ("fit of RLM", lambda: pair(smf.rlm)),
    ("fit of QuantReg", lambda: pair(smf.quantreg)),
    ("fit of UnobservedComponents", lambda: [sm.tsa.UnobservedComponents(DATA["y"], "llevel").fit()] * 2),
    ("fit of SimpleNamespace", lambda: (SimpleNamespace(llf=-3), SimpleNamespace(llf=-5))),
]


@pytest.mark.parametrize(("message", "make"), REFUSED, ids=[message for message, _ in REFUSED])
def test_refuses_with_a_pointer_to_the_two_numbers(message, make):
    full, reduced = make()
    with pytest.raises(ValueError, match=rf"{message}.*likelihood_ratio_test\(full.llf, reduced.llf, df\)"):
        likelihood_ratio_test(full, reduced)


def test_refuses_one_fit_and_one_number():
    with pytest.raises(TypeError, match="one of each"):
        likelihood_ratio_test(logit(FULL), -20, 2)
