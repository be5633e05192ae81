"""Models of one study that stands for several t statistics or tables, to find their alternative and threshold."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt._base import Model
from umpbt._support.typing import Float
from umpbt._support.validation import NON_NEGATIVE, POSITIVE
from umpbt.models._effect_sizes import CohensD, EffectSize
from umpbt.models._normal_mean import NormalMean
from umpbt.models._odds_ratio import OddsRatio
from umpbt.models._student_t import StudentT

LEAST_INFORMATION = 0.25  # that of one matched pair; with less, the alternative would be an absurd odds ratio
LARGEST_LOG = 700


class PooledT(CohensD):
    """A t statistic on `df` degrees of freedom, with the non-centrality d √n."""

    parameter_domains = {"n": POSITIVE, "df": POSITIVE}  # noqa: RUF012

    def __init__(self, n: ArrayLike, df: ArrayLike) -> None:
        EffectSize.__init__(self, n=n, df=df)
        self.effective_n, self.standard = self.n, StudentT(self.df)


class PooledOdds(Model):
    """Peto's estimate y of log θ, taken to be normal with the variance 1 / `information`.

    It moves in steps of that variance, one for each count. So a level's critical value is put half a step further out.
    """

    information: Float
    parameter_domains = {"information": NON_NEGATIVE}  # noqa: RUF012
    theta_domain, null = OddsRatio.theta_domain, OddsRatio.null

    def __init__(self, information: ArrayLike) -> None:
        super().__init__(information=information)
        self._normal = NormalMean(np.maximum(self.information, LEAST_INFORMATION))

    def log_g(self, y: Float, theta: Float) -> Any:
        return self._normal.log_g(y, _log(theta))

    def crossing(self, theta: Float, log_gamma: Float) -> Any:
        return self._normal.crossing(_log(theta), log_gamma)

    def optimum(self, log_gamma: Float, side: int) -> tuple[Float, Float]:
        theta = self.estimate(self._normal.optimum(log_gamma, side)[0], side)
        return theta, self.crossing(theta, log_gamma)

    def estimate(self, y: Float, side: int) -> Any:
        return np.exp(np.clip(y, -LARGEST_LOG, LARGEST_LOG))

    def quantile(self, alpha: Float, tail: int) -> Float:
        return self._normal.match(alpha, tail).critical + tail * 0.5 / self._normal.n

    def probability_beyond(self, y: Float, theta: Float, tail: int) -> Float:
        return self._normal.probability_beyond(y, _log(theta), tail)


@np.errstate(divide="ignore")
def _log(theta: Float) -> Any:
    return np.maximum(np.log(theta), -LARGEST_LOG)
