"""Priors on θ, to take the place of the UMPBT's alternative in a design, or to describe an uncertain true effect."""

from umpbt._base.priors import Prior
from umpbt.priors._beta import Beta
from umpbt.priors._cauchy import Cauchy
from umpbt.priors._g_priors import GPrior, HyperG, ZellnerSiow
from umpbt.priors._moment import Moment
from umpbt.priors._normal import Normal
from umpbt.priors._point import Point
from umpbt.priors._student_t import StudentT

__all__ = ["Beta", "Cauchy", "GPrior", "HyperG", "Moment", "Normal", "Point", "Prior", "StudentT", "ZellnerSiow"]
