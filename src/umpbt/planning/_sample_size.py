"""The sample size of a model's design, for its power or for any other rate of evidence."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from umpbt._base import Model
from umpbt._base.densities import as_prior, is_prior
from umpbt._interop.labels import align, require_same
from umpbt._support.threads import threaded
from umpbt._support.typing import Alternative, Float
from umpbt._support.validation import OPEN_UNIT, Domain, check_choice, check_flags, common_shape, holds_anywhere, refuse
from umpbt.planning._plan import MOST, Plan, require_maker
from umpbt.planning._search import find_least

Outcome: TypeAlias = Literal["for_alternative", "inconclusive", "for_null"]

LEAST = Domain("a whole number from 1 to 1e12", 1, MOST, whole=True)
JUST_UNDER = 1 - 1e-12  # of 1 − α, which a test of level α then keeps at every n


@threaded
def sample_size_for(
    model: Callable[..., Model],
    theta: Any,
    *,
    power: ArrayLike = 0.8,
    outcome: Outcome | Collection[Outcome] = "for_alternative",
    low: ArrayLike | None = None,
    lasting: bool = False,
    least: ArrayLike | None = None,
    alpha: ArrayLike | None = None,
    gamma: ArrayLike | None = None,
    log_gamma: ArrayLike | None = None,
    alternative: Alternative | None = None,
    prior: Any = None,
    workers: int = 1,
    **parameters: ArrayLike,
) -> np.int64 | NDArray[np.int64]:
    """The least n at which a design's Bayes factor exceeds γ, or gives other evidence, with a given probability.

    Parameters
    ----------
    model : callable
        A model class whose first parameter is the sample size, such as `CohensD` or `Binomial`, or any
        function from an array of n to a model.
    theta : array_like, prior, SciPy distribution or callable
        The true parameter, a distribution of it to average over, or a function that gives either from n.
    power : array_like, default 0.8
        The probability to reach.
    outcome : {"for_alternative", "for_null", "inconclusive"}, or two of them
        What is to have that probability, as in `Design.evidence_rates`. ``["for_alternative", "for_null"]``
        limits inconclusive results. "inconclusive" with another limits the third, which is misleading; that
        is also rare with almost no data, so `lasting` is then implied.
    low : array_like, optional
        The Bayes factor below which there is evidence for the null; 1 / γ by default.
    lasting : bool, default False
        A larger n may fall short again, as in the saw-tooth of a discrete test's power. If true,
        give the least n from which none does.
    least : array_like, optional
        The smallest n to consider; by default the smallest that the model accepts.
    alpha, gamma, log_gamma, alternative, prior, workers : optional
        As in `Model.design`.
    **parameters : array_like
        The model's other parameters.

    Returns
    -------
    int or ndarray of int
        The sample size, up to 1e12. A goal that needs more, or that no n reaches, is refused.

    See Also
    --------
    two_proportions_sample_size : The same for the tests of a 2×2 table.

    Examples
    --------
    A one-sample t test at 5% has 80% power for d = 0.2 and d = 0.5 with:

    >>> umpbt.sample_size_for(umpbt.CohensD, [0.2, 0.5])
    array([199,  34])

    A binomial test of 0.5 against a true 0.6 first has 80% power with 158 trials, but keeps it only from 169:

    >>> options = {"p0": 0.5, "alpha": 0.05, "alternative": "greater"}
    >>> print(umpbt.sample_size_for(umpbt.Binomial, 0.6, **options))
    158
    >>> print(umpbt.sample_size_for(umpbt.Binomial, 0.6, lasting=True, **options))
    169

    To have a likelihood ratio of 10 for a true null against a mean of 0.5:

    >>> print(umpbt.sample_size_for(umpbt.NormalMean, 0, prior=umpbt.priors.Point(0.5), outcome="for_null"))
    40
    """
    require_maker(model)
    check_flags(lasting=lasting)
    counted = _read_outcome(outcome)
    thresholds = {"alpha": alpha, "gamma": gamma, "log_gamma": log_gamma}
    labels, given = align(theta=theta, power=power, least=least, **parameters, **thresholds, low=low)
    if is_prior(theta):
        given["theta"] = as_prior(theta, "theta")
        require_same("theta", given["theta"].labels, labels)
    if prior is not None:
        require_same("prior", (prior := as_prior(prior, "prior")).labels, labels)
    options = {"alternative": alternative, "prior": prior} | {name: given[name] for name in thresholds}
    if not (uses_low := counted["inconclusive"] != counted["for_null"]) and low is not None:
        raise TypeError("low has no bearing on this outcome, which depends only on whether the Bayes factor exceeds γ")
    wanted = OPEN_UNIT.view(given["power"], "power")
    goal = wanted * JUST_UNDER if counted["inconclusive"] else wanted
    plan = Plan(
        model, {name: given[name] for name in parameters}, options, given["theta"], given["low"], goal, **counted
    )
    smallest = find_least(plan.model_at) if least is None else LEAST.view(given["least"], "least")
    if not (first := plan.model_at(smallest)).has_distribution:
        raise ValueError("model has no power, because it was given no distribution for y")
    if uses_low and gamma is log_gamma is None and (first.discrete if prior is None else alpha is not None):
        raise TypeError("give gamma for this outcome: with a count or a prior, the γ of a level does not hold steady")
    if not is_prior(truth := plan.theta_at(smallest)):
        truth = first.theta_domain.view(truth, "theta")
    common_shape(
        model=first, theta=truth, power=wanted, prior=prior, **{k: np.asarray(given[k]) for k in (*thresholds, "low")}
    )
    lasting = lasting or counted["inconclusive"]
    n = (plan.lasting_success if lasting else plan.first_success)(smallest, first.discrete)
    if holds_anywhere(unreached := n > MOST):
        _refuse_goal(plan, unreached, smallest, truth, wanted, lasting)
    return n.astype(np.int64)[()]  # type: ignore[no-any-return]


def _read_outcome(outcome: Any) -> dict[str, bool]:
    """Whether each of the three outcomes counts."""
    listed = outcome if isinstance(outcome, Collection) and not isinstance(outcome, str) else [outcome]
    names = {check_choice(name, "outcome", get_args(Outcome)) for name in listed}
    if len(names) not in (1, 2) or names == {"inconclusive"}:
        raise ValueError(f"outcome must be 'for_alternative', 'for_null' or two of the three, not {outcome!r}")
    return {name: name in names for name in get_args(Outcome)}


def _refuse_goal(plan: Plan, unreached: Any, least: Float, theta: Any, wanted: Float, lasting: bool) -> None:
    """Say why no n will do."""
    for part in plan.model_at(least), plan.options["prior"], theta:
        for name, value in getattr(part, "parameters", {}).items():
            refuse(np.isnan(value), name, value, "a number")
    if plan.rising and not is_prior(theta):
        refuse(
            unreached, "theta", theta, "far enough from the null, on the side tested, for n ≤ 1e12 to reach the power"
        )
    final = np.broadcast_to(plan.rate(np.float64(MOST)), unreached.shape)[unreached][0]
    reason = f"at n = 1e12 the outcome has probability {final:.3g}"
    if plan.options["prior"] is None and plan.for_null and not plan.inconclusive:
        reason += "; a UMPBT's alternative nears the null as n grows, so evidence for a true null needs a prior"
    refuse(unreached, "power", wanted, f"{'kept from' if lasting else 'reached by'} some n ≤ 1e12 ({reason})")
