"""Exponential families, whose studies add up to one larger study of the same kind."""

from collections.abc import Callable
from typing import Any

import numpy as np

from umpbt._base import Model
from umpbt._support.report import show
from umpbt._support.typing import Float
from umpbt._support.validation import first_index, holds_anywhere
from umpbt.models._binomial import Binomial, NegativeBinomial
from umpbt.models._gamma import Exponential, NormalVariance
from umpbt.models._normal_mean import NormalMean
from umpbt.models._poisson import Poisson
from umpbt.pooling._studies import Studies

# Each family's parameters for a study's size and for the null.
ADDITIVE: dict[type[Model], tuple[str, str]] = {
    NormalMean: ("n", "mu0"),
    Binomial: ("n", "p0"),
    NegativeBinomial: ("r", "p0"),
    Poisson: ("exposure", "rate0"),
    Exponential: ("n", "mean0"),
    NormalVariance: ("n", "var0"),
}


@np.errstate(all="ignore")
def add_up(studies: Studies, add: Callable[[Any], Any]) -> tuple[Model, Float]:
    """The model and the sufficient statistic of the studies that `add` sums over."""
    model, (size, null) = studies.model, ADDITIVE[studies.kind]
    pooled = {size: add(getattr(model, size)), null: _shared_null(studies, model.null, null)}
    if studies.kind is not NormalMean:
        return studies.kind(**pooled), add(studies.y)
    # The mean is weighted by precision, here in units of the least sigma so that no square overflows.
    sigma = studies.kept(model.sigma)
    least = np.fmin.reduce(sigma, -1)
    weights = model.n * np.square(least[..., None] / sigma)
    precision = add(weights)
    mean = pooled["mu0"] + add(weights * (studies.y - model.mu0)) / precision
    return NormalMean(**pooled, sigma=least * np.sqrt(pooled["n"] / precision)), mean


def _shared_null(studies: Studies, null: Float, name: str) -> Any:
    if not null.ndim:
        return null
    kept = studies.kept(null)
    least, most = np.fmin.reduce(kept, -1), np.fmax.reduce(kept, -1)
    if holds_anywhere(differ := least < most):
        remedy = {
            "mu0": ". To pool the differences from each study's own null, subtract it from y",
            "rate0": ". To pool rate ratios, give each study's expected count as its exposure, and rate0=1",
        }.get(name, "")
        found = " and ".join(show(values[first_index(differ)], 17) for values in (least, most))
        raise ValueError(f"studies that share an effect must share their null, but {name} is both {found}{remedy}")
    return least
