"""What follows from any log Bayes factor, or from an array of them: odds, selection, frames and printing."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Literal, Self, overload

import numpy as np
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._interop.frames import tidy_frame
from umpbt._interop.labels import align, locate
from umpbt._support.evaluate import evaluate
from umpbt._support.immutable import Elementwise, Selection, lazy
from umpbt._support.report import report, show_posterior, table
from umpbt._support.threads import on_threads
from umpbt._support.typing import Float
from umpbt._support.validation import OPEN_UNIT

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

Rows = dict[str, str | tuple[Callable[[Any], str], Any]]  # text, or each test's value with the way to show it


def posterior_rows(
    log_odds: Float, assumption: str = "even prior odds, and that any effect is from this alternative"
) -> Rows:
    """The printed probability of the null, which misleads unless it comes with what it assumes."""
    return {"P(H0 | data)": (show_posterior, log_odds), "P(H0 | data) assumes": assumption}


class Evidence(Elementwise, ABC):
    """The base of results."""

    if TYPE_CHECKING:

        @property
        def log_bf(self) -> Float: ...

    @lazy
    def bf(self) -> Float:
        """The Bayes factor BF₁₀, in favour of the alternative. It may overflow to infinity where `log_bf` does not."""
        return evaluate(_core.exp, (self.log_bf,))

    @lazy
    def log10_bf(self) -> Float:
        """The logarithm of the Bayes factor to base 10."""
        return self.log_bf / math.log(10)

    def posterior_null(self, prior_null: ArrayLike = 0.5) -> Float:
        """The posterior probability of the null hypothesis, given its prior probability.

        It assumes that either the null or this test's own alternative is true. A UMPBT's alternative is chosen for
        power and does not describe the effects that you expect, so see :doc:`/reading` before you report it.

        Parameters
        ----------
        prior_null : array_like, default 0.5
            The probability of the null before the data, strictly between 0 and 1.

        Returns
        -------
        float or ndarray
            The probability p / (p + (1 − p) BF₁₀), where p is `prior_null`.

        Examples
        --------
        Data with a Bayes factor of 3.5 leave a sceptic believing in the null:

        >>> umpbt.from_chi2(12.65, df=6).posterior_null([0.5, 0.9]).round(3)
        array([0.221, 0.719])
        """
        prior = OPEN_UNIT.view(align(self.labels, prior_null=prior_null)[1]["prior_null"], "prior_null", missing=True)
        return on_threads(self._workers, lambda: evaluate(_core.posterior_null, (self.log_bf, prior)))

    @overload
    def to_frame(self, backend: Literal["pandas"] = ..., *, constants: bool = ...) -> pd.DataFrame: ...
    @overload
    def to_frame(self, backend: Literal["polars"], *, constants: bool = ...) -> pl.DataFrame: ...
    def to_frame(self, backend: str = "pandas", *, constants: bool = False) -> Any:
        """A frame with one row for each test.

        Parameters
        ----------
        backend : {"pandas", "polars"}, default "pandas"
            The data's labels become pandas's index, or the first columns in Polars, where NaN becomes null.
        constants : bool, default False
            Repeat in every row what an array of tests shares, such as its one design.

        Returns
        -------
        DataFrame
            The Bayes factor, its logarithm and the decision, with the statistic, the p-value and the design's numbers
            where the test has them.

        Examples
        --------
        >>> umpbt.from_chi2([3.2, 12.65], df=6).to_frame()[["statistic", "pvalue", "bf", "reject"]].round(3)
           statistic  pvalue     bf  reject
        0       3.20   0.783  0.132   False
        1      12.65   0.049  3.517    True
        """
        columns = {name: x for name, x in self._columns().items() if constants or np.ndim(x) or not self.shape}
        return tidy_frame(columns, self.labels, backend)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("the result of a single test has no length")
        return self.shape[0]

    def __bool__(self) -> bool:
        return True  # whatever the length or the verdict

    def __getitem__(self, key: Any) -> Self:
        """The tests that a NumPy index selects. Numbers are positions, and text is a label."""
        len(self)  # a single test has none to select
        return Selection(self.shape, *locate(key, self.labels, self.shape)).of(self)  # type: ignore[no-any-return]

    def __iter__(self) -> Iterator[Self]:
        return (self[place] for place in range(len(self)))

    def __repr__(self) -> str:
        rows = self._rows()
        if not self.labels:
            texts = {name: row if isinstance(row, str) else row[0](row[1]) for name, row in rows.items()}
            return report(self._title(), texts)
        columns = {name: row for name, row in rows.items() if not isinstance(row, str)}
        shared = report(self._title(), {name: row for name, row in rows.items() if isinstance(row, str)})
        return f"{shared}\n{table([axis.index for axis in self.labels], self.shape, columns)}"

    @abstractmethod
    def _title(self) -> str: ...

    @abstractmethod
    def _rows(self) -> Rows:
        """The lines of the printed report."""

    @abstractmethod
    def _columns(self) -> dict[str, ArrayLike]:
        """The columns of the frame."""
