"""The result of testing counts."""

import numpy as np
from numpy.typing import ArrayLike

from umpbt._base import Result
from umpbt._base.evidence import Rows
from umpbt._support.immutable import lazy
from umpbt._support.report import show, show_flags
from umpbt._support.typing import Bool, Float, FloatArray


class TableResult(Result):
    """The outcome of `contingency_test` or `goodness_of_fit_test`: a `Result` with the expected counts.

    Attributes
    ----------
    table : ndarray or None
        The counts of a single two-way table as they were tested: tabulated, and without totals.

    Examples
    --------
    >>> result = umpbt.contingency_test([[10, 20], [30, 15]])
    >>> result.expected
    array([[16., 14.],
           [24., 21.]])
    >>> print(result.min_expected)
    14.0
    """

    table: np.ndarray | None = None
    # Expected counts are kept as their factors, which take less room and are not the caller's to change.
    _df: Float
    _sparse: Bool
    _row_totals: np.ndarray  # (..., rows), or (...) for goodness of fit
    _weights: np.ndarray  # (..., columns): the column totals, or the null's probabilities or counts
    _one_way: bool

    @property
    def df(self) -> Float:
        """Each table's degrees of freedom without its empty lines; NaN if it has none, or a count is missing."""
        return self._df if self._df.shape == self.statistic.shape else np.broadcast_to(self._df, self.statistic.shape)

    @property
    def sparse(self) -> Bool:
        """Whether Pearson's statistic could not be trusted, so that `statistic` is the likelihood ratio's G."""
        return np.broadcast_to(self._sparse, self.statistic.shape)[()]

    @lazy
    def n(self) -> Float:
        """Each table's total count."""
        total = self._row_totals if self._one_way else self._row_totals.sum(axis=-1)
        return np.broadcast_to(total, self.statistic.shape)[()]

    @lazy
    def expected(self) -> FloatArray:
        """The counts expected under the null, in the shape of the data; 0 in the lines that were dropped."""
        if self._one_way:
            return self._scaled(self._row_totals[..., None], self._weights, 1)
        return self._scaled(self._row_totals[..., None], self._weights[..., None, :], 2)

    @lazy
    def min_expected(self) -> Float:
        """Each table's least expected count, outside the lines that were dropped."""
        row = self._row_totals if self._one_way else _least_positive(self._row_totals)
        least = self._scaled(row, _least_positive(self._weights), 0)
        return np.broadcast_to(np.where(least < np.inf, least, np.nan), self.statistic.shape)[()]

    def _scaled(self, rows: Float, weights: Float, axes: int) -> FloatArray:
        """Rows times weights over the weights' total; a power of two keeps the product in range."""
        mantissa, power = np.frexp(np.sum(self._weights, axis=-1)[(..., *[None] * axes)])
        with np.errstate(all="ignore"):
            return np.multiply(rows, np.ldexp(weights, -power), order="C") / np.maximum(mantissa, 0.5)  # type: ignore[no-any-return]

    def _own_axes(self, attribute: str) -> int:
        ways = 1 if self._one_way else 2
        return {"_row_totals": ways - 1, "_weights": 1, "table": 2, "expected": ways}.get(attribute, 0)

    def _columns(self) -> dict[str, ArrayLike]:
        return {**super()._columns(), "df": self.df, "min_expected": self.min_expected, "sparse": self.sparse}

    def _rows(self) -> Rows:
        rows = super()._rows()
        first: Rows = {"statistic": rows.pop("statistic")}
        if sparse := np.count_nonzero(self.sparse):
            which = f"{sparse} of {self.sparse.size}" if self.sparse.ndim else "yes"
            first["sparse"] = f"{which}, so the likelihood-ratio statistic replaces Pearson's"
            first |= {"is sparse": (show_flags, self.sparse)} if self.sparse.ndim else {}
        return {**first, "least expected count": (show, self.min_expected), **rows}


def _least_positive(totals: FloatArray) -> Float:
    return np.min(np.where(totals == 0, np.inf, totals), axis=-1, initial=np.inf)  # type: ignore[no-any-return]
