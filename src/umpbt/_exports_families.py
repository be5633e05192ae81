"""Public names."""

from umpbt.models._binomial import Binomial, NegativeBinomial
from umpbt.models._gamma import Exponential, NormalVariance
from umpbt.models._normal_mean import NormalMean
from umpbt.models._odds_ratio import OddsRatio
from umpbt.models._poisson import Poisson
from umpbt.procedures._exact import binomial_test, fisher_test, poisson_test
from umpbt.procedures._z import from_z

__all__ = [
    "Binomial",
    "Exponential",
    "NegativeBinomial",
    "NormalMean",
    "NormalVariance",
    "OddsRatio",
    "Poisson",
    "binomial_test",
    "fisher_test",
    "from_z",
    "poisson_test",
]
