"""The tables kernels."""

KERNELS = {}
