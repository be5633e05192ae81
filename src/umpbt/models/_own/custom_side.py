"""The search for a `CustomModel`'s alternative, and the checks that its Bayes factor suits the search."""

from typing import Any

import numpy as np

from umpbt._base import Model
from umpbt._support.report import show_exp
from umpbt._support.typing import FloatArray
from umpbt._support.user_functions import Function, filled, root_between
from umpbt._support.validation import NoUMPBTError
from umpbt.models._own.ladder import first_rung, ladder, middle_rung, rung_at, rungs_near
from umpbt.models._own.user_model import POINTER, Side

NOISE = 1e-6  # in log g, relative to its size, before a dip counts as a fault of shape, or a rise as real
NEAR = 28  # rungs: a factor of about 1000


class CustomSide(Side):
    """Theorem 2 on one side. At the minimum of r, θ* is the estimate of θ at the critical value r(θ*).

    So θ ← estimate(r(θ)) is Newton's method for the y whose largest Bayes factor is γ (Dinkelbach's iteration).
    Both ladders run outwards: `thetas` from the null, and `ys` towards more evidence. Searches start from
    the pair of rungs `y` and `moderate`.
    """

    def __init__(self, model: Model, end: float, log_g: Function) -> None:
        super().__init__(model, end)
        self.log_g = log_g
        ys = _ladder_over_support(model)
        y, theta = middle_rung(ys, 0), middle_rung(self.thetas, float(model.null))
        self.moderate = theta = _noticeable(lambda x: log_g(y, x), self.thetas, theta)
        self.y = _noticeable(lambda x: (log_g(x, theta) - log_g(y, theta)) * (x > y), ys, y)
        steps = np.diff(log_g(rungs_near(ys, self.y, 8, 8), rungs_near(self.thetas, theta, 4, 8)[:, None]))
        self.tail = 1 if np.sign(steps[np.abs(steps) > 1e-9]).sum() > 0 else -1
        found = self._settle_on(ys)
        self._require_ratio()
        # Far from 0, one rung of y can span many standard errors: add rungs that crowd towards the null's y.
        if found and rung_at(self.ys, self.neutral) >= rung_at(self.ys, self.y) - 2 and np.isfinite(self.neutral):
            self._settle_on(np.union1d(ys, self.neutral + (self.y - self.neutral) * np.exp(-np.arange(1, 80) / 4)))

    def _settle_on(self, ys: FloatArray) -> bool:
        """Take this ladder, and start later searches where the largest Bayes factor passes e, if it ever does."""
        self.ys = ys[:: self.tail]
        (y,), (theta,) = self._enough_evidence(np.ones(1))
        if found := not np.isnan(y):
            self.y, self.moderate = y, theta
        self._require_monotone(NEAR if found else 3 * NEAR)
        nearest = self.model.null + 1e-6 * (self.moderate - self.model.null)  # but clear of rounding noise
        (self.neutral,) = self.root(np.array([nearest]), np.zeros(1), np.array([self.y]))
        return found

    def _require_monotone(self, radius: int) -> None:
        """Look for a dip in y, and for a second peak in θ, around the starting rungs."""
        cell = self.ys.take(rung_at(self.ys, self.y) + np.array([-2, 2]), mode="clip")
        y = np.union1d(rungs_near(self.ys, self.y, radius, radius), np.linspace(cell[0], cell[1], 65))[:: self.tail]
        theta = rungs_near(self.thetas, self.moderate, 24, 8)
        values = self.log_g(y, theta[:, None])
        values = np.where(np.abs(values) < 1e4, values, np.nan)
        slack = NOISE * (1 + np.abs(values))
        if (dips := values < np.fmax.accumulate(values, axis=1) - slack).any():
            j, i = np.argwhere(dips)[0]
            raise ValueError(f"g must be monotone in y, but turns by y = {y[i]:g} for theta = {theta[j]:g}; {POINTER}")
        rims = filled(values)
        if (dips := ((values < rims - slack) & (rims > 0)).any(axis=0)).any():
            raise ValueError(f"g must have one peak in theta, but has two at y = {y[dips][0]:g}; {POINTER}")

    def _require_ratio(self) -> None:
        if abs(value := self.log_g(self.y, self.model.null)) > NOISE:
            raise ValueError(f"log_g must be the log of a ratio to the null, and so 0 at theta0, but is {value:g}")
        if np.isnan(self.log_g(self.y, self.moderate)):
            raise ValueError(f"log_g({self.y:g}, {self.moderate:g}) is nan; check support and bounds")

    def require_rise(self, theta: FloatArray, log_gamma: FloatArray, critical: FloatArray) -> None:
        """Refuse a g that levels off at the critical value, where it would equal γ and never exceed it."""
        remaining = self.tail * (self.model.extreme(self.tail) - critical)
        step = 1e-3 * self.tail * np.fmin(np.abs(critical - self.neutral), remaining)
        before, after = self.log_g([critical - step, critical + step], theta) - log_gamma
        powerless = self.model.discrete & (remaining < 1e-6)
        if not (rises := (after > 0.01 * np.abs(before) + 1e-14 * log_gamma) | powerless).all():
            raise NoUMPBTError(
                "g must be strictly monotone in y, but at the best alternative it levels off at "
                f"{show_exp(log_gamma[~rises][0])}, the Bayes factor that it has to exceed; {POINTER}"
            )

    def _peak(self, y: FloatArray, guess: FloatArray, noise: float = NOISE) -> Any:
        """The rung of θ with the largest g. Where g flattens out, a relative rise of `noise` is taken for rounding."""

        def falls(index: Any, elements: Any) -> Any:
            here, further = self.log_g(y[elements], self.thetas[[index, index + 1]])
            return ~((further > here * (1 + noise * np.sign(here))) & (further < np.inf))

        return self.thetas[first_rung(falls, np.arange(len(self.thetas) - 1), rung_at(self.thetas, guess))]

    def _enough_evidence(self, log_gamma: FloatArray) -> tuple[Any, Any]:
        """The first rung of y at which some rung of θ exceeds γ, and that rung of θ; NaN if there is none."""
        best = np.full(len(log_gamma), self.moderate)

        def exceeds(y: FloatArray, elements: Any) -> Any:
            peak = self._peak(y, best[elements])
            found = self.log_g(y, peak) > log_gamma[elements]
            best[elements[found]] = peak[found]
            return found

        y = np.append(self.ys, np.nan)[first_rung(exceeds, self.ys, np.full(len(best), self.y))]
        return y, np.where(np.isnan(y), np.nan, best)

    def root(self, theta: FloatArray, log_gamma: FloatArray, guess: FloatArray) -> Any:
        """r(θ), which is infinite if no y exceeds γ."""
        known = np.empty((2, len(theta)))  # the excess at the latest rung that fell short, and the latest that did not

        def excess(y: FloatArray, theta: FloatArray, log_gamma: FloatArray) -> Any:
            return self.log_g(y, theta) - log_gamma

        def exceeds(y: FloatArray, elements: Any) -> Any:
            values = excess(y, theta[elements], log_gamma[elements])
            known[(values > 0).astype(np.intp), elements] = values
            return values > 0

        after, size = first_rung(exceeds, self.ys, guess), len(self.ys)
        roots = np.where(after == size, self.tail * np.inf, self.model.extreme(-self.tail))
        inside = (after > 0) & (after < size)
        ends = self.ys[after[inside] - 1], self.ys[after[inside]]
        roots[inside] = root_between(excess, *ends, theta[inside], log_gamma[inside], known=known[:, inside])
        for rung, end, inwards in ((0, self.ys[0], self.tail), (size, self.ys[-1], -self.tail)):
            if self.model.discrete and end == self.model.extreme(-inwards) and (beyond := after == rung).any():
                last, before = self.log_g([[end], [end + inwards]], theta[beyond])  # the line through two counts
                roots[beyond] = end + inwards * (log_gamma[beyond] - last) / (before - last)
        return roots

    def _derivatives(self, theta: FloatArray, y: FloatArray) -> tuple[Any, Any]:
        return self.derivatives(lambda points: self.log_g(y, points), theta)

    def estimate(self, y: Any) -> Any:
        """The peak of g beside the best rung, or the rung itself where g flattens out towards a bound."""
        flat = np.ravel(y)
        theta = self._peak(flat, self._peak(flat, np.full(len(flat), self.moderate)), noise=0)
        ends = self.thetas.take(rung_at(self.thetas, theta) + np.array([[-1], [1]]), mode="clip")
        top = self.log_g(flat, theta)
        curved = top - np.fmin(*self.log_g(flat, ends)) > 1e-7 * np.abs(top)
        roots = root_between(
            lambda *point: self._derivatives(*point)[0], *ends[:, curved], flat[curved], tolerance=1e-11
        )
        theta[curved] = np.where(np.isnan(roots), theta[curved], roots)
        return theta.reshape(np.shape(y))[()]

    def optimum(self, log_gamma: Any) -> tuple[Any, Any]:
        """Iterate from a θ whose Bayes factor can exceed γ."""
        wanted = np.ravel(log_gamma)
        guess, theta = self._enough_evidence(np.nan_to_num(wanted, nan=1))
        theta[np.isnan(wanted)] = np.nan
        active = reached = np.flatnonzero(~np.isnan(theta))
        critical = np.where(np.isnan(wanted), np.nan, self.model.extreme(self.tail))
        for _ in range(100):
            if not len(active):
                break
            y = guess[active] = self.root(theta[active], wanted[active], guess[active])
            (slope, bend), room = self._derivatives(theta[active], y), self.room(theta[active])
            better = theta[active] - room * slope / bend  # near the estimate, one Newton step is as good
            if (far := ~(np.abs(slope) < -0.2 * bend)).any():
                better[far] = self.estimate(y[far])
            moving = (np.abs(better - theta[active]) > 1e-6 * room) & (self.tail * (critical[active] - y) > 0)
            theta[active], critical[active] = better, y
            active = active[moving]
        theta[active] = np.nan
        self.require_rise(theta[reached], wanted[reached], critical[reached])
        return theta.reshape(log_gamma.shape)[()], critical.reshape(log_gamma.shape)[()]


def _ladder_over_support(model: Model) -> FloatArray:
    """A ladder of y, in increasing order."""
    least, most = model.extreme(-1), model.extreme(1)
    if np.isinf(least) and np.isinf(most):
        return np.union1d(ladder(0, least), ladder(0, most))
    inside = ladder(least, most) if np.isfinite(least) else ladder(most, least)
    return np.union1d(inside, [end for end in (least, most) if model.discrete and np.isfinite(end)])


def _noticeable(change: Function, rungs: FloatArray, start: float) -> Any:
    """The starting rung, moved up its ladder if rounding hides how g changes there."""
    (rung,) = first_rung(lambda x, _: ~(np.abs(change(x)) < 1e-3), rungs, np.array([start]))
    return rungs[rung] if rung_at(rungs, start) < rung < len(rungs) else start
