"""A plan applied to the statistics of one trial, or of many."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from umpbt import _core
from umpbt._interop.frames import tidy_frame
from umpbt._interop.labels import Axis, fit_to_shape, labels_of
from umpbt._support.arrays import as_floats
from umpbt._support.evaluate import evaluate
from umpbt._support.immutable import Immutable, lazy
from umpbt._support.report import report, show, show_exp
from umpbt._support.typing import Alternative, Bool, Float, FloatArray
from umpbt._support.validation import HUGE, refuse
from umpbt.models._binomial import Binomial
from umpbt.sequential._boundaries import ACCEPT, IMPOSSIBLE, REJECT, Boundaries
from umpbt.sequential._paths import follow
from umpbt.sequential._rules import StoppingRule, at_looks
from umpbt.sequential._schedule import Supported

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

DECISIONS = np.array(["reject", "inconclusive", "accept", "continue"])


class SequentialOutcome(Immutable):
    """Whether a trial is to stop, and why; or the same for an array of trials. `SequentialDesign.test` makes one.

    Attributes
    ----------
    n : float or ndarray
        The sample size at which the trial stopped, or which it has reached.
    look : int or ndarray
        The position of that look in the plan's, from 0.
    statistic : float or ndarray
        The statistic there.
    shape : tuple of int
        That of the array of trials, without the axis of the looks.

    Examples
    --------
    >>> plan = umpbt.sequential_design(umpbt.Binomial, range(10, 51, 10), p0=0.2, alternative="greater")
    >>> outcome = plan.test([[3, 12, 14], [1, 2, 2], [3, 5, 8]])
    >>> print(outcome.decision, outcome.n, outcome.reject)
    ['reject' 'accept' 'continue'] [20. 30. 30.] [ True False False]
    """

    __module__ = "umpbt"

    n: Float
    look: np.intp | NDArray[np.intp]
    statistic: Float
    shape: tuple[int, ...]
    _model: Supported
    _alternative: Alternative
    _rule: StoppingRule
    _labels: Any
    _outcome: Any
    _last_in: Any  # by side, the last look at which it counts
    _paths: FloatArray  # up to the last look that any trial reached

    def __init__(
        self, model: Supported, alternative: Alternative, looks: FloatArray, rule: StoppingRule, y: ArrayLike
    ) -> None:
        paths = np.atleast_1d(as_floats(y, "y"))
        if not 0 < paths.shape[-1] <= len(looks):
            raise ValueError(
                f"y must have from 1 to {len(looks)} statistics along its last axis, one for each look so far, "
                f"but has {paths.shape[-1]}"
            )
        labels = labels_of(y)
        if labels:
            _require_looks(labels[-1], looks[: paths.shape[-1]])
        look, outcome, last_in = _follow(model, rule.boundaries, paths)
        statistic = np.take_along_axis(paths, look[..., None], -1)[..., 0]
        self._set(
            n=looks[look],
            look=look,
            statistic=statistic[()],
            shape=look.shape,
            _model=model,
            _alternative=alternative,
            _rule=rule,
            _labels=fit_to_shape(labels[:-1], look.shape),
            _outcome=outcome,
            _last_in=last_in,
            _paths=paths[..., : np.max(look, initial=0) + 1].copy(),
        )

    @lazy
    def decision(self) -> np.str_ | NDArray[np.str_]:
        """One of "reject", "accept", "continue" and, at the last look of a Bayes factor's rule, "inconclusive"."""
        return DECISIONS[self._outcome]  # type: ignore[no-any-return]

    @lazy
    def reject(self) -> Bool:
        """Whether the decision is to reject the null."""
        return self._outcome == REJECT  # type: ignore[no-any-return]

    @lazy
    def accept(self) -> Bool:
        """Whether the decision is to accept the null."""
        return self._outcome == ACCEPT  # type: ignore[no-any-return]

    @lazy
    def final_log_bf(self) -> Float:
        """The log Bayes factor at `n`. In a two-sided modified SPRT, the larger of those of the sides still in."""
        return self._log_bf_at(self.look, self.statistic)  # type: ignore[no-any-return]

    @lazy
    def log_bf(self) -> Float:
        """The log Bayes factor at each look so far, along a last axis. After a trial's stop it is NaN."""
        looks = np.arange(self._paths.shape[-1]).reshape(-1, *(1,) * len(self.shape))
        reached = looks <= self.look
        log_bf = self._log_bf_at(looks, np.where(reached, np.moveaxis(self._paths, -1, 0), np.nan))
        return np.moveaxis(np.where(reached, log_bf, np.nan), 0, -1)

    @lazy
    def bf(self) -> Float:
        """The exponential of `log_bf`, which may overflow to infinity."""
        return evaluate(_core.exp, (self.log_bf,))

    @lazy
    def reason(self) -> np.str_ | NDArray[np.str_]:
        """Why the trial stops or goes on, in words."""
        rule, final = self._rule, self.look == self._model.shape[0] - 1
        high, low, gamma = map(show_exp, (rule.log_high, rule.log_low, rule.log_gamma))
        early = [f"BF10 is between {low} and {high}"] * len(DECISIONS)
        late = [f"{text} at the last look" for text in early]
        early[REJECT], late[REJECT] = f"BF10 is above {high}", f"BF10 is above {gamma} at the last look"
        early[ACCEPT] = f"BF10 has fallen below {low}" + (" on both sides" if rule.boundaries.sides_drop_out else "")
        late[ACCEPT] = f"BF10 is not above {gamma} at the last look" if rule.always_decides else early[ACCEPT]
        return np.array([early, late])[np.asarray(final, np.intp), self._outcome]  # type: ignore[no-any-return]

    @overload
    def to_frame(self, backend: Literal["pandas"] = ...) -> pd.DataFrame: ...
    @overload
    def to_frame(self, backend: Literal["polars"]) -> pl.DataFrame: ...
    def to_frame(self, backend: str = "pandas") -> Any:
        """A frame with one row for each trial.

        Parameters
        ----------
        backend : {"pandas", "polars"}, default "pandas"
            The library whose frame to make.

        Returns
        -------
        DataFrame
            The columns ``n``, ``statistic``, ``log_bf``, ``decision`` and ``reject``.

        Examples
        --------
        >>> plan = umpbt.sequential_design(umpbt.NormalMean, [10, 20], alternative="greater")
        >>> plan.test([[1.5, 0], [0.3, 0.1]]).to_frame().round(2)
              n  statistic  log_bf decision  reject
        0  10.0        1.5    4.84   reject    True
        1  20.0        0.1   -0.62   accept   False
        """
        columns = {"n": self.n, "statistic": self.statistic, "log_bf": self.final_log_bf}
        return tidy_frame({**columns, "decision": self.decision, "reject": self.reject}, self._labels, backend)

    def __repr__(self) -> str:
        rows = {"n": show(self.n), "statistic": show(self.statistic), "Bayes factor BF10": show_exp(self.final_log_bf)}
        if self.shape:
            counts = zip(DECISIONS, np.bincount(self._outcome.ravel(), minlength=4), strict=True)
            rows["decisions"] = ", ".join(f"{count:,} {decision}" for decision, count in counts if count)
        else:
            rows["decision"] = f"{self.decision}: {self.reason}"
        return report(f"{self._rule.method} outcome", rows)

    def _log_bf_at(self, look: Any, y: Float) -> Any:
        model = at_looks(self._model, look)
        each = [prior.log_bf(model, y, self._alternative) for prior in self._rule.priors]
        if len(each) == 1:
            return each[0]
        lower, upper = (np.where(look <= last, side, -np.inf) for side, last in zip(each, self._last_in, strict=True))
        return np.maximum(lower, upper)


def _require_looks(axis: Axis, looks: FloatArray) -> None:
    """Refuse a last axis whose labels say that it does not hold the statistics of these looks, in order."""
    if axis.index is None:
        return
    found = list(axis.index)
    if any(isinstance(label, str) and label == "n" for label in found):
        raise ValueError("y has a column 'n', which would be read as a statistic; give the statistics' column alone")
    if axis.name == "n" and found != looks.tolist():
        raise ValueError(f"y is labelled by n, so its labels must be the looks so far, {show(looks)}, not {found[:20]}")


def _follow(model: Supported, boundaries: Boundaries, paths: FloatArray) -> tuple[Any, Any, Any]:
    """`follow`, for any number of axes, and with an error for a statistic that cannot be."""
    most_added, allowed = None, ""
    if isinstance(model, Binomial):
        most_added, allowed = np.diff(model.n, prepend=0), "whole, and rising by no more than the number of trials"
    elif model.discrete:
        most_added, allowed = np.full(model.shape, HUGE), "whole, and no less than at the look before"
    *shape, seen = paths.shape
    look, outcome, last_in = follow(paths.reshape(-1, seen), boundaries, most_added)
    look, outcome = look.reshape(shape), outcome.reshape(shape)
    if (impossible := outcome == IMPOSSIBLE).any():
        faulty = impossible[..., None] & (np.arange(seen) == look[..., None])
        refuse(faulty & np.isnan(paths), "y", paths, "given at every look until the trial stops")
        refuse(faulty, "y", paths, f"the total count so far: {allowed}")
    return look[()], outcome[()], last_in.reshape(len(last_in), *shape)
