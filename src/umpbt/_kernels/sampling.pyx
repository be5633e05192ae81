"""The sampling kernels."""

KERNELS = {}
