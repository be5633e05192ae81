"""Compiled kernels: each ``.pyx`` file here is built once per instruction set."""
