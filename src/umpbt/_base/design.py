"""A design is a model with its UMPBT alternative."""

from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._base.result import Result
from umpbt._base.threshold import Threshold
from umpbt._base.two_sided import TwoSided
from umpbt._support.arrays import row_labels
from umpbt._support.evaluate import evaluate
from umpbt._support.immutable import Immutable, frozen, lazy
from umpbt._support.report import digits_apart, report, show, show_exp
from umpbt._support.threads import threaded
from umpbt._support.typing import Alternative, Container, Float, FloatArray, Numbers, Real

if TYPE_CHECKING:
    from umpbt._base.model import Model


class Design(Immutable):
    """A model's uniformly most powerful Bayesian test at one threshold, or an array of them.

    `Model.design` makes one. A one-sided design has `theta` and `critical_value`. A two-sided design
    puts half of its prior on each of `theta_lower` and `theta_upper`, and rejects outside
    `critical_lower` and `critical_upper`.

    Attributes
    ----------
    model : Model
        The sampling model.
    alternative : {"two-sided", "greater", "less"}
        The side of the null on which θ lies.
    log_gamma : float or ndarray
        The logarithm of the evidence threshold γ.
    shape : tuple of int
        The shape that the model's parameters and the threshold broadcast to.

    Examples
    --------
    >>> design = umpbt.ChiSquared(6).design(alpha=0.05)
    >>> print(f"{design.theta:.4f} {design.gamma:.4f} {design.power(10):.4f}")
    7.3119 3.4580 0.6438
    """

    __module__ = "umpbt"

    model: "Model"
    alternative: Alternative
    log_gamma: Float
    shape: tuple[int, ...]
    _threshold: Threshold
    _thetas: tuple[Float, ...]

    def __init__(
        self,
        model: "Model",
        alternative: Alternative,
        threshold: Threshold,
        log_gamma: Float,
        thetas: tuple[Float, ...],
        criticals: tuple[Float, ...] | None,
    ) -> None:
        """Take over a solution: one θ and one critical value, or the lower and upper of each.

        A two-sided test's Bayes factors do not need its critical values, so those may be left until asked for.
        """
        state = vars(self)
        state.update(model=model, alternative=alternative, log_gamma=log_gamma, _threshold=threshold, _thetas=thetas)
        state["shape"] = shape = thetas[0].shape
        if criticals is not None:
            state["_criticals"] = criticals
        if shape:
            self.__setstate__({**state, "log_gamma": _spread(log_gamma, shape)})

    @lazy
    def _criticals(self) -> tuple[Float, ...]:
        lower, upper = self._thetas
        return tuple(map(frozen, TwoSided(self.model).criticals(self.log_gamma, (lower, upper))))

    @property
    def theta(self) -> Float:
        """The alternative θ* of a one-sided design."""
        return self._pick(self._thetas, 0, 1, "theta_lower and theta_upper")

    @property
    def critical_value(self) -> Float:
        """The statistic at which a one-sided design's Bayes factor equals γ."""
        return self._pick(self._criticals, 0, 1, "critical_lower and critical_upper")

    @property
    def theta_lower(self) -> Float:
        """A two-sided design's alternative below the null."""
        return self._pick(self._thetas, 0, 2, "theta")

    @property
    def theta_upper(self) -> Float:
        """A two-sided design's alternative above the null."""
        return self._pick(self._thetas, 1, 2, "theta")

    @property
    def critical_lower(self) -> Float:
        """The statistic below which a two-sided design rejects."""
        return self._pick(self._criticals, 0, 2, "critical_value")

    @property
    def critical_upper(self) -> Float:
        """The statistic above which a two-sided design rejects."""
        return self._pick(self._criticals, 1, 2, "critical_value")

    @lazy
    def gamma(self) -> Float:
        """The evidence threshold γ: the test rejects where the Bayes factor exceeds it."""
        if self._threshold.keyword == "gamma":
            return _spread(self._threshold.value, self.shape)
        return evaluate(_core.exp, (self.log_gamma,))

    @lazy
    def size(self) -> Float:
        """The probability of rejecting a true null hypothesis."""
        if self._threshold.keyword == "alpha" and not self.model._discrete:
            return self.alpha
        size: Any = sum(self.model._null_tail(critical, tail) for critical, tail in self._regions())
        if self._threshold.keyword == "alpha":
            size = np.minimum(size, self.alpha)  # a size of exactly α can round to just above it
        return size  # type: ignore[no-any-return]

    @lazy
    def alpha(self) -> Float:
        """The level that was asked for, or else the size."""
        return _spread(self._threshold.value, self.shape) if self._threshold.keyword == "alpha" else self.size

    @overload
    def log_bf(self, y: Container, *, workers: int = 1) -> Container: ...
    @overload
    def log_bf(self, y: Numbers, *, workers: int = 1) -> FloatArray: ...
    @overload
    def log_bf(self, y: Real, *, workers: int = 1) -> Float: ...
    @threaded
    def log_bf(self, y: Any, *, workers: int = 1) -> Any:
        """The log Bayes factor of the statistic `y`, in the container that `y` came in."""
        return self._log_bf(self.model._admit_statistic(y))

    @threaded
    def power(self, theta: ArrayLike, *, workers: int = 1) -> Float:
        """The probability that the Bayes factor exceeds γ when the true parameter is `theta`."""
        truth = self.model._theta_domain.view(theta, "theta")
        first, *rest = (self.model._tail(critical, truth, tail) for critical, tail in self._regions())
        return np.minimum(first + rest[0], 1) if rest else first

    @threaded
    def test(self, y: ArrayLike, *, workers: int = 1) -> Result:
        """Test the statistic `y`."""
        return Result(self, self.model._copy_statistic(y, "y"), row_labels(y))

    def _log_bf(self, y: Any) -> Any:
        if self.alternative == "two-sided":
            return self.model._log_bf_mixture(y, self._thetas[0], self._thetas[1])
        return self.model._log_bf(y, self._thetas[0])

    def _regions(self) -> list[tuple[Float, int]]:
        """Each critical value, with +1 if the test rejects above it and −1 if below."""
        if self.alternative == "two-sided":
            return list(zip(self._criticals, (-1, 1), strict=True))
        return [(self._criticals[0], self.model._direction * (1 if self.alternative == "greater" else -1))]

    def _pick(self, values: tuple[Float, ...], index: int, sides: int, instead: str) -> Float:
        if len(values) != sides:
            raise AttributeError(f"a design with alternative={self.alternative!r} has {instead} instead")
        return values[index]

    def _columns(self) -> dict[str, ArrayLike]:
        names = ("theta_lower", "theta_upper") if self.alternative == "two-sided" else ("theta",)
        thetas = dict(zip(names, self._thetas, strict=True))
        sized = {"size": self.size} if self.model._has_distribution else {}
        return {**self.model._parameters(), **thetas, "gamma": self.gamma, **sized}

    def _show_theta(self, theta: Float) -> str:
        """Values of θ, with the digits that tell the alternatives from the null."""
        return show(theta, max(digits_apart(each, self.model._null, 4) for each in self._thetas))

    @lazy
    def _statistic_digits(self) -> int:
        """The digits that tell the critical values from a y that is no evidence either way."""
        neutral = self.model._boundary(self._thetas[0], np.float64(0))
        return max(digits_apart(critical, neutral, 5) for critical in self._criticals)

    def _rows(self) -> dict[str, str]:
        rows = {
            "alternative": " or ".join(f"theta = {self._show_theta(theta)}" for theta in self._thetas),
            "threshold gamma": show_exp(self.log_gamma),
        }
        if self.model._has_distribution:
            asked = self._threshold.keyword == "alpha" and self.model._discrete
            rows["size alpha"] = show(self.size) + (f" (level {show(self.alpha)})" if asked else "")
            if self.model._discrete and np.any(self.size == 0):
                rows["note"] = "a test of size 0 can never reject: no outcome gives BF10 > gamma"
        return rows

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Set the attributes and make every array read-only."""
        super().__setstate__(state)
        for array in (*self._thetas, *state.get("_criticals", ())):
            frozen(array)

    def __repr__(self) -> str:
        digits = self._statistic_digits
        region = " or ".join(f"y {'>' if tail > 0 else '<'} {show(y, digits)}" for y, tail in self._regions())
        return report(f"UMPBT design for {self.model!r}", {**self._rows(), "rejects where": region})


def _spread(values: Float, shape: tuple[int, ...]) -> Float:
    return values if values.shape == shape else np.broadcast_to(values, shape)


def require_design(design: object) -> None:
    """Refuse anything but a design, such as its model."""
    if not isinstance(design, Design):
        raise TypeError(f"design must be a Design, which a model's design() gives, not {design!r}")
