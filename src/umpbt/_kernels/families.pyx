"""The families kernels."""

KERNELS = {}
