"""Picks the instruction set, makes a ufunc of each of its kernels, and exports the C interface.

The mathematics is in `_kernels`, so that it can be compiled once for each instruction set:

    special/bessel.pxd      the Bessel functions, with a map of their regions
    roots/brent.pxd         Brent's method
    chi2/                   the Bayes factor, its boundary and the UMPBT, from those two

docs/kernels.rst is the guide to the rest.
"""

cimport numpy as cnp
from cpython.mem cimport PyMem_Malloc
from libc.stdint cimport uintptr_t
from libc.string cimport memset

from umpbt._kernels.simd.abi cimport Kernel, Workspace
from umpbt._kernels.simd.loop cimport MAX_OPERANDS, Loop, raised_flags, restore_flags, run_quietly, run_strided
from umpbt._kernels.simd.workspace cimport begin_call, end_call

import importlib
import os

from umpbt._kernels import cancel
from umpbt._kernels.public import PUBLIC_UFUNCS

cdef extern from *:
    """
    #if defined(__x86_64__)
    /* Not __builtin_cpu_supports, which always says no in the runtime library that the wheels are linked with. */
    #include <cpuid.h>
    static int usable(unsigned extensions, unsigned registers) {
        const unsigned basics = bit_AVX | bit_FMA | bit_POPCNT | bit_OSXSAVE;
        unsigned eax, ebx, ecx, edx, saved;  /* the last: which registers the operating system preserves */
        if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) || basics & ~ecx) return 0;
        if (!__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) || extensions & ~ebx) return 0;
        __asm__ volatile("xgetbv" : "=a"(saved), "=d"(edx) : "c"(0));
        return !(registers & ~saved);
    }
    enum { YMM_STATE = 0x06, ZMM_STATE = 0xe6 };
    #define HAS_AVX2 usable(bit_AVX2, YMM_STATE)
    #define HAS_AVX512 usable(bit_AVX2 | bit_AVX512F | bit_AVX512DQ | bit_AVX512BW | bit_AVX512VL, ZMM_STATE)
    #else
    #define HAS_AVX2 0
    #define HAS_AVX512 0
    #endif
    """
    bint HAS_AVX2, HAS_AVX512
    const char* UFUNC_MODULES  # from meson.build, with spaces between

cdef extern from *:
    """
    /* Give a ufunc its loop on float64, as one that can fail, and then list that loop as NumPy's older kind. */
    static int add_loop(PyUFuncObject *ufunc, void *loop, PyArray_DTypeMeta **dtypes) {
        PyType_Slot slots[] = {{NPY_METH_strided_loop, loop}, {0, NULL}};
        PyArrayMethod_Spec spec = {
            ufunc->name, ufunc->nin, ufunc->nout, NPY_NO_CASTING, NPY_METH_NO_FLOATINGPOINT_ERRORS, dtypes, slots};
        if (PyUFunc_AddLoopFromSpec((PyObject *)ufunc, &spec) < 0) return -1;
        ufunc->ntypes = 1;
        return 0;
    }
    """
    int add_loop(cnp.ufunc ufunc, void* loop, void* dtypes) except -1
    ctypedef struct PyArray_DTypeMeta:
        pass
    PyArray_DTypeMeta PyArray_DoubleDType
    ctypedef struct PyArrayMethod_Context:
        void* caller
    ctypedef struct PyUFuncObject:
        void** data

cnp.import_array()
cnp.import_ufunc()
cdef object check_cancelled = cancel.check_cancelled

DOCSTRINGS = {ufunc.name: ufunc.docstring for ufunc in PUBLIC_UFUNCS}
SUPPORTED = ("avx512",) * bool(HAS_AVX512) + ("avx2",) * bool(HAS_AVX2) + ("baseline",)
SIMD = os.environ.get("UMPBT_SIMD") or SUPPORTED[0]
if SIMD not in SUPPORTED:
    raise ImportError(f"UMPBT_SIMD is {SIMD!r}, but this CPU supports only {', '.join(SUPPORTED)}")


def kernels(module, simd=SIMD):
    """The build of a kernel module for a supported instruction set."""
    return importlib.import_module(f"umpbt._kernels.{module}_{simd}")


cdef int ufunc_loop(
    PyArrayMethod_Context* context, char** data, const cnp.npy_intp* shape, const cnp.npy_intp* steps, void* _
) except -1 nogil:
    """What NumPy runs. It ends the call as soon as this raises."""
    cdef const Loop* loop = <const Loop*>(<PyUFuncObject*>context.caller).data[0]
    cdef Workspace* workspace = begin_call(<void*>check_cancelled)
    run_strided(loop, data, <const Py_ssize_t*>steps, shape[0], NULL, workspace)
    return end_call(workspace)


cdef void plain_loop(char** data, const cnp.npy_intp* shape, const cnp.npy_intp* steps, void* loop) noexcept nogil:
    """The same for compiled callers, who cannot take an exception."""
    run_quietly(<const Loop*>loop, data, <const Py_ssize_t*>steps, shape[0])


# NumPy keeps pointers to a ufunc's tables and strings, so all of them live as long as the process.
cdef struct Registration:
    Loop loop
    void* data

cdef cnp.PyUFuncGenericFunction functions = <cnp.PyUFuncGenericFunction>plain_loop
cdef char[MAX_OPERANDS] all_float64
cdef (PyArray_DTypeMeta*)[MAX_OPERANDS] all_float64_dtypes
cdef list strings = []
memset(all_float64, cnp.NPY_DOUBLE, MAX_OPERANDS)
for index in range(MAX_OPERANDS):
    all_float64_dtypes[index] = &PyArray_DoubleDType


cdef object make_ufunc(str name, uintptr_t kernel, int inputs, int outputs, int lanes):
    cdef Registration* entry = <Registration*>PyMem_Malloc(sizeof(Registration))
    if entry == NULL:
        raise MemoryError
    entry.loop = Loop(<Kernel>kernel, inputs, outputs, lanes)
    entry.data = &entry.loop
    cdef bytes c_name = name.encode(), doc = DOCSTRINGS.get(name, "").encode()
    strings.extend([c_name, doc])
    ufunc = cnp.PyUFunc_FromFuncAndData(
        &functions, &entry.data, all_float64, 0, inputs, outputs, cnp.PyUFunc_None, c_name, doc, 0
    )
    add_loop(ufunc, <void*>ufunc_loop, all_float64_dtypes)
    ufunc.__module__ = "umpbt.special" if doc else __name__  # where pickle finds it
    return ufunc


def make_ufuncs(simd):
    """Every kernel of a supported instruction set as a ufunc, by name."""
    return {
        name: make_ufunc(name, kernel, inputs, outputs, kernels("simd", simd).WIDTH)
        for module in UFUNC_MODULES.decode().split()
        for name, (kernel, inputs, outputs) in kernels(module, simd).KERNELS.items()
    }


globals().update(make_ufuncs(SIMD))


ctypedef void (*Scalar)(double, double, double, double*) noexcept nogil

cdef const Loop* public_loops[<int>FUNCTIONS]
cdef Scalar scalars[<int>FUNCTIONS]
C_FUNCTIONS = tuple(kernels("scalar").FUNCTIONS)
for index, (name, address) in enumerate(kernels("scalar").FUNCTIONS.items()):
    public = globals()[name]
    public_loops[index], scalars[index] = <const Loop*>(<cnp.ufunc>public).data[0], <Scalar><uintptr_t>address


cdef void map_arrays(
    Function function, Py_ssize_t size, const double* a, Py_ssize_t a_step, const double* b, Py_ssize_t b_step,
    const double* c, Py_ssize_t c_step, double* out,
) noexcept nogil:
    cdef const Loop* loop = public_loops[<int>function]
    cdef (char*)[4] data = [<char*>a, <char*>b, <char*>c, NULL]
    cdef Py_ssize_t width = sizeof(double)
    cdef Py_ssize_t[4] steps = [a_step * width, b_step * width, c_step * width, 0]
    data[loop.inputs], steps[loop.inputs] = <char*>out, width
    run_quietly(loop, data, steps, size)


cdef inline double scalar(Function function, double a, double b, double c) noexcept nogil:
    cdef double result
    cdef int flags = raised_flags()
    scalars[<int>function](a, b, c, &result)
    restore_flags(flags)
    return result


# Generated by tools/generate_interface.py from _kernels/public.py.
cdef double log_iv(double v, double x) noexcept nogil:
    return scalar(LOG_IV, v, x, 0)


cdef double log_ive(double v, double x) noexcept nogil:
    return scalar(LOG_IVE, v, x, 0)


cdef double iv_ratio(double v, double x) noexcept nogil:
    return scalar(IV_RATIO, v, x, 0)


cdef double log_hyp0f1(double b, double x) noexcept nogil:
    return scalar(LOG_HYP0F1, b, x, 0)


cdef double chi2_log_bf(double y, double df, double theta) noexcept nogil:
    return scalar(CHI2_LOG_BF, y, df, theta)


cdef double chi2_boundary(double theta, double df, double log_gamma) noexcept nogil:
    return scalar(CHI2_BOUNDARY, theta, df, log_gamma)


cdef double chi2_logsf(double y, double df) noexcept nogil:
    return scalar(CHI2_LOGSF, y, df, 0)


cdef double chi2_ilogsf(double log_p, double df) noexcept nogil:
    return scalar(CHI2_ILOGSF, log_p, df, 0)
# End of the generated lines.
