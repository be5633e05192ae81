"""Uniformly most powerful Bayesian tests: from a test statistic to a Bayes factor, with no prior to choose."""

from umpbt import bayes, special
from umpbt._config import __version__, show_config
from umpbt._design import Design
from umpbt._model import Model
from umpbt._result import Result
from umpbt._validation import NoUMPBTError
from umpbt.models._chi_squared import ChiSquared
from umpbt.procedures._statistics import from_chi2

__all__ = [
    "ChiSquared",
    "Design",
    "Model",
    "NoUMPBTError",
    "Result",
    "__version__",
    "bayes",
    "from_chi2",
    "show_config",
    "special",
]
from umpbt._exports_data import *  # noqa: F403
from umpbt._exports_families import *  # noqa: F403
from umpbt._exports_noncentral import *  # noqa: F403
from umpbt._exports_studies import *  # noqa: F403
from umpbt._exports_theory import *  # noqa: F403
