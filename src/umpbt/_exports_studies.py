"""Public names."""

from umpbt import plot
from umpbt.planning._chi_squared import sample_size
from umpbt.planning._effect_size import cell_probabilities, cohens_w
from umpbt.planning._one_sample import sample_size_for
from umpbt.simulation._designs import simulate
from umpbt.simulation._results import Simulation, TableSimulation
from umpbt.simulation._tables import simulate_tables

__all__ = [
    "Simulation",
    "TableSimulation",
    "cell_probabilities",
    "cohens_w",
    "plot",
    "sample_size",
    "sample_size_for",
    "simulate",
    "simulate_tables",
]
