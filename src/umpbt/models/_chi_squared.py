"""The non-central χ² model (section 3.2 of the paper)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._base.model import Model
from umpbt._support.evaluate import evaluate
from umpbt._support.typing import Alternative, Float
from umpbt._support.validation import NON_NEGATIVE, NON_NEGATIVE_DATA, POSITIVE, holds_anywhere, refuse_level
from umpbt.models._draws import draw_normal


class ChiSquared(Model):
    """A χ² statistic, whose non-centrality θ is 0 under the null.

    Parameters
    ----------
    df : array_like
        Degrees of freedom: positive, and not necessarily whole.

    Examples
    --------
    >>> model = umpbt.ChiSquared(df=10)
    >>> model.boundary([1, 10, 100], gamma=3).round(2)
    array([36.09, 17.77, 42.21])
    """

    __module__ = "umpbt"

    df: Float
    _statistic_domain = NON_NEGATIVE_DATA
    _theta_domain = NON_NEGATIVE
    _alternatives = ("greater",)
    _repeating = "df"

    def __init__(self, df: ArrayLike) -> None:
        self._set(df=POSITIVE.copy(df, "df"))

    def _log_bf(self, y: Any, theta: Any) -> Any:
        return evaluate(_core.chi2_log_bf, (y, self.df, theta))

    def _boundary(self, theta: Any, log_gamma: Float) -> Any:
        return evaluate(_core.chi2_boundary, (theta, self.df, log_gamma))

    def _optimum(self, log_gamma: Float, side: int) -> Any:
        return evaluate(_core.chi2_optimum, (log_gamma, self.df))

    def _match(self, alpha: Float, side: int) -> Any:
        solution: tuple[Float, ...] = evaluate(_core.chi2_match, (alpha, self.df))
        unmatched = solution[0] == 0
        if holds_anywhere(unmatched):
            refuse_level(unmatched, alpha, self._null_tail(self.df, 1), "this df")
        return solution

    def _log_pvalue(self, y: Float, alternative: Alternative) -> Any:
        return evaluate(_core.chi2_logsf, (y, self.df))

    def _tail(self, critical: Float, theta: Float, tail: int) -> Any:
        return evaluate(_core.ncx2_sf, (critical, self.df, theta))

    def _null_tail(self, critical: Float, tail: int) -> Any:
        return evaluate(_core.exp, (self._log_pvalue(critical, "greater"),))

    def _sample(self, theta: Float, size: tuple[int, ...], rng: np.random.Generator) -> Float:
        if np.all(self.df >= 1):
            return np.square(draw_normal(np.sqrt(theta), 1.0, size, rng)) + rng.gamma((self.df - 1) / 2, 2, size)
        # Below 1 df NumPy draws a Poisson count, which fails for vast θ. There 2 df are only a shift.
        shift = 2 * (theta > 1e12)
        return rng.noncentral_chisquare(self.df + shift, theta, size) - shift
