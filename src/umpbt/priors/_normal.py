"""The normal prior."""

from __future__ import annotations

from typing import Any

import scipy
from numpy.typing import ArrayLike

from umpbt._support.typing import Float
from umpbt.priors._location_scale import LocationScale
from umpbt.priors._stirling import LOG_ROOT_TWO_PI


class Normal(LocationScale):
    """A normal distribution of θ, cut to θ's range.

    Parameters
    ----------
    scale : array_like
        Its standard deviation.
    loc : array_like, optional
        Its centre; the model's null by default.

    Examples
    --------
    >>> design = umpbt.NormalMean(25).design(prior=umpbt.priors.Normal(1))
    >>> print(f"{design.test(0.5).bf:.3f} {design.power(umpbt.priors.Normal(0.1, loc=0.5)):.3f}")
    3.958 0.374
    """

    __module__ = "umpbt.priors"

    def __init__(self, scale: ArrayLike, loc: ArrayLike | None = None) -> None:
        super().__init__(scale=scale, loc=loc)

    def _log_pdf(self, z: Float) -> Any:
        return -0.5 * z * z - LOG_ROOT_TWO_PI

    def _cdf(self, z: Float) -> Any:
        return scipy.special.ndtr(z)
