"""Simulate the size of `likelihood_ratio_test` for every class of fit that it supports.

Usage: python tools/check_likelihood_ratios.py [--replicates N] [--rows N] [PATTERN]

Each case fits a true reduced model and a full one with two predictors of noise, or one more lag. The exit status
is 1 if some rate of rejection at α = 0.05 is significantly above 0.065, which allows for the χ² approximation.
"""

import argparse
import sys
import warnings

import numpy as np
import statsmodels.api as sm
from scipy import linalg, signal, special, stats
from statsmodels.discrete.conditional_models import ConditionalLogit
from statsmodels.miscmodels.ordinal_model import OrderedModel
from statsmodels.othermod.betareg import BetaModel

import umpbt

FAMILIES, LOG = sm.families, sm.families.links.Log()
QUIET = {"disp": False, "maxiter": 500}


def cases(rng, rows):
    """For each case a function that fits the full model given 4, and the reduced one given 2, to the same draw."""
    x = sm.add_constant(rng.normal(size=(rows, 3)))
    linear, noise, weights = 0.5 + 0.4 * x[:, 1], rng.normal(size=rows), rng.uniform(0.5, 3, rows)
    mean, chance, groups = np.exp(linear), special.expit(linear), np.arange(rows) // 5
    series = signal.lfilter([1], [1, -0.5], noise)
    sigma = linalg.toeplitz(0.5 ** np.arange(rows))
    binary, probit = rng.binomial(1, chance), (linear + noise > 0).astype(int)
    successes, counts = rng.binomial(6, chance), rng.poisson(mean)
    spread = rng.negative_binomial(2, 2 / (2 + 3 * mean))
    present = rng.random(rows) > 0.3
    inflated, gamma, wald = present * rng.poisson(3 * mean), rng.gamma(2, mean / 2), rng.wald(mean, 4)
    claims = rng.gamma(rng.poisson(2 * np.sqrt(mean)), np.sqrt(mean) / 2)  # Tweedie's, with power 1.5
    grades = np.digitize(linear + rng.logistic(size=rows), [0, 1.2])
    choices = np.argmax(np.outer(linear, [0, 1, -1]) + rng.gumbel(size=(rows, 3)), axis=1)
    shares, times = rng.beta(8 * chance, 8 * (1 - chance)), rng.exponential(1 / mean)
    censored = rng.exponential(2, rows)
    clustered = linear + rng.normal(size=rows)[groups] + noise

    def glm(y, family, **options):
        return lambda k: sm.GLM(y, x[:, :k], family).fit(**options)

    def likelihood(model, y, first=0, **settings):
        return lambda k: model(y, x[:, first:k], **settings).fit(**QUIET)

    return {
        "OLS": lambda k: sm.OLS(linear + noise, x[:, :k]).fit(),
        "OLS, 8 rows": lambda k: sm.OLS((linear + noise)[:8], x[:8, :k]).fit(),
        "WLS": lambda k: sm.WLS(linear + noise / np.sqrt(weights), x[:, :k], weights).fit(),
        "GLS": lambda k: sm.GLS(linear + series, x[:, :k], sigma).fit(),
        "GLM, binomial": glm(np.c_[successes, 6 - successes], FAMILIES.Binomial()),
        "GLM, Poisson": glm(counts, FAMILIES.Poisson()),
        "GLM, quasi-Poisson": glm(rng.negative_binomial(3 * mean, 0.5), FAMILIES.Poisson(), scale="X2"),
        "GLM, negative binomial": glm(spread, FAMILIES.NegativeBinomial(alpha=0.5)),
        "GLM, Gaussian with a log link": glm(5 * mean + noise, FAMILIES.Gaussian(LOG)),
        "GLM, Gamma": glm(gamma, FAMILIES.Gamma(LOG)),
        "GLM, Gamma on lognormal data": glm(mean * np.exp(noise), FAMILIES.Gamma(LOG)),
        "GLM, Gamma with a known scale": glm(gamma, FAMILIES.Gamma(LOG), scale=0.5),
        "GLM, inverse Gaussian": glm(wald, FAMILIES.InverseGaussian(LOG)),
        "GLM, Tweedie": glm(claims, FAMILIES.Tweedie(var_power=1.5)),
        "Logit": likelihood(sm.Logit, binary),
        "Probit": likelihood(sm.Probit, probit),
        "Poisson": likelihood(sm.Poisson, counts),
        "NegativeBinomial": likelihood(sm.NegativeBinomial, spread),
        "NegativeBinomialP": likelihood(sm.NegativeBinomialP, spread),
        "GeneralizedPoisson": likelihood(sm.GeneralizedPoisson, counts),
        "ZeroInflatedPoisson": likelihood(sm.ZeroInflatedPoisson, inflated),
        "ZeroInflatedNegativeBinomialP": likelihood(sm.ZeroInflatedNegativeBinomialP, present * spread),
        "MNLogit": likelihood(sm.MNLogit, choices),
        "OrderedModel": lambda k: OrderedModel(grades, x[:, 1:k], distr="logit").fit(method="bfgs", **QUIET),
        "BetaModel": likelihood(BetaModel, shares),
        "ConditionalLogit": likelihood(ConditionalLogit, binary, 1, groups=groups),
        "PHReg": likelihood(sm.PHReg, np.minimum(times, censored), 1, status=times < censored, strata=groups % 2),
        "MixedLM": lambda k: sm.MixedLM(clustered, x[:, :k], groups).fit(reml=False),
        "ARIMA": lambda k: sm.tsa.ARIMA(series, order=(k // 2, 0, 0)).fit(),
        "SARIMAX": lambda k: sm.tsa.SARIMAX(np.cumsum(series), x[:, 1:k], order=(1, 1, 0)).fit(**QUIET),
    }


def main():
    """Print each case's rate of rejection, and how many of its pairs of fits were refused."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="")
    parser.add_argument("--replicates", type=int, default=1000)
    parser.add_argument("--rows", type=int, default=200)
    arguments = parser.parse_args()
    rng, verdicts = np.random.default_rng(1), {}
    for _ in range(arguments.replicates):
        for name, fit in cases(rng, arguments.rows).items():
            if arguments.pattern in name:
                try:
                    with warnings.catch_warnings(action="ignore"):
                        verdict = umpbt.likelihood_ratio_test(fit(4), fit(2)).reject
                except ValueError:
                    verdict = None
                verdicts.setdefault(name, []).append(verdict)
    failed = False
    for name, found in verdicts.items():
        rejected, refused = found.count(True), found.count(None)
        test = stats.binomtest(rejected, len(found) - refused, 0.065, alternative="greater")
        failed |= test.pvalue < 0.001
        print(f"{name:32} size {test.statistic:.3f}, refused {refused} of {len(found)}")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
