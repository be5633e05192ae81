"""Checking a schedule of looks, and the model that it gives."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sized
from typing import Any, TypeAlias

import numpy as np

from umpbt._support.typing import FloatArray
from umpbt._support.validation import POSITIVE, Domain, refuse
from umpbt.models._binomial import Binomial
from umpbt.models._effect_sizes import CohensD
from umpbt.models._normal_mean import NormalMean
from umpbt.models._poisson import Poisson
from umpbt.models._student_t import StudentT

Supported: TypeAlias = NormalMean | CohensD | Binomial | Poisson

MOST_LOOKS = 10_000
LARGEST_VARIANCE = 1e7  # of a count under the null; the work of a look grows in proportion
LEAST_STEP = 1e-12  # of a normal mean's information, relatively
GROUP_SIZE = Domain("a whole number up to 1e8 in a sequential t test", 1, 1e8, whole=True)
SUPPORTED = "sequential designs support NormalMean, CohensD, Binomial and Poisson"


def read_looks(looks: Any) -> FloatArray:
    """The sample sizes at which to look."""
    if isinstance(looks, Sized) and getattr(looks, "ndim", None) != 0 and len(looks) > MOST_LOOKS:
        raise ValueError(f"there can be at most {MOST_LOOKS:,} looks, not {len(looks):,}")
    values = POSITIVE.copy(looks, "looks")
    if values.ndim != 1 or not values.size:
        found = f"has shape {values.shape}" if values.ndim else f"is the single number {looks}"
        raise ValueError(f"looks must list the sample size at each look, as in range(10, 101, 10), but {found}")
    _require_rising(values, "looks")
    return np.asarray(values)


def require_maker(make: Any) -> None:
    """Refuse what cannot turn sample sizes into a model."""
    if not callable(make):
        raise TypeError(f"model must be a model class or a function of n, not {make!r}")
    if make is StudentT:
        raise TypeError("StudentT takes degrees of freedom, not n: give CohensD, or lambda n: CohensD(n, n)")
    if isinstance(make, type) and not issubclass(make, Supported):
        raise TypeError(f"{make.__name__} is not supported: {SUPPORTED}")


@np.errstate(under="ignore")
def model_at(make: Callable[..., Any], looks: FloatArray, parameters: Mapping[str, Any]) -> Supported:
    """The model with one element for each look, if it describes one growing sample."""
    require_maker(make)
    model = make(looks.copy(), **parameters)
    if not isinstance(model, Supported):
        raise TypeError(f"{type(model).__name__} is not supported: {SUPPORTED}")
    if model.shape != looks.shape:
        raise ValueError(f"a plan is for one model, so its shape must be the looks' {looks.shape}, not {model.shape}")
    given = model.parameters
    for name, value in given.items():
        refuse(np.isnan(value), name, value, "a number")
        if value.ndim and name in ("mu0", "p0", "rate0"):
            refuse(value != value[0], name, value, "the same at every look")
            given[name] = value[0]
    if model.labels or model.null.ndim:
        model = type(model)(**{name: np.asarray(value) for name, value in given.items()})
    if isinstance(model, NormalMean):
        information = (model.standard_error[-1] / model.standard_error) ** 2
        refuse(information == 0, "n / sigma²", model.n / model.sigma**2, "within float64's range of the last look's")
        _require_rising(information, "n / sigma², relative to the last look's,", LEAST_STEP)
    elif isinstance(model, CohensD):
        for name, value in given.items():
            sizes = np.broadcast_to(GROUP_SIZE.view(value, name), looks.shape)
            refuse(np.diff(sizes, prepend=0) < 0, name, sizes, "no smaller than at the look before")
        _require_rising(sum(given.values()), " + ".join(given))
    else:
        name = "n" if isinstance(model, Binomial) else "exposure"
        _require_rising(np.broadcast_to(given[name], looks.shape), name)
        variance = model.count_shape().variance
        refuse(variance > LARGEST_VARIANCE, "variance", variance, "at most 1e7 under the null (use NormalMean beyond)")
    return model


def _require_rising(values: Any, name: str, least_step: float = 0) -> None:
    if (stalls := np.flatnonzero(np.diff(values, prepend=0) <= least_step * values)).size:
        look = stalls[0]
        found = f"goes from {values[look - 1]:.15g} to {values[look]:.15g}" if look else "is 0"
        by = f" by more than {least_step:g} of itself" if least_step else ""
        raise ValueError(f"{name} must increase from look to look{by}, but {found} at position {look}")
