"""χ² tests of tables, p-values and fitted models. The peers are spared the design, and check nothing."""

from functools import partial

import numpy as np
from scipy import special, stats

import umpbt
from benchmarks.harness import Case, Job

CANCER = np.array([[104, 140, 52], [116, 117, 52], [28, 39, 11], [28, 12, 8]])
MENDEL = np.array([9, 3, 3, 1]) / 16


def peer_log_bf(df):
    """The quickest SciPy or NumPy route from a statistic to its log Bayes factor."""
    theta = umpbt.ChiSquared(df).design().theta
    if np.all(df == 1):
        return lambda y: np.log(np.cosh(np.sqrt(theta * y))) - theta / 2
    return lambda y: np.log(special.hyp0f1(df / 2, y * (theta / 4))) - theta / 2


def full_case(ours, df, **statistics):
    """Each route gives the log Bayes factor, the statistic and the p-value."""
    log_bf = peer_log_bf(df)

    def read():
        result = ours()
        return result.log_bf, result.statistic, result.pvalue

    def finish(statistic):
        y = statistic()
        return log_bf(y), y, special.chdtrc(df, y)

    return Case(read, {name: partial(finish, statistic) for name, statistic in statistics.items()})


def stack(statistic, size, rng):
    tables = rng.multinomial(CANCER.sum(), CANCER.ravel() / CANCER.sum(), size).reshape(size, 4, 3)

    def peer():
        counts = tables.astype(float)
        rows, columns = np.einsum("nij->ni", counts), np.einsum("nij->nj", counts)
        expected = np.einsum("ni,nj->nij", rows / np.einsum("ni->n", rows)[:, None], columns)
        if statistic == "pearson":
            counts -= expected
            return np.einsum("nij,nij->n", counts, counts / expected)
        return 2 * np.einsum("nij,nij->n", counts, np.log(np.maximum(counts, 1) / expected))

    return full_case(partial(umpbt.contingency_test, tables, statistic=statistic), 6, NumPy=peer)


def one_table(size, rng):
    table = rng.multinomial(CANCER.sum(), CANCER.ravel() / CANCER.sum()).reshape(4, 3)

    def ours():
        result = umpbt.contingency_test(table)
        return result.log_bf, result.statistic, result.pvalue

    log_bf = peer_log_bf(6)

    def peer():
        result = stats.chi2_contingency(table)
        return log_bf(result.statistic), result.statistic, result.pvalue

    return Case(ours, {"chi2_contingency": peer})


def named_columns(size, rng):
    import pandas as pd

    size = max(size, 100)  # enough to fill the table
    frame = pd.DataFrame({"site": rng.integers(0, 4, size), "group": rng.choice(["O", "A", "B"], size)})

    def peer():
        return stats.chi2_contingency(pd.crosstab(frame["site"], frame["group"])).statistic

    return full_case(partial(umpbt.contingency_test, frame, rows="site", columns="group"), 6, crosstab=peer)


def goodness_of_fit(size, rng):
    counts = rng.multinomial(556, MENDEL, size)

    def peer():
        expected = np.einsum("nk->n", counts)[:, None] * MENDEL
        excess = counts - expected
        return np.einsum("nk,nk->n", excess, excess / expected)

    return full_case(partial(umpbt.goodness_of_fit_test, counts, MENDEL), 3, NumPy=peer)


def pvalues(df, size, rng):
    p = rng.random(size)
    df = rng.integers(1, 9, size) if df == "column" else df
    log_bf = peer_log_bf(df)
    if np.ndim(df) == 0 and df == 1:
        theta = umpbt.ChiSquared(1).design().theta
        peers = {"ndtri": lambda: np.log(np.cosh(np.sqrt(theta) * special.ndtri(p / 2))) - theta / 2}
    else:
        peers = {"chdtri": lambda: log_bf(special.chdtri(df, p))}
    return Case(lambda: umpbt.from_pvalue(p, chi2_df=df).log_bf, peers)


def one_sided_pvalues(size, rng):
    p, theta = rng.random(size), special.ndtri(0.95)
    peers = {"ndtri": lambda: -theta * special.ndtri(p) - theta**2 / 2}
    return Case(lambda: umpbt.from_pvalue(p, one_sided=True).log_bf, peers)


def text_pvalues(size, rng):
    text, theta = np.array([f"{p:.4e}" for p in rng.random(size)], object), umpbt.ChiSquared(1).design().theta
    peers = {"ndtri": lambda: np.log(np.cosh(np.sqrt(theta) * special.ndtri(text.astype(float) / 2))) - theta / 2}
    return Case(lambda: umpbt.from_pvalue(text).log_bf, peers)


def likelihood_ratio(size, rng):
    reduced = rng.normal(-500, 20, size)
    full = reduced + rng.noncentral_chisquare(3, 2, size) / 2
    return full_case(partial(umpbt.likelihood_ratio_test, full, reduced, 3), 3, NumPy=lambda: 2 * (full - reduced))


def quadratic_form(test, size, rng):
    vectors, roots = rng.normal(0, 3, (size, 3)), rng.normal(size=(size, 3, 8))
    matrices = roots @ roots.mT

    def peer():
        return np.vecdot(vectors, np.linalg.solve(matrices, vectors[..., None])[..., 0])

    return full_case(partial(test, vectors, matrices), 3, solve=peer)


JOBS = [
    Job("stack of 4x3 tables", partial(stack, "pearson"), 4, 30, largest=10**6),
    Job("stack of 4x3 tables, likelihood ratio", partial(stack, "likelihood-ratio"), largest=10**6),
    Job("contingency_test, one table", one_table, 3, 10, largest=1),
    Job("contingency_test, named columns", named_columns, 1, 1, largest=10**6),
    Job("goodness_of_fit_test", goodness_of_fit),
    Job("from_pvalue, 1 df", partial(pvalues, 1), 1, 3.6),
    Job("from_pvalue, 5 df", partial(pvalues, 5), 2, 30, largest=10**6),
    Job("from_pvalue, df by row", partial(pvalues, "column"), largest=10**6),
    Job("from_pvalue, one-sided", one_sided_pvalues),
    Job("from_pvalue, text", text_pvalues, 0.9, 1, largest=10**6),
    Job("likelihood_ratio_test", likelihood_ratio),
    Job("wald_test", partial(quadratic_form, umpbt.wald_test), largest=10**6),
    Job("score_test", partial(quadratic_form, umpbt.score_test), largest=10**6),
]
