"""The conventions of tests on whole numbers, where many θ give one region and few sizes can be attained."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from umpbt import _core
from umpbt._base.threshold import DEFAULT_LEVEL, Threshold
from umpbt._support.evaluate import evaluate
from umpbt._support.typing import Alternative, Float
from umpbt._support.validation import holds_anywhere, refuse_level

if TYPE_CHECKING:
    from umpbt._base.model import Model

TIE = 1e-13  # how far rounding can move a tail probability, relatively, or a critical value near the extreme


def z_threshold(alpha: Float, alternative: Alternative) -> Threshold:
    """The γ of the z test of level α."""
    if alternative == "two-sided":
        design: tuple[Float, ...] = evaluate(_core.normal_two_sided_match, (alpha, 1.0, 0.0))
    else:
        design = evaluate(_core.normal_match, (alpha, 1.0, 1.0, 0.0))
    return Threshold("log_gamma", design[-1])


def default_threshold(alternative: Alternative) -> Threshold:
    """The γ of the 5% z test. Matching α instead would make the evidence jump with the parameters."""
    return z_threshold(DEFAULT_LEVEL.value, alternative)


@np.errstate(all="ignore")
def critical_count(null: Any, alpha: Float, tail: int) -> Any:
    """The count c for which y beyond c is the largest region of size at most α; NaN if float64 cannot tell.

    SciPy's quantiles fail for tiny α, so they only start a search for tail × c, which strides out and then bisects.
    """
    probe = np.nan_to_num(tail * (null.isf if tail > 0 else null.ppf)(np.maximum(alpha, 1e-12)), posinf=0, neginf=0)
    low, high = np.array(-np.inf), np.array(np.inf)  # the size is too large at low, and fits at high
    for doublings in range(108):
        fits = (null.sf(probe) if tail > 0 else null.cdf(-probe - 1)) <= np.minimum(alpha * (1 + TIE), 1 - 2**-53)
        low, high = np.where(fits, low, probe), np.where(fits, probe, high)
        if np.all(high - low == 1):
            break
        middle, stride = np.floor((low + high) / 2), 2.0**doublings
        probe = np.where(np.isinf(high), low + stride, np.where(np.isinf(low), high - stride, middle))
    return np.where((high - low == 1) & (alpha >= 1e-300), tail * high + 0.0, np.nan)[()]


def log_no_likelier(null: Any, y: Float) -> Any:
    """The log probability of the counts that are no likelier than y, as in `scipy.stats.binomtest`."""
    limit, median = np.fmax(null.logpmf(y), -np.inf) + 1e-7, null.median()
    far = null.logpmf(median) > limit  # in a far tail, rounding can hide which neighbour is likelier
    away = np.where(np.where(far, median > y, null.logpmf(y + 1) > limit), 1, -1)  # from y, over the mode
    likelier, stride = np.where(far, median, y), 1.0
    while stride < 2**62 and (null.logpmf(likelier + away * stride) > limit).any():
        stride *= 2
    while (stride := stride / 2) >= 1:
        likelier = likelier + away * stride * (null.logpmf(likelier + away * stride) > limit)
    below, above = np.where(away > 0, y, likelier - 1), np.where(away > 0, likelier, y - 1)
    return np.minimum(np.logaddexp(null.logcdf(below), null.logsf(above)), 0)


class CountSide(NamedTuple):
    """One side of a discrete model's null, with what the conventions need to know of it."""

    model: "Model"
    side: int
    null_mean: Float
    extreme: Float | float  # the last possible count on this side, or an infinity
    estimate: Callable[[Float], Float]  # the θ that maximises g at a real y: in an exponential family, of mean y

    @property
    def tail(self) -> int:
        """+1 if large counts reject, −1 if small ones do."""
        return self.side * self.model._direction

    @np.errstate(all="ignore")
    def match(self, alpha: Float, count: Float) -> tuple[Float, Float, Float]:
        """θ*, log γ and the critical value of the test that rejects beyond `count`, the critical count for α."""
        self._require_beyond_mean(alpha, count)
        critical = mean = count
        at_extreme, rare = count == self.extreme, self.tail * (count - self.null_mean) <= 0
        if holds_anywhere(at_extreme | rare):
            critical = np.where(rare & ~at_extreme, (self.null_mean + count + self.tail) / 2, count)[()]
            mean = np.where(at_extreme, self._inside_extreme(), critical)[()]
        theta = self.estimate(mean)
        return theta, self.model._log_bf(critical, theta), critical

    @np.errstate(all="ignore")
    def complete(self, log_gamma: Float, theta: Float, critical: Float) -> tuple[Float, Float]:
        """θ* and the critical value from the minimum of r(θ), which has none to offer where no count can reject.

        There the critical value given is at or beyond the extreme count, and θ is ignored.
        """
        powerless = (self.tail * (self.extreme - critical) < TIE) | (self.null_mean == self.extreme)
        if not holds_anywhere(powerless):
            return theta, critical
        nearly_extreme = self.estimate(self._inside_extreme())
        boundary = self.model._boundary(nearly_extreme, log_gamma)
        beyond = np.where(np.isfinite(boundary) & (self.tail * (boundary - self.extreme) > 0), boundary, self.extreme)
        return np.where(powerless, nearly_extreme, theta)[()], np.where(powerless, beyond, critical)[()]

    def _inside_extreme(self) -> Any:
        """Half a count inside the extreme, or halfway from it to the null mean if that is nearer."""
        return self.extreme - self.tail * np.minimum(np.abs(self.extreme - self.null_mean), 1) / 2

    def _require_beyond_mean(self, alpha: Float, count: Float) -> None:
        """Only counts beyond the null mean can be evidence for the alternative."""
        unmatched = self.tail * (count - self.null_mean) <= -1
        if holds_anywhere(unmatched):
            too_near = self.tail * (np.floor(self.tail * self.null_mean) - 1)
            refuse_level(unmatched, alpha, self.model._null_tail(too_near, self.tail))


def align(critical: Float, tail: int, log_bf: Callable[[Float], Float], log_gamma: Float) -> Any:
    """The critical value, moved where rounding has left a count on the side that its Bayes factor denies."""
    count = np.rint(critical)
    with np.errstate(all="ignore"):
        close = abs(critical - count) <= 1e-9 * (1 + abs(count))
    if not holds_anywhere(close):
        return critical
    evidence, beyond = log_bf(np.where(close, count, np.nan)[()]), tail * count > tail * critical
    critical = np.where((evidence <= log_gamma) & beyond, count, critical)
    return np.where((evidence > log_gamma) & ~beyond, count - tail * np.spacing(np.fmax(abs(count), 1)), critical)[()]
