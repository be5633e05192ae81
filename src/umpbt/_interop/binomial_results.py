"""SciPy's binomial result, which does not keep the probability that it tested."""

from typing import Any, NamedTuple

import numpy as np
import scipy

from umpbt._support.typing import Alternative

TOLERANCE = 1e-10  # relative, in the p-value; a few thousand candidates will not come this close by chance


class BinomialResult(NamedTuple):
    """The arguments of `scipy.stats.binomtest`."""

    k: int
    n: int
    p0: float
    alternative: Alternative


def read_binomial(result: Any) -> BinomialResult | None:
    """The test, if this is SciPy's binomial one, with the only round p0 that gives its p-value."""
    if type(result).__name__ != "BinomTestResult":
        return None
    k, n, pvalue, side = result.k, result.n, result.pvalue, result.alternative
    found = []
    if np.ndim(pvalue) == 0 and 0 < pvalue < 1:
        # Every fraction with a denominator up to 100, and every number with three decimals.
        p0 = np.unique(np.concatenate([np.arange(1, whole) / whole for whole in (*range(2, 101), 1000)]))
        likely = p0[_are_tails(pvalue, k, n, p0) | _are_tails(pvalue, n - k, n, 1 - p0)]
        found = [p for p in likely[:10] if abs(scipy.stats.binomtest(k, n, p, side).pvalue / pvalue - 1) < TOLERANCE]
    if len(found) != 1:
        raise ValueError(
            "result does not keep the probability that it tested, and its p-value does not show it; "
            f"call binomial_test({k}, {n}, p0, alternative={side!r})"
        )
    return BinomialResult(k, n, found[0], side)


def _are_tails(pvalue: float, k: int, n: int, p0: np.ndarray) -> np.ndarray:
    """Where the p-value is P(X ≥ k), alone or with a lower tail."""
    binom, slack = scipy.stats.binom, TOLERANCE * pvalue
    rest = pvalue - binom.sf(k - 1, n, p0)
    lower = np.where(rest > slack, binom.cdf(binom.ppf(np.maximum(rest - slack, 0), n, p0), n, p0), 0)
    return np.asarray(np.abs(rest - lower) <= slack)
