"""The g-priors, whose scale follows a study's size, as priors on θ that stay the same from study to study."""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._base import Design
from umpbt._base.priors import Prior
from umpbt._support.evaluate import evaluate
from umpbt._support.typing import Float
from umpbt._support.validation import HUGE
from umpbt.priors import Cauchy, GPrior, HyperG, Normal, ZellnerSiow
from umpbt.priors._location_scale import LocationScale


def on_effect(design: Design) -> Prior:
    """The design's alternative, in a form that means the same θ whatever model it is used with."""
    prior = design.prior
    if not isinstance(prior, GPrior | ZellnerSiow | HyperG):
        return prior
    form = prior.form(design.model)
    if isinstance(prior, GPrior):
        return Normal(form.unit * np.sqrt(prior.parameters["g"]))
    if isinstance(prior, ZellnerSiow):
        return Cauchy(form.unit * np.sqrt(form.n) * prior.scale)
    return HyperGEffect(form.unit, prior.a)


class HyperGEffect(LocationScale):
    """z is normal with a variance g from the hyper-g prior. That is Laplace's distribution, with a rate R ~ χ(a − 2).

    With M_n = E exp(−|z| χ(n)), the density is E[R] M_(a−1) / 2, and the tail is M_(a−2) / 2.
    """

    a: Any
    parameter_domains = LocationScale.parameter_domains | dict(HyperG.parameter_domains)

    def __init__(self, scale: ArrayLike, a: ArrayLike) -> None:
        super().__init__(scale=scale, a=a, loc=None)
        self._mean_rate = np.sqrt(2) * scipy.special.poch(self.a / 2 - 1, 0.5)

    def _log_pdf(self, z: Float) -> Any:
        return np.log(self._mean_rate / 2) + _log_m(self.a - 1, z)

    def _cdf(self, z: Float) -> Any:
        """The kernel needs n > 1, so this takes one step of the recurrence in n, whose terms are positive."""
        size = np.minimum(np.abs(z), HUGE)
        tail = np.exp(_log_m(self.a, z)) / 2 + np.exp(np.log(size) + self._log_pdf(z)) / (self.a - 2)
        return np.where(z < 0, tail, 1 - tail)


def _log_m(n: Float, z: Float) -> Any:
    value_and_slope: tuple[Float, ...] = evaluate(_core.chi_mgf, (n - 1, -np.minimum(np.abs(z), HUGE)))
    return value_and_slope[0]
