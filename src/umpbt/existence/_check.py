"""Theorem 1 and Fact 1 on a grid: whether one region contains the others, and one θ is always the most powerful."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt._base.threshold import read_log_gamma
from umpbt._interop.distributions import Distribution
from umpbt._support.typing import Float, FloatArray
from umpbt._support.user_functions import Function, require_function
from umpbt._support.validation import FINITE, NoUMPBTError
from umpbt.existence._regions import Problem, Regions, log_odds, read_grid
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
    """Find the regions Ω(θ) in which the Bayes factor exceeds γ (equation 4).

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
        For each θ, a row (low, high) for each interval of its region.

    Examples
    --------
    >>> umpbt.existence.regions(lambda y, mu: mu * y - mu**2 / 2, 2, np.linspace(-9, 9, 50), log_gamma=2).round(6)
    array([[ 2., inf]])
    """
    thetas = FINITE.view(theta, "theta")
    found = _problem(log_g, y, gamma, log_gamma, discrete).regions(np.ravel(thetas))
    return [found.of(index) for index in range(found.owners)] if thetas.shape else found.of(0)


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
    """Find the alternative whose Bayes factor is likeliest to exceed γ, for each true value (equation 7).

    Parameters
    ----------
    log_g, y, gamma, log_gamma
        As in `regions`.
    theta : array_like
        A grid of alternatives, between whose points the best is refined.
    distribution : callable
        ``distribution(theta)``, the SciPy distribution of y.
    true_values : array_like
        Values of θ that generate the data.

    Returns
    -------
    float or ndarray
        NaN where float64 cannot tell the power from 0 or 1.

    Examples
    --------
    >>> from scipy import stats
    >>> grids = np.linspace(0.1, 5, 20), np.linspace(-9, 9, 50)
    >>> log_g = lambda y, mu: mu * y - mu**2 / 2
    >>> umpbt.existence.most_powerful(log_g, *grids, stats.norm, [1, 3], log_gamma=2).round(4)
    array([2., 2.])
    """
    truths = FINITE.view(true_values, "true_values")
    laws = _laws(distribution, np.ravel(truths))
    problem, grid = (
        _problem(log_g, y, gamma, log_gamma, any(law.is_discrete() for law in laws)),
        read_grid(theta, "theta"),
    )
    return _most_powerful(problem, grid, _reachable(problem, grid), laws).reshape(truths.shape)[()]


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
    """Look for a UMPBT on a grid, or for a counterexample. The outcome is evidence, not proof.

    Parameters
    ----------
    log_g, y, gamma, log_gamma, discrete
        As in `regions`. A discrete `distribution` implies `discrete`.
    theta : array_like
        A grid of alternatives, between whose points the best is refined.
    distribution : callable, optional
        ``distribution(theta)``, the SciPy distribution of y, with which Fact 1 is tried as well.
    true_values : array_like, optional
        The values of θ that Fact 1 compares. The default is five quantiles of `theta`.

    Returns
    -------
    ExistenceResult

    Raises
    ------
    NoUMPBTError
        If the Bayes factor exceeds γ nowhere on the grids.

    Examples
    --------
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
    problem = _problem(log_g, y, gamma, log_gamma, discrete or any(law.is_discrete() for law in laws))
    found = _reachable(problem, grid)
    widest = _best(problem, grid, found, problem.extent)
    best = _most_powerful(problem, grid, found, laws)
    region = problem.regions(np.array([widest])).of(0)
    counterexample = _counterexample(problem, grid, found, widest, region)
    single = bool((np.diff(found.owner) > 0).all())
    return ExistenceResult._trusted(
        exists=True if counterexample is None else False if _rivals(problem, best, laws) else None,
        theta=None if counterexample else widest,
        region=None if counterexample else region,
        share_an_end=single and any(np.ptp(problem.place(edge)) <= SLACK for edge in (found.low, found.high)),
        counterexample=counterexample,
        true_values=truths,
        most_powerful=best,
        log_gamma=problem.level,
        _at_grid_end=widest in (grid[0], grid[-1]),
    )


def _problem(log_g: Function, y: ArrayLike, gamma: float | None, log_gamma: float | None, discrete: bool) -> Problem:
    level = read_log_gamma(gamma, log_gamma)
    if level.shape:
        raise ValueError(f"the threshold must be one number, but has shape {level.shape}")
    return Problem(require_function(log_g, "log_g"), level, read_grid(y, "y"), discrete)


def _laws(distribution: Function | None, truths: FloatArray) -> list[Distribution]:
    return [Distribution(require_function(distribution, "distribution")(t), "distribution(theta)") for t in truths]


def _reachable(problem: Problem, grid: FloatArray) -> Regions:
    found = problem.regions(grid)
    if not len(found.owner):
        raise NoUMPBTError("the Bayes factor exceeds gamma nowhere on these grids: lower gamma, or widen theta and y")
    return found


def _best(problem: Problem, grid: FloatArray, found: Regions, score: Callable[[Regions], FloatArray]) -> np.float64:
    """The θ with the highest score, by ever finer grids around the best so far, since a score may have steps."""
    scores = score(found)
    for rounds_left in reversed(range(ZOOMS + 1)):
        ties = np.flatnonzero(scores == scores.max())
        index = ties[len(ties) // 2]
        if not np.isfinite(scores[index]):
            return np.float64(np.nan)
        if rounds_left:
            below, above = grid[max(index - 1, 0)], grid[min(index + 1, len(grid) - 1)]
            grid = np.union1d(np.linspace(below, grid[index], 17), np.linspace(grid[index], above, 17))
            scores = score(problem.regions(grid))
    return grid[index]  # type: ignore[no-any-return]


def _most_powerful(problem: Problem, grid: FloatArray, found: Regions, laws: list[Distribution]) -> FloatArray:
    return np.array([_best(problem, grid, found, partial(log_odds, law=law)) for law in laws])


def _rivals(problem: Problem, best: FloatArray, laws: list[Distribution]) -> bool:
    """Whether each of the most powerful alternatives is beaten by another for some true value."""
    known = np.flatnonzero(~np.isnan(best))
    if len(known) < 2:
        return False
    candidates = problem.regions(best[known])
    odds = np.array([log_odds(candidates, laws[k]) for k in known])
    own = odds.diagonal()[:, None]
    return bool((odds < own - SLACK * (1 + np.abs(own))).any(axis=0).all())


def _counterexample(
    problem: Problem, grid: FloatArray, found: Regions, widest: np.float64, region: FloatArray
) -> Counterexample | None:
    """The θ that reaches furthest beyond the widest region, which no other can contain."""
    length, y_b = _longest_outside(problem, found.low, found.high, region)
    if length.max() <= SLACK:
        return None
    other = found.owner[length.argmax()]
    own_length, y_a = _longest_outside(problem, region[:, 0], region[:, 1], found.of(other))
    return Counterexample(*map(float, (widest, y_a[own_length.argmax()], grid[other], y_b[length.argmax()])))


def _longest_outside(problem: Problem, low: FloatArray, high: FloatArray, region: FloatArray) -> tuple[Any, Any]:
    """For each interval, the extent and a point of its longest part that is outside the region."""
    gaps = problem.place(np.concatenate([[-np.inf], region.ravel(), [np.inf]]))
    start = np.maximum(problem.place(low)[:, None], gaps[::2])
    end = np.minimum(problem.place(high)[:, None], gaps[1::2])
    longest = np.arange(len(low)), (end - start).argmax(axis=1)
    middle = (start[longest] + end[longest]) / 2
    point = np.interp(middle.round() if problem.discrete else middle, np.arange(len(problem.y)), problem.y)
    return (end - start)[longest], point
