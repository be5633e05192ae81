# How a kernel module offers its kernels to `_core`, which makes ufuncs of them.

from libc.stdint cimport uintptr_t

from umpbt._kernels.simd.abi cimport Kernel


cdef inline tuple export(Kernel kernel, int inputs, int outputs):
    """An entry for the module's KERNELS dictionary."""
    return <uintptr_t>kernel, inputs, outputs
