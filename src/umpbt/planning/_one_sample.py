"""The sample size of a one-sample model, whose power need not rise steadily with n."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from umpbt._base import Design, Model
from umpbt._interop.labels import align
from umpbt._support.threads import threaded
from umpbt._support.typing import Alternative, Float, FloatArray
from umpbt._support.validation import OPEN_UNIT, Domain, common_shape, refuse
from umpbt.models._chi_squared import ChiSquared
from umpbt.models._fisher_f import FisherF
from umpbt.models._student_t import StudentT
from umpbt.planning._search import find_crossing, find_first

MOST = 1e12
LEAST = Domain("a whole number from 1 to 1e12", 1, MOST, whole=True)
STEADY = 1e-3  # counts: while the null mean moves by less, a region is taken not to change and change back
SLACK = 2  # counts: discreteness moves a critical value by less than this from a smooth curve in n


class Plan(NamedTuple):
    """A family of tests, indexed by n."""

    model: Callable[..., Model]
    parameters: dict[str, ArrayLike]
    theta: ArrayLike | Callable[[Any], ArrayLike]
    options: dict[str, Any]
    wanted: Float

    def at(self, n: Float) -> tuple[Design, Float]:
        """The design and the true θ."""
        model = self.model(n, **self.parameters)
        if not isinstance(model, Model):
            raise TypeError(f"model must make a Model from n, not {model!r}")
        theta = model.theta_domain.view(self.theta(n) if callable(self.theta) else self.theta, "theta")
        return model.design(**self.options), theta

    def power(self, n: Float, widening: float = 0) -> Any:
        """The power, with each rejection region widened by this many counts."""
        design, theta = self.at(n)
        tails = (design.model.probability_beyond(edge - tail * widening, theta, tail) for edge, tail in design.regions)
        return np.minimum(sum(tails), 1)

    def power_bound(self, first: FloatArray, last: FloatArray, extreme: np.ufunc) -> Any:
        """The most or the least that the power can be between two n: each tail is monotone in n and in its limit."""
        if np.array_equal(first, last):
            return self.power(first)
        (near, _), (far, _) = ends = self.at(first), self.at(last)
        # Where nearly every trial succeeds, it is the failures whose limit moves slowly, so count from the top.
        top = near.model.extreme(1)
        shift = np.where(top < 2 * near.model.neutral, far.model.extreme(1) - np.minimum(top, MOST), 0)
        # As one tail of a two-sided test gains a count, the other may lose one for a while.
        unsteady = (len(near.regions) > 1) & (np.abs(far.model.neutral - shift - near.model.neutral) > STEADY)
        bound = 0
        for (start, tail), (end, _) in zip(near.regions, far.regions, strict=True):
            stray = unsteady * (-tail if extreme is np.maximum else tail)
            bound += extreme.reduce(
                [
                    design.model.probability_beyond(edge + stray + moved, theta, tail)
                    for (design, theta), moved in zip(ends, (0, shift), strict=True)
                    for edge in (start, end - shift)
                ]
            )
        return bound

    def first_success(self, crossing: FloatArray, least: Float) -> FloatArray:
        """The least n with the power. None lies below an n at which even wider regions fall short."""
        start, distance = crossing, np.ceil(2 * np.sqrt(crossing)) + 4
        unsure = start > least
        while unsure.any():
            start, distance = np.where(unsure, np.maximum(crossing - distance, least), start), 2 * distance
            unsure = unsure & (start > least) & (self.power(start, SLACK) >= self.wanted)
        return find_first(lambda a, b: self.power_bound(a, b, np.maximum) >= self.wanted, start, crossing)

    def last_failure(self, crossing: FloatArray) -> FloatArray:
        """The greatest n without the power. None lies above an n at which even narrower regions suffice."""
        start, distance = crossing, np.ceil(2 * np.sqrt(crossing)) + 4
        unsure = np.ones(crossing.shape, bool)
        while unsure.any():
            refuse(unsure & (start > MOST), "power", self.wanted, "kept from some n ≤ 1e12 by this theta")
            start, distance = np.where(unsure, crossing + distance, start), 2 * distance
            unsure = unsure & (self.power(start, -SLACK) < self.wanted)
        # The search stops at the crossing, which has the power; the n before it has not.
        found = find_first(lambda a, b: self.power_bound(a, b, np.minimum) < self.wanted, start, crossing)
        return found - (found == crossing)  # type: ignore[no-any-return]


@threaded
def sample_size_for(
    model: Callable[..., Model],
    theta: ArrayLike | Callable[[Any], ArrayLike],
    *,
    power: ArrayLike = 0.8,
    lasting: bool = False,
    least: ArrayLike = 1,
    alpha: ArrayLike | None = None,
    gamma: ArrayLike | None = None,
    log_gamma: ArrayLike | None = None,
    alternative: Alternative | None = None,
    workers: int = 1,
    **parameters: ArrayLike,
) -> np.int64 | NDArray[np.int64]:
    """The least n at which a one-sample model's Bayes factor exceeds γ with a given probability.

    Parameters
    ----------
    model : callable
        A model class whose first parameter is the sample size, such as `Binomial`, or any function
        from an array of n to a model. The t, χ² and F models need such a function.
    theta : array_like or callable
        The true parameter, or a function that gives it from n.
    power : array_like, default 0.8
        The probability to reach.
    lasting : bool, default False
        A discrete test's power rises in a saw-tooth, so a larger n may fall short again. If true,
        give the least n from which none does.
    least : array_like, default 1
        The smallest n to consider.
    alpha, gamma, log_gamma, alternative, workers : optional
        As in `Model.design`.
    **parameters : array_like
        The model's other parameters.

    Returns
    -------
    int or ndarray of int
        Up to 1e12. A power that needs more, or that `theta` never gives, is refused.

    See Also
    --------
    sample_size : The same for χ² tests.

    Examples
    --------
    >>> umpbt.sample_size_for(umpbt.NormalMean, [0.2, 0.5], sigma=1)
    array([197,  32])
    >>> options = {"p0": 0.5, "alpha": 0.05, "alternative": "greater"}
    >>> print(umpbt.sample_size_for(umpbt.Binomial, 0.6, **options))
    158
    >>> print(umpbt.sample_size_for(umpbt.Binomial, 0.6, lasting=True, **options))
    169
    """
    if not callable(model):
        raise TypeError(f"model must be a model class or a function of n, not {model!r}")
    if model in (StudentT, ChiSquared, FisherF):
        raise TypeError(
            f"{model.__name__} takes degrees of freedom, not n: give the model and theta as functions of n, as in "
            "sample_size_for(lambda n: StudentT(n - 1), lambda n: 0.5 * np.sqrt(n), least=2), or use sample_size for χ²"
        )
    _, given = align(theta=theta, power=power, least=least, **parameters, alpha=alpha, gamma=gamma, log_gamma=log_gamma)
    wanted, smallest = OPEN_UNIT.view(given["power"], "power"), LEAST.view(given["least"], "least")
    options = {"alternative": alternative} | {name: given[name] for name in ("alpha", "gamma", "log_gamma")}
    plan = Plan(model, {name: given[name] for name in parameters}, given["theta"], options, wanted)
    design, truth = plan.at(smallest)
    if not design.model.has_distribution:
        raise ValueError("model has no power, because it was given no distribution for y")
    common_shape(design=design, theta=truth, power=wanted)
    n = find_crossing(plan.power, wanted, smallest, MOST)
    refuse(n > MOST, "theta", truth, "far enough from the null, on the side tested, for n ≤ 1e12 to reach the power")
    if design.model.discrete and n.size:
        n = plan.last_failure(n) + 1 if lasting else plan.first_success(n, smallest)
    return n.astype(np.int64)[()]
