"""Shared fixtures, and Hypothesis settings that make every run the same."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from umpbt import _core

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", params=_core.SUPPORTED)
def kernels(request):
    """Every ufunc, once for each instruction set that this machine has."""
    return SimpleNamespace(simd=request.param, **_core.make_ufuncs(request.param))


@pytest.fixture
def rng():
    return np.random.default_rng(20270102)
