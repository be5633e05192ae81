"""What follows from a model, an alternative and a threshold, before there are any data."""

from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._base.contract import ModelContract
from umpbt._base.counts import align_with_counts
from umpbt._base.elementwise import Formula
from umpbt._base.priors import Prior
from umpbt._base.solution import SIDES, Solution
from umpbt._base.threshold import Threshold
from umpbt._interop.labels import Labels, align, labels_of, require_order
from umpbt._support.evaluate import evaluate
from umpbt._support.immutable import Elementwise, lazy
from umpbt._support.report import digits_apart, report, show, show_exp
from umpbt._support.threads import threaded
from umpbt._support.typing import Alternative, Container, Float, FloatArray, Numbers, Real


class Region(NamedTuple):
    """The statistics strictly beyond an edge: above it if `tail` is +1, and below it if −1."""

    edge: Float
    tail: int


class Rule(Elementwise):
    """The half of `Design` that needs no data. It knows its alternative only as a `Prior`."""

    model: ModelContract
    alternative: Alternative
    threshold: Threshold
    prior: Prior
    log_gamma: Float
    _edges: tuple[Float, ...] | None

    def __init__(
        self, model: ModelContract, alternative: Alternative, threshold: Threshold, solution: Solution, labels: Labels
    ) -> None:
        prior, log_gamma, edges = solution
        state = {"model": model, "alternative": alternative, "threshold": threshold, "prior": prior, "labels": labels}
        vars(self).update(state, shape=(), log_gamma=log_gamma, _edges=edges)
        if model.shape or log_gamma.shape:
            shape = np.broadcast_shapes(model.shape, log_gamma.shape)
            self._set(shape=shape, log_gamma=np.broadcast_to(log_gamma, shape), threshold=threshold, _edges=edges)

    @property
    def theta(self) -> Float:
        """The alternative θ* of a one-sided design."""
        return self._of_prior("theta")

    @property
    def theta_lower(self) -> Float:
        """A two-sided design's alternative below the null."""
        return self._of_prior("theta_lower")

    @property
    def theta_upper(self) -> Float:
        """A two-sided design's alternative above the null."""
        return self._of_prior("theta_upper")

    @property
    def weight_upper(self) -> Float:
        """The prior probability of `theta_upper` in a two-sided design; `theta_lower` has the rest."""
        return self._of_prior("weight_upper")

    @property
    def critical_value(self) -> Float:
        """The statistic at which a one-sided design's Bayes factor equals γ."""
        return self._critical(0, 1, "critical_lower and critical_upper")

    @property
    def critical_lower(self) -> Float:
        """The statistic below which a two-sided design rejects."""
        return self._critical(0, 2, "critical_value")

    @property
    def critical_upper(self) -> Float:
        """The statistic above which a two-sided design rejects."""
        return self._critical(1, 2, "critical_value")

    @lazy
    def gamma(self) -> Float:
        """The evidence threshold γ: the test rejects where the Bayes factor exceeds it."""
        if self.threshold.keyword == "gamma":
            return self._spread(self.threshold.value)
        return evaluate(_core.exp, (self.log_gamma,))

    @lazy
    def size(self) -> Float:
        """The probability of rejecting a true null hypothesis."""
        if self.threshold.keyword == "alpha" and not self.model.discrete:
            return np.where(np.isnan(self.log_gamma), np.nan, self.alpha)[()]
        size: Any = sum(evaluate(_core.exp, (self.model.log_null_tail(*region),)) for region in self.regions)
        # A size of exactly α can round to just above it.
        return np.minimum(size, self.alpha) if self.threshold.keyword == "alpha" else size  # type: ignore[no-any-return]

    @lazy
    def alpha(self) -> Float:
        """The level that was asked for, or else the size."""
        return self._spread(self.threshold.value) if self.threshold.keyword == "alpha" else self.size

    @overload
    def log_bf(self, y: Container, *, workers: int = 1) -> Container: ...
    @overload
    def log_bf(self, y: Numbers, *, workers: int = 1) -> FloatArray: ...
    @overload
    def log_bf(self, y: Real, *, workers: int = 1) -> Float: ...
    @threaded
    def log_bf(self, y: Any, *, workers: int = 1) -> Any:
        """The log Bayes factor of the statistic `y`, in the container that `y` came in."""
        model = self.model
        if type(y) is float:  # the commonest call in a loop, which needs none of the following
            return self.prior.log_bf(model, model.statistic_domain.view(y, "y"))
        return Formula(
            self.unchecked_log_bf, ("y",), (model.statistic_domain,), model.nan_outside_domains, self.shape, self.labels
        )(y)

    @threaded
    def power(self, theta: ArrayLike, *, workers: int = 1) -> Float:
        """The probability that the Bayes factor exceeds γ when the true parameter is `theta`."""
        truth = self.model.theta_domain.view(self.aligned(theta, "theta")[1], "theta")
        first, *rest = (self.model.probability_beyond(edge, truth, tail) for edge, tail in self.regions)
        return np.minimum(first + rest[0], 1) if rest else first

    # What the rest of the package builds on.

    def unchecked_log_bf(self, y: Float) -> Float:
        """`log_bf` of a plain array that is known to be valid.

        :meta private:
        """
        return self.prior.log_bf(self.model, y)

    def aligned(self, values: Any, name: str) -> tuple[Labels, Any]:
        """The labels that data have together with the design, and the data laid out by those.

        :meta private:
        """
        if not (labels := labels_of(values)):
            return self.labels, values
        require_order(name, labels, self.labels)
        labels, arguments = align(self.labels, **{name: values})
        return labels, arguments[name]

    @lazy
    def regions(self) -> tuple[Region, ...]:
        """Where the test rejects. For a count an edge may be the last that accepts, and not the critical value.

        :meta private:
        """
        return tuple(map(Region, map(self._spread, self._edges or self.critical_values), self._tails()))

    @lazy
    def critical_values(self) -> tuple[Float, ...]:
        """Each y at which the Bayes factor equals γ, the lower first.

        :meta private:
        """
        if self._edges and not self.model.discrete:
            return tuple(map(self._spread, self._edges))
        return tuple(map(self._crossing, self._tails()))

    def columns(self) -> dict[str, ArrayLike]:
        """What a frame shows of the design.

        :meta private:
        """
        sized = {"size": self.size} if self.model.has_distribution else {}
        return {**self.model.parameters, **self.prior.columns(), "gamma": self.gamma, **sized}

    def rows(self) -> dict[str, str]:
        """What a report shows of the design.

        :meta private:
        """
        rows = {"alternative": self.prior.describe(self.model), "threshold gamma": show_exp(self.log_gamma)}
        if self.model.has_distribution:
            asked = self.threshold.keyword == "alpha" and self.model.discrete
            rows["size alpha"] = show(self.size) + (f" (level {show(self.threshold.value)})" if asked else "")
            if self.model.discrete and np.any(self.size == 0):
                rows["note"] = "a test of size 0 can never reject: no outcome gives BF10 > gamma"
        return rows

    def show_statistic(self, y: ArrayLike) -> str:
        """Statistics, with the digits that tell the critical values from a y that is no evidence either way.

        :meta private:
        """
        return show(y, max(digits_apart(edge, self.model.neutral, 5) for edge, _ in self.regions))

    def __repr__(self) -> str:
        sides = zip(self._tails(), map(self.show_statistic, self.critical_values), strict=True)
        region = " or ".join(f"y {'>' if tail > 0 else '<'} {critical}" for tail, critical in sides)
        return report(f"{self.prior.method} design for {self.model!r}", {**self.rows(), "rejects where": region})

    def _tails(self) -> tuple[int, ...]:
        return (-1, 1) if self.alternative == "two-sided" else (self.model.direction * SIDES[self.alternative],)

    def _crossing(self, tail: int) -> Any:
        critical = self.prior.crossing(self.model, self.log_gamma, tail)
        if not self.model.discrete:
            return critical
        critical = np.where(np.isinf(critical), self.model.extreme(tail), critical)[()]  # as where θ is the null
        return align_with_counts(critical, tail, self.unchecked_log_bf, self.log_gamma)

    def _spread(self, values: Float) -> Float:
        return values if values.shape == self.shape else np.broadcast_to(values, self.shape)

    def _of_prior(self, name: str) -> Float:
        columns = self.prior.columns()
        if name not in columns:
            raise AttributeError(f"a design with alternative={self.alternative!r} has {', '.join(columns)} instead")
        return self._spread(columns[name])

    def _critical(self, place: int, sides: int, instead: str) -> Float:
        if len(self._tails()) != sides:
            raise AttributeError(f"a design with alternative={self.alternative!r} has {instead} instead")
        return self.critical_values[place]
