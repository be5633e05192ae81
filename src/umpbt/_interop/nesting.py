"""Whether fitted models can be compared, and whether one is nested in another."""

from typing import Any

import numpy as np

from umpbt._interop.fits import Fit, UnusableFitError, describe_fit, unit_columns
from umpbt._support.typing import FloatArray

ROUNDING = 1e-9  # relative; far above that of recoding a column, and far below any real difference

# An AR and an MA factor cancel at any common root, so a null that lacks both leaves that root unidentified.
CANCELLING = ({"ar", "ma"}, {"ar.S", "ma.S"})


def comparable_fits(fits: dict[str, Any]) -> list[Fit]:
    """Describe fits of one likelihood to the same data, or raise UnusableFitError. Errors call each by its key."""
    described: dict[str, Fit] = {}
    for name, fit in fits.items():
        try:
            described[name] = describe_fit(fit)
        except UnusableFitError as error:
            raise UnusableFitError(f"{name} {error}") from None
    (first_name, first), *others = described.items()
    for name, other in others:
        if first.rows != other.rows:
            raise UnusableFitError(
                f"{first_name} was fitted to {first.rows} rows and {name} to {other.rows}; "
                "drop the rows with missing values before fitting either"
            )
        for what, ours in first.shared.items():
            theirs = other.shared.get(what, ())
            if len(ours) != len(theirs) or not all(map(_equal, ours, theirs)):
                hint = ", or their rows are in another order" if what == "responses" else ""
                raise UnusableFitError(f"{first_name} and {name} have different {what}{hint}")
    return list(described.values())


def count_constraints(full: Fit, reduced: Fit, names: tuple[str, str] = ("full", "reduced")) -> int:
    """How many constraints turn a fit into a comparable one. Raises UnusableFitError if none do."""
    larger, smaller = names
    if full.parameters < reduced.parameters:
        raise UnusableFitError(f"{larger} has fewer parameters than {smaller}: the models are swapped")
    if full.parameters == reduced.parameters:
        raise UnusableFitError(f"{larger} and {smaller} do not differ in df, so neither is nested in the other")
    if lacking := _lacking(full, reduced):
        raise UnusableFitError(f"{smaller} is not nested in {larger}, which cannot reproduce its {lacking}")
    added = {kind for kind, _ in full.terms - reduced.terms}
    if any(pair <= added for pair in CANCELLING):
        raise UnusableFitError(f"{larger} adds both AR and MA terms, which can cancel; test one kind at a time")
    return full.parameters - reduced.parameters


def _lacking(full: Fit, reduced: Fit) -> str | None:
    """The part of the reduced model that the full one does not contain, if any."""
    if not _spans(full.predictors, unit_columns(reduced.predictors)):
        return "predictors"
    # The offsets may differ by a combination of the predictors, as when a coefficient is held at some value.
    size = np.linalg.norm(full.offset) + np.linalg.norm(reduced.offset)
    if size and not _spans(full.predictors, (full.offset - reduced.offset)[:, None] / size):
        return "offset or exposure"
    for name, matrix in reduced.more_predictors.items():
        if not _spans(full.more_predictors[name], unit_columns(matrix)):
            return name
    return None if reduced.terms <= full.terms else "lags, trend or variance components"


def _spans(matrix: FloatArray, columns: FloatArray) -> bool:
    """Whether columns no longer than 1 are combinations of the matrix's."""
    basis = unit_columns(matrix)
    residuals = columns - basis @ np.linalg.lstsq(basis, columns)[0]
    return bool(np.all(np.linalg.norm(residuals, axis=0) <= ROUNDING))


def _equal(first: Any, second: Any) -> bool:
    first, second = np.asarray(first), np.asarray(second)
    if first.shape == second.shape and first.dtype.kind == second.dtype.kind == "f":
        return np.allclose(first, second, ROUNDING, 0, equal_nan=True)
    return np.array_equal(first, second)
