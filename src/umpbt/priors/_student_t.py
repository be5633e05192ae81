"""Student's t as a prior."""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from umpbt._base.contract import ModelContract
from umpbt._support.typing import Alternative, Float
from umpbt._support.validation import Domain
from umpbt.priors._location_scale import LocationScale
from umpbt.priors._stirling import LOG_ROOT_TWO_PI, stirling_remainder


class StudentT(LocationScale):
    """A t distribution of θ, cut to θ's range. With a `loc`, on Cohen's d, it gives the informed t test.

    Parameters
    ----------
    df : array_like
        Its degrees of freedom, from 0.2 to 1e12: 1 is `Cauchy`, and many approach `Normal`.
    scale : array_like
        Its scale.
    loc : array_like, optional
        Its centre; the model's null by default.

    References
    ----------
    Gronau, Ly and Wagenmakers (2020). Informed Bayesian t-tests. *The American Statistician*.
    doi:10.1080/00031305.2018.1562983.

    Examples
    --------
    A prior that expects d to be near 0.35 finds good evidence in t = 2.3 from two groups of 50:

    >>> informed = umpbt.priors.StudentT(3, 0.102, loc=0.35)
    >>> print(f"{umpbt.CohensD(50, 50).design(prior=informed, alternative='greater').test(2.3).bf:.3f}")
    10.106
    """

    df: Float
    # With fewer degrees of freedom, the mass beyond any effect size that a model allows would count.
    parameter_domains = {"df": Domain("from 0.2 to 1e12", 0.2, 1e12), **LocationScale.parameter_domains}

    def __init__(self, df: ArrayLike, scale: ArrayLike, loc: ArrayLike | None = None) -> None:
        super().__init__(df=df, scale=scale, loc=loc)
        half = self.df / 2
        remainders = stirling_remainder(half + 0.5) - stirling_remainder(half)
        self._log_peak = half * np.log1p(1 / self.df) - 0.5 + remainders - LOG_ROOT_TWO_PI

    def shortcut(self, model: ModelContract, y: Float, alternative: Alternative) -> Any:
        return self._as_g_prior(model, y, alternative, self.df)

    def _log_pdf(self, z: Float) -> Any:
        return self._log_peak - (self.df + 1) / 2 * np.log1p(z * z / self.df)

    def _cdf(self, z: Float) -> Any:
        return scipy.special.stdtr(self.df, z)
