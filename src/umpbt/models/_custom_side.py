"""The search for a `CustomModel`'s alternative, and the checks that its Bayes factor suits the search."""

from typing import Any

import numpy as np

from umpbt._support.report import show_exp
from umpbt._support.typing import Float, FloatArray
from umpbt._support.user_functions import Function, root_between
from umpbt._support.validation import NoUMPBTError
from umpbt.models._ladder import Index, derivatives, first_rung, room, rungs_near
from umpbt.models._user_model import UserModel

NOISE = 1e-6  # in log g, relative to 1 + |log g|, before a dip counts as a fault of shape
NEAR = 28  # rungs: a factor of about 1000
POINTER = "see whether a UMPBT exists with umpbt.existence.check"


class CustomSide:
    """Theorem 2 on one side. At the minimum of r, θ* is the estimate of θ at the critical value r(θ*).

    So θ ← estimate(r(θ)) is Newton's method for the y whose largest Bayes factor is γ (Dinkelbach's iteration).
    Both ladders run outwards: `thetas` from the null, and `ys` towards more evidence.
    """

    def __init__(
        self, model: UserModel, log_g: Function, side: int, ys: FloatArray, thetas: FloatArray, start: tuple[int, int]
    ) -> None:
        self.model, self.log_g, self.end = model, log_g, model._ends()[side]
        self.tail, self.thetas = side * model.direction, thetas
        self.ys = ys[:: self.tail]
        self.y_start, self.theta_start = start[0] if self.tail > 0 else len(ys) - 1 - start[0], start[1]
        found = self._start_at_some_evidence()
        self._require_monotone(NEAR if found else 3 * NEAR)
        self._require_ratio()
        # Far from 0, one rung of y can span many standard errors: add rungs that crowd towards the null's y.
        neutral, rung = self.root(np.array([self.nearest]), np.zeros(1), np.array([self.y_start]))
        if found and rung[0] >= self.y_start - 2 and np.isfinite(neutral[0]):
            outer = self.ys[self.y_start]
            self.ys = np.union1d(ys, neutral + (outer - neutral) * np.exp(-np.arange(1, 80) / 4))[:: self.tail]
            self.y_start = int(np.flatnonzero(self.ys == outer)[0])
            self._start_at_some_evidence()
            self._require_monotone(NEAR)
        self.neutral = self.root(np.array([self.nearest]), np.zeros(1), np.array([self.y_start]))[0][0]

    @property
    def nearest(self) -> float:
        """A θ close to the null, but clear of rounding noise."""
        return float(self.model.theta0 + 1e-6 * (self.thetas[self.theta_start] - self.model.theta0))

    def _start_at_some_evidence(self) -> bool:
        """Start later searches where the largest Bayes factor passes e, if it ever does."""
        rung, peak = self._enough_evidence(np.ones(1))
        if found := bool(rung[0] < len(self.ys)):
            self.y_start, self.theta_start = int(rung[0]), int(peak[0])
        return found

    def _require_monotone(self, radius: int) -> None:
        """Look for a dip in y, and for a second peak in θ, around the starting rungs."""
        cell = self.ys[np.clip([self.y_start - 2, self.y_start + 2], 0, len(self.ys) - 1)]
        y = np.union1d(rungs_near(self.ys, self.y_start, radius), np.linspace(cell[0], cell[1], 65))[:: self.tail]
        theta = self.thetas[max(self.theta_start - 24, 0) : self.theta_start + 9]
        values = self.log_g(y, theta[:, None])
        values = np.where(np.abs(values) < 1e4, values, np.nan)
        if np.isnan(values).all():
            return
        slack = NOISE * (1 + np.abs(values))
        if (dips := values < np.fmax.accumulate(values, axis=1) - slack).any():
            j, i = np.argwhere(dips)[0]
            raise ValueError(f"g must be monotone in y, but turns by y = {y[i]:g} for theta = {theta[j]:g}; {POINTER}")
        rims = np.minimum(np.fmax.accumulate(values), np.fmax.accumulate(values[::-1])[::-1])
        if (dips := (values < rims - slack) & (rims > 0)).any():
            raise ValueError(
                f"g must have one peak in theta, but has two at y = {y[np.argwhere(dips)[0, 1]]:g}; {POINTER}"
            )

    def _require_ratio(self) -> None:
        y = self.ys[self.y_start]
        if abs(value := self.log_g(y, self.model.theta0)) > NOISE:
            raise ValueError(f"log_g must be the log of a ratio to the null, and so 0 at theta0, but is {value:g}")
        if np.isnan(self.log_g(y, self.thetas[self.theta_start])):
            raise ValueError(f"log_g({y:g}, {self.thetas[self.theta_start]:g}) is nan; check support and bounds")

    def require_rise(self, theta: FloatArray, level: FloatArray, critical: FloatArray) -> None:
        """Refuse a g that levels off at the critical value, where it would equal γ and never exceed it."""
        remaining = self.tail * (self.model.extreme(self.tail) - critical)
        step = 1e-3 * self.tail * np.fmin(np.abs(critical - self.neutral), remaining)
        before, after = self.log_g([critical - step, critical + step], theta) - level
        powerless = self.model.discrete & (remaining < 1e-6)
        if not (rises := (after > 0.01 * np.abs(before) + 1e-14 * level) | powerless).all():
            raise NoUMPBTError(
                "g must be strictly monotone in y, but at the best alternative it levels off at "
                f"{show_exp(level[~rises][0])}, the Bayes factor that it has to exceed; {POINTER}"
            )

    def _peak(self, y: FloatArray, start: Index) -> Index:
        """The rung of θ with the largest g."""

        def falls(rung: Index, active: Index) -> Any:
            here, further = self.log_g(y[active], self.thetas[[rung, rung + 1]])
            return ~((further > here) & (further < np.inf))

        return first_rung(falls, start, len(self.thetas) - 1)

    def _enough_evidence(self, level: FloatArray) -> tuple[Index, Index]:
        """The first rung of y at which some rung of θ exceeds the level, and that rung of θ."""
        best = np.full(len(level), self.theta_start)

        def exceeds(rung: Index, active: Index) -> Any:
            peak = self._peak(self.ys[rung], best[active])
            found = self.log_g(self.ys[rung], self.thetas[peak]) > level[active]
            best[active[found]] = peak[found]
            return found

        return first_rung(exceeds, np.full(len(level), self.y_start), len(self.ys)), best

    def _derivatives(self, theta: FloatArray, y: FloatArray) -> tuple[Any, Any]:
        return derivatives(lambda points: self.log_g(y, points), theta, room(theta, self.model.theta0, self.end))

    def _refine(self, y: FloatArray, peak: Index) -> FloatArray:
        """The θ beside each rung at which g is level, or the rung itself where g flattens out towards a bound."""
        rungs = self.thetas[np.clip([peak - 1, peak, peak + 1], 0, len(self.thetas) - 1)]
        values, theta = self.log_g(y, rungs), rungs[1]
        curved = values[1] - np.fmin(values[0], values[2]) > 1e-7 * np.abs(values[1])
        ends = rungs[0, curved], rungs[2, curved]
        roots = root_between(lambda *point: self._derivatives(*point)[0], *ends, y[curved], tolerance=1e-11)
        theta[curved] = np.where(np.isnan(roots), theta[curved], roots)
        return theta  # type: ignore[no-any-return]

    def root(self, theta: FloatArray, level: FloatArray, start: Index) -> tuple[FloatArray, Index]:
        """r(θ), and the first rung beyond it."""
        residuals = np.empty((2, len(theta)))  # at the latest rung that fell short, and the latest that did not

        def residual(y: FloatArray, at: FloatArray, goal: FloatArray) -> Any:
            return self.log_g(y, at) - goal

        def exceeds(rung: Index, active: Index) -> Any:
            values = residual(self.ys[rung], theta[active], level[active])
            residuals[(values > 0).astype(np.intp), active] = values
            return values > 0

        after, size = first_rung(exceeds, start, len(self.ys)), len(self.ys)
        roots = np.where(after == size, self.tail * np.inf, self.model.extreme(-self.tail))
        inside = (after > 0) & (after < size)
        ends = self.ys[after[inside] - 1], self.ys[after[inside]]
        roots[inside] = root_between(residual, *ends, theta[inside], level[inside], known=residuals[:, inside])
        for rung, end, inwards in ((0, self.ys[0], self.tail), (size, self.ys[-1], -self.tail)):
            if self.model.discrete and end == self.model.extreme(-inwards) and (beyond := after == rung).any():
                last, before = self.log_g([[end], [end + inwards]], theta[beyond])  # the line through two counts
                roots[beyond] = end + inwards * (level[beyond] - last) / (before - last)
        return roots, after

    def optimum(self, log_gamma: Float) -> tuple[Any, Any]:
        """The θ that minimises r(θ), and that minimum, which is the extreme y if no θ attains it."""
        level = np.ravel(log_gamma)
        rung, peak = self._enough_evidence(np.nan_to_num(level, nan=1))
        active = reached = np.flatnonzero((rung < len(self.ys)) & ~np.isnan(level))
        theta = np.full(len(level), np.nan)
        critical = np.where(np.isnan(level), np.nan, self.model.extreme(self.tail))
        theta[active] = self.thetas[peak[active]]
        for _ in range(100):
            if not len(active):
                break
            y, rung[active] = self.root(theta[active], level[active], rung[active])
            slope, bend = self._derivatives(theta[active], y)
            scale = room(theta[active], self.model.theta0, self.end)
            better = theta[active] - scale * slope / bend  # near the estimate, one Newton step is as good
            if (far := ~(np.abs(slope) < -0.2 * bend)).any():
                peak[active[far]] = self._peak(y[far], peak[active[far]])
                better[far] = self._refine(y[far], peak[active[far]])
            moving = (np.abs(better - theta[active]) > 1e-6 * scale) & (self.tail * (critical[active] - y) > 0)
            theta[active], critical[active] = better, y
            active = active[moving]
        theta[active] = np.nan
        self.require_rise(theta[reached], level[reached], critical[reached])
        return theta.reshape(log_gamma.shape)[()], critical.reshape(log_gamma.shape)[()]

    def estimate(self, y: Float) -> Any:
        """The θ that maximises g(y, θ)."""
        flat = np.ravel(y).astype(float)
        return self._refine(flat, self._peak(flat, np.full(len(flat), self.theta_start))).reshape(np.shape(y))[()]
