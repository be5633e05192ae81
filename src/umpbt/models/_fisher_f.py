"""The non-central F model."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._base.discrete import TIE
from umpbt._base.model import Model
from umpbt._support.evaluate import evaluate
from umpbt._support.typing import Alternative, Float
from umpbt._support.validation import (
    NON_NEGATIVE,
    NON_NEGATIVE_DATA,
    Domain,
    common_shape,
    describe_first,
    holds_anywhere,
    refuse_level,
)
from umpbt.models._chi_squared import ChiSquared

# The limits of `_kernels/t_and_f/tail.pxd`.
NUMERATOR_DF = Domain("between 0.1 and 1e12", 0.1, 1e12)
DENOMINATOR_DF = Domain("between 0.1 and 1e100", 0.1, 1e100)
LARGEST_CRITICAL = 1e150  # its square is still finite


def require_reach(critical: Float, threshold: Float, name: str, df: Float) -> None:
    """Refuse a positive threshold whose critical value is too large to work with, as few df can make it."""
    unreachable = ~(critical <= LARGEST_CRITICAL) & (threshold > 0)
    if holds_anywhere(unreachable):
        raise ValueError(
            f"the threshold is too strict where {describe_first(unreachable, name, df)}: the critical value would "
            f"exceed {LARGEST_CRITICAL:g}. Give a larger alpha or a smaller gamma"
        )


class FisherF(Model):
    """An F statistic, whose non-centrality θ is 0 under the null.

    Its designs are the UMPBTs among tests based on F, which extends the paper. The Bayes factor is
    bounded in F, so `boundary` is infinite where that bound is below γ.

    Parameters
    ----------
    dfn, dfd : array_like
        The degrees of freedom of the numerator (0.1 to 1e12) and of the denominator (0.1 to 1e100),
        not necessarily whole.

    Examples
    --------
    >>> design = umpbt.FisherF(3, 26).design(alpha=0.05)
    >>> print(f"{design.critical_value:.3f} {design.gamma:.3f}")
    2.975 3.803
    """

    __module__ = "umpbt"

    dfn: Float
    dfd: Float
    _statistic_domain = NON_NEGATIVE_DATA
    _theta_domain = NON_NEGATIVE
    _alternatives = ("greater",)
    _repeating = "dfd"

    def __init__(self, dfn: ArrayLike, dfd: ArrayLike) -> None:
        self._set(dfn=NUMERATOR_DF.copy(dfn, "dfn"), dfd=DENOMINATOR_DF.copy(dfd, "dfd"))
        common_shape(dfn=self.dfn, dfd=self.dfd)

    def _log_bf(self, y: Any, theta: Any) -> Any:
        return evaluate(_core.f_log_bf, (y, self.dfn, self.dfd, theta))

    def _boundary(self, theta: Any, log_gamma: Float) -> Any:
        return evaluate(_core.f_boundary, (theta, self.dfn, self.dfd, log_gamma))

    def _optimum(self, log_gamma: Float, side: int) -> Any:
        solution: tuple[Float, ...] = evaluate(_core.f_optimum, (log_gamma, self.dfn, self.dfd))
        require_reach(solution[1], log_gamma, "dfd", self.dfd)
        return solution

    def _match(self, alpha: Float, side: int) -> Any:
        solution: tuple[Float, ...] = evaluate(_core.f_match, (alpha, self.dfn, self.dfd))
        _, log_gamma, critical = solution
        unmatched = (critical <= 1 + TIE) | (log_gamma <= 0)
        if holds_anywhere(unmatched):
            refuse_level(unmatched, alpha, self._null_tail(np.float64(1), 1))
        require_reach(critical, alpha, "dfd", self.dfd)
        return solution

    def _log_pvalue(self, y: Float, alternative: Alternative) -> Any:
        return evaluate(_core.f_logsf, (y, self.dfn, self.dfd))

    def _tail(self, critical: Float, theta: Float, tail: int) -> Any:
        return evaluate(_core.f_power, (critical, self.dfn, self.dfd, theta))

    def _null_tail(self, critical: Float, tail: int) -> Any:
        return evaluate(_core.exp, (self._log_pvalue(critical, "greater"),))

    def _sample(self, theta: Float, size: tuple[int, ...], rng: np.random.Generator) -> Float:
        numerator = ChiSquared._trusted(df=self.dfn)._sample(theta, size, rng) / self.dfn
        with np.errstate(all="ignore"):
            return numerator / (rng.chisquare(self.dfd, size) / self.dfd)
