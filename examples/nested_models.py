"""Nested regression models, compared in three ways.

Do a test score and a teaching method predict a better grade, beyond GPA?
The data are Spector and Mazzeo's (1980), which come with statsmodels.
"""

import statsmodels.api as sm
import statsmodels.formula.api as smf

import umpbt

TESTED = ["TUCE", "PSI"]


def main():
    """Print the three classical tests of one hypothesis, each with its Bayes factor."""
    data = sm.datasets.spector.load_pandas().data
    full = smf.logit("GRADE ~ GPA + TUCE + PSI", data).fit(disp=False)
    reduced = smf.logit("GRADE ~ GPA", data).fit(disp=False)

    # The score test looks at the full model from the reduced model's estimates.
    at_null = reduced.params.reindex(full.params.index, fill_value=0)
    results = {
        "likelihood ratio": umpbt.likelihood_ratio_test(full, reduced),
        "Wald": umpbt.wald_test(full.params[TESTED], full.cov_params().loc[TESTED, TESTED]),
        "score": umpbt.score_test(full.model.score(at_null), -full.model.hessian(at_null), df=len(TESTED)),
    }
    for name, result in results.items():
        print(f"{name:17} chi2 = {result.statistic:.3f}   p = {result.pvalue:.4f}   BF10 = {result.bf:.3f}")

    # A test that statsmodels has already done is read as it stands.
    print(umpbt.from_result(full.wald_test("TUCE = 0, PSI = 0", scalar=True)))


if __name__ == "__main__":
    main()
