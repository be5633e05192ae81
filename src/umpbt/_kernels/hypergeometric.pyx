"""The hypergeometric kernels."""

KERNELS = {}
