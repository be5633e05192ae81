"""Bayes tests with a prior of your own, and the other default Bayes factors."""

from umpbt.bayes._exports_noncentral import *  # noqa: F403
from umpbt.bayes._exports_theory import *  # noqa: F403
