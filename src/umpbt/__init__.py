"""Uniformly most powerful Bayesian tests: from a test statistic to a Bayes factor, with no prior to choose."""

from umpbt import bayes, existence, plot, priors, special
from umpbt._base import Design, Model, Result
from umpbt._base.counts import CountShape
from umpbt._base.rule import EvidenceRates
from umpbt._config import __version__, show_config
from umpbt._support.validation import Domain, NoUMPBTError
from umpbt.models._binomial import Binomial, NegativeBinomial
from umpbt.models._chi_squared import ChiSquared
from umpbt.models._correlation import Correlation
from umpbt.models._effect_sizes import CohensD, CohensF, CohensW
from umpbt.models._fisher_f import FisherF
from umpbt.models._gamma import Exponential, NormalVariance
from umpbt.models._normal_mean import NormalMean
from umpbt.models._odds_ratio import OddsRatio
from umpbt.models._own.custom import CustomModel
from umpbt.models._own.exponential_family import ExponentialFamily
from umpbt.models._poisson import Poisson
from umpbt.models._student_t import StudentT
from umpbt.planning._chi_squared import sample_size
from umpbt.planning._effect_size import cell_probabilities, cohens_w
from umpbt.planning._sample_size import sample_size_for
from umpbt.planning._two_proportions import two_proportions_power, two_proportions_sample_size
from umpbt.pooling._combination import Combination
from umpbt.pooling._combine import combine
from umpbt.pooling._compare import ModelComparison, compare_models
from umpbt.pooling._select import VariableSelection, select_variables
from umpbt.procedures._exact import binomial_test, poisson_test
from umpbt.procedures._likelihood_ratio import likelihood_ratio_test
from umpbt.procedures._other_results import from_result
from umpbt.procedures._pvalues import from_pvalue
from umpbt.procedures._quadratic_forms import score_test, wald_test
from umpbt.procedures._statistics import from_chi2, from_f, from_r, from_t, from_z
from umpbt.procedures._tables.contingency import contingency_test
from umpbt.procedures._tables.fisher import fisher_test
from umpbt.procedures._tables.goodness_of_fit import goodness_of_fit_test
from umpbt.procedures._tables.result import TableResult
from umpbt.sequential._design import SequentialDesign, sequential_design
from umpbt.sequential._outcome import SequentialOutcome
from umpbt.sequential._sample_size import sequential_sample_size
from umpbt.simulation._designs import simulate
from umpbt.simulation._own_studies import read_study, simulate_study
from umpbt.simulation._simulations import Simulation, TableSimulation
from umpbt.simulation._study import Study
from umpbt.simulation._tables.simulate import simulate_tables

__all__ = [
    "Binomial",
    "ChiSquared",
    "CohensD",
    "CohensF",
    "CohensW",
    "Combination",
    "Correlation",
    "CountShape",
    "CustomModel",
    "Design",
    "Domain",
    "EvidenceRates",
    "Exponential",
    "ExponentialFamily",
    "FisherF",
    "Model",
    "ModelComparison",
    "NegativeBinomial",
    "NoUMPBTError",
    "NormalMean",
    "NormalVariance",
    "OddsRatio",
    "Poisson",
    "Result",
    "SequentialDesign",
    "SequentialOutcome",
    "Simulation",
    "StudentT",
    "Study",
    "TableResult",
    "TableSimulation",
    "VariableSelection",
    "__version__",
    "bayes",
    "binomial_test",
    "cell_probabilities",
    "cohens_w",
    "combine",
    "compare_models",
    "contingency_test",
    "existence",
    "fisher_test",
    "from_chi2",
    "from_f",
    "from_pvalue",
    "from_r",
    "from_result",
    "from_t",
    "from_z",
    "goodness_of_fit_test",
    "likelihood_ratio_test",
    "plot",
    "poisson_test",
    "priors",
    "read_study",
    "sample_size",
    "sample_size_for",
    "score_test",
    "select_variables",
    "sequential_design",
    "sequential_sample_size",
    "show_config",
    "simulate",
    "simulate_study",
    "simulate_tables",
    "special",
    "two_proportions_power",
    "two_proportions_sample_size",
    "wald_test",
]

# Classes print and pickle under their public names, wherever they are defined.
for _package in globals(), vars(bayes), vars(existence), vars(priors):
    for _name in _package["__all__"]:
        if isinstance(_package[_name], type):
            _package[_name].__module__ = _package["__name__"]
            if "__firstlineno__" in vars(_package[_name]):  # by which `inspect` would show lines of the wrong file
                del _package[_name].__firstlineno__
