"""Priors on θ, to take the place of the UMPBT's alternative in a design, or to describe an uncertain true effect."""

from umpbt._base.priors import Prior
from umpbt.priors._point import Point

__all__ = ["Point", "Prior"]
