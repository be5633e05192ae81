"""The Cauchy prior."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt._base.contract import ModelContract
from umpbt._support.typing import Alternative, Float
from umpbt.priors._location_scale import LocationScale


class Cauchy(LocationScale):
    """A Cauchy distribution of θ, cut to θ's range. On Cohen's d it gives the JZS Bayes factor.

    JZS stands for Jeffreys, Zellner and Siow. The usual scale for Cohen's d is √2/2.

    Parameters
    ----------
    scale : array_like
        Half of its mass is within this of its centre.
    loc : array_like, optional
        Its centre; the model's null by default.

    References
    ----------
    Rouder, Speckman, Sun, Morey and Iverson (2009). Bayesian t tests for accepting and rejecting the null
    hypothesis. *Psychonomic Bulletin & Review* 16, 225–237.

    Examples
    --------
    Two groups of 50 with t = 2.3 give weak evidence for a difference:

    >>> jzs = umpbt.CohensD(50, 50).design(prior=umpbt.priors.Cauchy(2**-0.5))
    >>> print(f"{jzs.test(2.3).bf:.3f}")
    2.141
    """

    def __init__(self, scale: ArrayLike, loc: ArrayLike | None = None) -> None:
        super().__init__(scale=scale, loc=loc)

    def shortcut(self, model: ModelContract, y: Float, alternative: Alternative) -> Any:
        return self._as_g_prior(model, y, alternative, 1.0)

    def _log_pdf(self, z: Float) -> Any:
        return -np.log(np.pi + np.pi * z * z)

    def _cdf(self, z: Float) -> Any:
        return np.arctan2(1, -z) / np.pi
