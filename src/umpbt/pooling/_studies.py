"""Sets of independent studies, and how far each lies from an effect that they share."""

from typing import Any

import numpy as np
import scipy

from umpbt._base import Model
from umpbt._support.immutable import Elementwise
from umpbt._support.typing import Float, FloatArray
from umpbt._support.validation import holds_anywhere
from umpbt.priors._beta import UNBOUNDED

LEAST_TAIL = 1e-10  # a tail probability is good to about 1e-16, and so has six digits here


class Studies(Elementwise):
    """A model's parameters and its statistics, with the studies along the last axis. `shape` is that of the sets."""

    kind: type[Model]
    y: FloatArray  # NaN if anything about the study is missing
    _names: list[str]
    _has_gaps: bool

    def __init__(self, model: Model, y: Float, shape: tuple[int, ...]) -> None:
        for value in model.parameters.values():
            y = np.where(np.isnan(value), np.nan, y) if holds_anywhere(np.isnan(value)) else y
        self._set(kind=type(model), shape=shape[:-1], y=np.broadcast_to(y, shape), _names=list(model.parameters))
        self._set(_has_gaps=holds_anywhere(np.isnan(y)))
        for name, value in model.parameters.items():
            self._set(**{name: np.broadcast_to(value, (*value.shape[:-1], shape[-1])) if value.ndim else value})

    def _own_axes(self, attribute: str) -> int:
        return 1

    @property
    def model(self) -> Any:
        """The model, with the studies along its last axis."""
        return self.kind(**{name: getattr(self, name) for name in self._names})

    def in_front(self, values: Any, ndim: int) -> Any:
        """An array with the studies moved from its last axis to the first, before `ndim` others."""
        return np.moveaxis(values[(None,) * (ndim + 1 - values.ndim)], -1, 0) if values.ndim else values

    def log_g(self, theta: Float, which: slice = slice(None)) -> Any:
        """The log Bayes factors of some studies for θ, along a new first axis. A missing study's is 0."""
        ndim = max(np.ndim(theta), len(self.shape))

        def column(name: str) -> Any:
            values = getattr(self, name)
            return self.in_front(values[..., which], ndim).copy() if values.ndim else values

        y = column("y")
        log_g = self.kind(**{name: column(name) for name in self._names}).log_g(y, theta)
        return np.where(np.isnan(y), 0, log_g) if self._has_gaps else log_g

    def kept(self, values: Any) -> Any:
        """A value for each study, or NaN if it is missing. Sets share their values for as long as none is."""
        if self._has_gaps:
            return np.where(np.isnan(self.y), np.nan, values)
        return np.broadcast_to(values, (*np.shape(values)[:-1], self.y.shape[-1]))

    def running_total(self, values: Any) -> Any:
        """The sums over the first study, the first two and so on, along a first axis; NaN until one is present."""
        values = self.kept(values)
        present = ~np.isnan(values)
        sums = np.where(np.logical_or.accumulate(present, -1), np.where(present, values, 0).cumsum(-1), np.nan)
        return self.in_front(sums, len(self.shape))

    def total(self, values: Any) -> Any:
        """The sum over the studies that are present, or NaN if none is."""
        values = self.kept(values)
        if not holds_anywhere(missing := np.isnan(values)):
            return np.einsum("...k->...", np.ascontiguousarray(values))  # quicker than `sum` along a short axis
        sums = np.einsum("...k->...", np.ascontiguousarray(np.where(missing, 0, values)))
        return np.where(missing.all(-1), np.nan, sums)[()]

    @np.errstate(all="ignore")
    def estimates(self) -> Any:
        """Each study's own θ; NaN if it is missing, or could have had only one outcome."""
        model = self.model
        y = np.where(model.extreme(-1) < model.extreme(1), self.y, np.nan)
        found = model.estimate(y, 1)
        for side, end in (-1, model.theta_domain.low), (1, model.theta_domain.high):
            limit = side * np.inf if abs(end) >= UNBOUNDED else round(end, 300)
            found = np.where(y == model.extreme(side * model.direction), limit, found)
        return found

    @np.errstate(all="ignore")
    def residuals(self, theta: Any) -> Any:
        """The normal scores of the statistics under a shared θ, with mid-probabilities for counts.

        These are standard normal however small the studies are, which the roots of their deviances are not. Those
        take over only where the tail is too small to compute.
        """
        model, domain = self.model, self.kind.theta_domain
        theta, own = (np.clip(each, domain.low, domain.high) for each in (theta[..., None], self.estimates()))

        def tail(way: int) -> Any:
            beyond = model.probability_beyond(self.y, theta, way)
            return (beyond + model.probability_beyond(self.y - way, theta, way)) / 2 if model.discrete else beyond

        lower, upper = tail(-1), tail(1)
        least = np.minimum(lower, upper)
        size = -scipy.special.ndtri(np.maximum(least, LEAST_TAIL))
        if holds_anywhere(far := least < LEAST_TAIL):
            deviance = 2 * (model.log_g(self.y, own) - model.log_g(self.y, theta))
            size = np.where(far, np.fmax(size, np.sqrt(deviance)), size)
            size[far & (own == theta)] = 0  # an infinite t or a perfect correlation, with the estimate at its limit
        return np.where(np.isnan(own), np.nan, model.direction * np.copysign(size, lower - upper))
