"""Public names."""

from umpbt.models._fisher_f import FisherF
from umpbt.models._student_t import StudentT
from umpbt.procedures._t_and_f import from_f, from_t

__all__ = ["FisherF", "StudentT", "from_f", "from_t"]
