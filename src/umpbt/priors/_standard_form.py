"""A model's statistic as z, t, χ² or F, which is all that the priors with a closed form need to know of it."""

from typing import Any, NamedTuple

import numpy as np

from umpbt._base.contract import ModelContract
from umpbt._base.curve import SIDES
from umpbt._support.evaluate import evaluate
from umpbt._support.typing import Alternative, Float
from umpbt.models._chi_squared import ChiSquared
from umpbt.models._effect_sizes import CohensD, EffectSize
from umpbt.models._fisher_f import FisherF, finite_df
from umpbt.models._normal_mean import NormalMean
from umpbt.models._student_t import StudentT


class StandardForm(NamedTuple):
    """F on `dfn` and `dfd` degrees of freedom, or χ² if there is no `dfd`; or, if `signed`, their roots t and z."""

    dfn: Any
    dfd: Any = None
    signed: bool = False
    centre: Any = None  # of y, and its standard error, where y is not z itself
    error: Any = None
    n: Any = None  # the non-centrality of the square is n times the square of a standardised effect
    unit: Any = None  # the θ at which that non-centrality is 1, unless θ is the non-centrality

    @np.errstate(all="ignore")
    def root(self, y: Float) -> Any:
        """The statistic as z, t, √F or √(χ² / df)."""
        if self.signed:
            return y if self.error is None else (y - self.centre) / self.error
        return np.sqrt(y) / np.sqrt(self.dfn) if self.dfd is None else np.sqrt(y)

    @np.errstate(all="ignore")
    def square(self, y: Float) -> Any:
        """The statistic as χ² or F."""
        return np.square(self.root(y)) if self.signed else y

    def side(self, alternative: Alternative) -> float:
        """The half of a prior on the root's non-centrality that the alternative keeps, or 0 for both."""
        return float(SIDES.get(alternative, 0)) if self.signed else 0.0

    def log_bf(self, kernel: np.ufunc, root: Float, alternative: Alternative, *parameters: Any) -> Any:
        """The value of a kernel of `_kernels/priors/g_prior.pxd` or `g_mixture.pxd`."""
        dfd = np.inf if self.dfd is None else self.dfd
        return evaluate(kernel, (root, self.dfn, dfd, self.side(alternative), *parameters))


def standard_form(model: ModelContract) -> StandardForm | None:
    """The model's form, if it has one."""
    match model:
        case EffectSize(standard=standard) if form := standard_form(standard):
            n = model.effective_n if isinstance(model, CohensD) else model.n
            return form._replace(n=n, unit=1 / np.sqrt(n))
        case ChiSquared(df=df):
            return StandardForm(df)
        case FisherF(dfn=dfn, dfd=dfd):
            return StandardForm(dfn, finite_df(dfd))
        case StudentT(df=df):
            return StandardForm(1.0, finite_df(df), signed=True, unit=1.0)
        case NormalMean(n=n, mu0=mu0, standard_error=error):
            return StandardForm(1.0, signed=True, centre=mu0, error=error, n=n, unit=error)
    return None
