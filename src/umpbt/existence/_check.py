"""Theorem 1 and Fact 1 on a grid: whether one region contains the others, and one θ is always the most powerful."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt._interop.distributions import Distribution
from umpbt._support.typing import Float, FloatArray
from umpbt._support.user_functions import Function, require_function
from umpbt._support.validation import FINITE, NoUMPBTError
from umpbt.existence._regions import Problem, intervals, log_odds, read_grid
from umpbt.existence._result import Counterexample, ExistenceResult

SLACK = 1e-6  # by which edges may differ, in steps of the grid; or log odds, relatively
ZOOMS = 6  # each divides the spacing of θ by 16


def regions(
    log_g: Function,
    theta: ArrayLike,
    y: ArrayLike,
    *,
    gamma: float | None = None,
    log_gamma: float | None = None,
    discrete: bool = False,
) -> Any:
    """Find each alternative's rejection region: the statistics y at which its Bayes factor exceeds γ.

    Parameters
    ----------
    log_g : callable
        ``log_g(y, theta)``, the log Bayes factor, for arrays that broadcast.
    theta : float or sequence
        The alternatives.
    y : array_like
        A grid over the statistic's range. Edges between its points are found to full precision, and a
        region that reaches one of its ends is taken to go on for ever.
    gamma, log_gamma : float
        The threshold γ > 1, or its logarithm.
    discrete : bool, default False
        Whether `y` lists the possible outcomes. Edges then lie halfway between two of them.

    Returns
    -------
    ndarray or list of ndarray
        The intervals that make up the region, as a row (low, high) for each. Several θ give a list of such arrays.

    References
    ----------
    Nikooienejad and Johnson. On the existence of uniformly most powerful Bayesian tests with application to non-central
    chi-squared tests. arXiv:1804.01187.

    Examples
    --------
    For a z statistic and the alternative μ = 2, the log Bayes factor is above 2 where z is above 2:

    >>> umpbt.existence.regions(lambda y, mu: mu * y - mu**2 / 2, 2, np.linspace(-9, 9, 50), log_gamma=2).round(6)
    array([[ 2., inf]])
    """
    thetas = FINITE.view(theta, "theta")
    found = Problem(log_g, y, gamma, log_gamma, discrete).regions(np.ravel(thetas))
    return list(map(intervals, found)) if thetas.shape else intervals(found[0])


def most_powerful(
    log_g: Function,
    theta: ArrayLike,
    y: ArrayLike,
    distribution: Function,
    true_values: ArrayLike,
    *,
    gamma: float | None = None,
    log_gamma: float | None = None,
) -> Float:
    """Find the alternative whose Bayes factor is likeliest to exceed γ, for each true value of θ.

    A uniformly most powerful Bayesian test exists only if that alternative is the same for them all.

    Parameters
    ----------
    log_g : callable
        ``log_g(y, theta)``, the log Bayes factor, for arrays that broadcast.
    theta : array_like
        A grid of alternatives, between whose points the best is refined.
    y : array_like
        A grid over the statistic's range, as in `regions`.
    distribution : callable
        ``distribution(theta)``, the SciPy distribution of y.
    true_values : array_like
        Values of θ that generate the data.
    gamma, log_gamma : float
        The threshold γ > 1, or its logarithm.

    Returns
    -------
    float or ndarray
        The best alternative for each true value; NaN where float64 cannot tell the power from 0 or 1.

    References
    ----------
    Nikooienejad and Johnson. On the existence of uniformly most powerful Bayesian tests with application to non-central
    chi-squared tests. arXiv:1804.01187.

    Examples
    --------
    For a z statistic the best alternative is the same whether the true mean is 1 or 3:

    >>> from scipy import stats
    >>> grids = np.linspace(0.1, 5, 20), np.linspace(-9, 9, 50)
    >>> log_g = lambda y, mu: mu * y - mu**2 / 2
    >>> umpbt.existence.most_powerful(log_g, *grids, stats.norm, [1, 3], log_gamma=2).round(4)
    array([2., 2.])
    """
    truths = FINITE.view(true_values, "true_values")
    laws = _laws(distribution, np.ravel(truths))
    search = Search(Problem(log_g, y, gamma, log_gamma, any(law.is_discrete() for law in laws)), theta)
    return search.most_powerful(laws).reshape(truths.shape)[()]


def check(
    log_g: Function,
    theta: ArrayLike,
    y: ArrayLike,
    *,
    gamma: float | None = None,
    log_gamma: float | None = None,
    distribution: Function | None = None,
    true_values: ArrayLike | None = None,
    discrete: bool = False,
) -> ExistenceResult:
    """Look on a grid for a uniformly most powerful Bayesian test (UMPBT), or for a sign that there is none.

    Each alternative θ has a rejection region: the statistics at which its Bayes factor exceeds γ. A UMPBT exists if one
    region contains all the others, which is Theorem 1 of Nikooienejad and Johnson. None exists if the most powerful
    alternative changes with the true θ, which is their Fact 1. A check on a grid is evidence, not proof.

    Parameters
    ----------
    log_g : callable
        ``log_g(y, theta)``, the log Bayes factor, for arrays that broadcast. It need not be monotone in y.
    theta : array_like
        A grid of alternatives, between whose points the best is refined.
    y : array_like
        A grid over the statistic's range, as in `regions`.
    gamma, log_gamma : float
        The threshold γ > 1, or its logarithm.
    distribution : callable, optional
        ``distribution(theta)``, the SciPy distribution of y. Without it the check cannot rule a UMPBT out.
    true_values : array_like, optional
        The true values of θ whose most powerful alternatives are compared. The default is five quantiles of `theta`.
    discrete : bool, default False
        Whether `y` lists the possible outcomes. A discrete `distribution` implies it.

    Returns
    -------
    ExistenceResult
        The verdict, with the UMPBT's alternative and region, or with a counterexample.

    Raises
    ------
    NoUMPBTError
        If the Bayes factor exceeds γ nowhere on the grids.

    References
    ----------
    Nikooienejad and Johnson. On the existence of uniformly most powerful Bayesian tests with application to non-central
    chi-squared tests. arXiv:1804.01187.

    Examples
    --------
    The mean of a z statistic has a UMPBT:

    >>> grids = np.linspace(0.1, 5, 20), np.linspace(-9, 9, 50)
    >>> umpbt.existence.check(lambda y, mu: mu * y - mu**2 / 2, *grids, log_gamma=2)
    Existence check at gamma = 7.389
      UMPBT exists   yes: one region contains the others (Corollary 1)
      alternative    theta = 2
      rejects where  2 < y < inf
      note           a check on a grid is evidence, not proof
    """
    grid = read_grid(theta, "theta")
    if true_values is None:
        true_values = () if distribution is None else np.quantile(grid, np.linspace(0.1, 0.9, 5), method="nearest")
    truths = np.ravel(FINITE.copy(true_values, "true_values"))
    laws = _laws(distribution, truths)
    problem = Problem(log_g, y, gamma, log_gamma, discrete or any(law.is_discrete() for law in laws))
    search = Search(problem, grid)
    widest, best = search.best(problem.extent), search.most_powerful(laws)
    region = intervals(problem.regions(np.array([widest]))[0])
    counterexample = search.counterexample(widest, region)
    return ExistenceResult(
        exists=True if counterexample is None else False if search.all_beaten(best, laws) else None,
        theta=None if counterexample else widest,
        region=None if counterexample else region,
        share_an_end=search.share_an_end(),
        counterexample=counterexample,
        true_values=truths,
        most_powerful=best,
        log_gamma=problem.log_gamma,
        _at_grid_end=widest in (grid[0], grid[-1]),
    )


def _laws(distribution: Function | None, truths: FloatArray) -> list[Distribution]:
    return [Distribution(require_function(distribution, "distribution")(t), "distribution(theta)") for t in truths]


class Search:
    """A problem's regions over a grid of θ."""

    def __init__(self, problem: Problem, theta: ArrayLike) -> None:
        self.problem, self.theta = problem, read_grid(theta, "theta")
        self.regions = problem.regions(self.theta)
        if (self.regions == np.inf).all():
            raise NoUMPBTError("the Bayes factor exceeds gamma nowhere on these grids: lower gamma, or widen them")

    def best(self, score: Callable[[FloatArray], FloatArray]) -> Any:
        """The θ with the highest score, by ever finer grids around the best so far, since a score may have steps."""
        grid = self.theta
        for zoom in range(ZOOMS + 1):
            scores = score(self.problem.regions(grid) if zoom else self.regions)
            if not np.isfinite(scores.max()):
                return np.float64(np.nan)
            ties = np.flatnonzero(scores == scores.max())
            below, best, above = grid.take(ties[len(ties) // 2] + np.array([-1, 0, 1]), mode="clip")
            grid = np.union1d(np.linspace(below, best, 17), np.linspace(best, above, 17))
        return best

    def most_powerful(self, laws: list[Distribution]) -> FloatArray:
        """The best θ under each of these distributions of y."""
        return np.array([self.best(partial(log_odds, law=law)) for law in laws])

    def all_beaten(self, best: FloatArray, laws: list[Distribution]) -> bool:
        """Whether each of the most powerful alternatives is beaten by another for some true value."""
        known = np.flatnonzero(~np.isnan(best))
        if len(known) < 2:
            return False
        candidates = self.problem.regions(best[known])
        odds = np.array([log_odds(candidates, laws[k]) for k in known])
        own = odds.diagonal()[:, None]
        return bool((odds < own - SLACK * (1 + np.abs(own))).any(axis=0).all())

    def share_an_end(self) -> bool:
        """Whether each region is at most one interval, and all of those start together or end together."""
        ends = self.problem.place(intervals(self.regions[:, 0]))
        return self.regions.shape[1] == 1 and bool(np.ptp(ends, axis=0).min() <= SLACK)

    def counterexample(self, widest: np.float64, region: FloatArray) -> Counterexample | None:
        """The θ that reaches furthest beyond the widest region, which no other can contain."""
        other, length, y_b = self._longest_outside(self.regions, region)
        if length <= SLACK:
            return None
        *_, y_a = self._longest_outside(region[None], self.regions[other])
        return Counterexample(*map(float, (widest, y_a, self.theta[other], y_b)))

    def _longest_outside(self, regions: FloatArray, region: FloatArray) -> tuple[int, float, float]:
        """Which of the regions has the longest stretch outside this one, with that stretch's extent and middle."""
        place, y = self.problem.place, self.problem.y
        gaps = place(np.concatenate([[-np.inf], region.ravel(), [np.inf]]))
        start, end = np.maximum(place(regions[..., :1]), gaps[::2]), np.minimum(place(regions[..., 1:]), gaps[1::2])
        longest = np.unravel_index((end - start).argmax(), start.shape)
        middle = (start[longest] + end[longest]) / 2
        point = np.interp(middle.round() if self.problem.discrete else middle, np.arange(len(y)), y)
        return int(longest[0]), end[longest] - start[longest], float(point)
