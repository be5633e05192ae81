"""Compiled kernels: each ``.pyx`` file in these folders is built once per instruction set."""
