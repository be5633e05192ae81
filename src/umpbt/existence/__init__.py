"""Whether a Bayes factor has a uniformly most powerful Bayesian test, and a problem that has none."""

from umpbt.existence._check import check, most_powerful, regions
from umpbt.existence._one_sample_t import OneSampleT
from umpbt.existence._result import Counterexample, ExistenceResult

__all__ = ["Counterexample", "ExistenceResult", "OneSampleT", "check", "most_powerful", "regions"]
