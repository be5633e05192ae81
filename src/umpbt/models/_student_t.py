"""The non-central t model."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._base.model import TAILS, Model
from umpbt._support.evaluate import evaluate
from umpbt._support.typing import Alternative, Float
from umpbt._support.validation import FINITE, REAL_DATA, holds_anywhere, refuse_level
from umpbt.models._draws import draw_normal
from umpbt.models._fisher_f import DENOMINATOR_DF, require_reach


class StudentT(Model):
    """A t statistic, whose non-centrality θ is 0 under the null.

    Its designs are the UMPBTs among tests based on t, which extends the paper: the alternative is on
    the standardised effect, as in θ = √n (μ − μ₀) / σ. The Bayes factor is bounded in t, so `boundary`
    is infinite where it never crosses γ.

    Parameters
    ----------
    df : array_like
        Degrees of freedom, from 0.1 to 1e100, and not necessarily whole.

    Examples
    --------
    >>> design = umpbt.StudentT(df=18).design(alpha=0.05, alternative="greater")
    >>> print(f"{design.critical_value:.3f} {design.gamma:.3f}")
    1.734 4.170
    """

    __module__ = "umpbt"

    df: Float
    _statistic_domain = REAL_DATA
    _theta_domain = FINITE
    _symmetric = True
    _repeating = "df"

    def __init__(self, df: ArrayLike) -> None:
        self._set(df=DENOMINATOR_DF.copy(df, "df"))

    def _log_bf(self, y: Any, theta: Any) -> Any:
        return evaluate(_core.t_log_bf, (y, self.df, theta))

    def _log_bf_mixture(self, y: Any, lower: Float, upper: Float) -> Any:
        return evaluate(_core.t_mixture_log_bf, (y, self.df, upper))

    def _boundary(self, theta: Any, log_gamma: Float) -> Any:
        return evaluate(_core.t_boundary, (theta, self.df, log_gamma))

    def _optimum(self, log_gamma: Float, side: int) -> Any:
        upper: tuple[Float, ...] = evaluate(_core.t_optimum, (log_gamma, self.df))
        theta, critical = upper
        require_reach(critical, log_gamma, "df", self.df)
        return upper if side > 0 else (-theta, -critical)

    def _match(self, alpha: Float, side: int) -> Any:
        if holds_anywhere(alpha >= 0.5):
            refuse_level(alpha >= 0.5, alpha, np.float64(0.5))
        upper: tuple[Float, ...] = evaluate(_core.t_match, (alpha, self.df))
        theta, log_gamma, critical = upper
        require_reach(critical, alpha, "df", self.df)
        return upper if side > 0 else (-theta, log_gamma, -critical)

    def _log_pvalue(self, y: Float, alternative: Alternative) -> Any:
        return evaluate(_core.t_logsf, (y, self.df, TAILS[alternative]))

    def _tail(self, critical: Float, theta: Float, tail: int) -> Any:
        arguments = (critical, self.df, theta) if tail > 0 else (-critical, self.df, -theta)
        return evaluate(_core.t_power, arguments)

    def _null_tail(self, critical: Float, tail: int) -> Any:
        return evaluate(_core.exp, (evaluate(_core.t_logsf, (critical, self.df, float(tail))),))

    def _sample(self, theta: Float, size: tuple[int, ...], rng: np.random.Generator) -> Float:
        with np.errstate(over="ignore"):
            return draw_normal(theta, 1.0, size, rng) / np.sqrt(rng.chisquare(self.df, size) / self.df)
