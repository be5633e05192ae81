# The workspace of a call: memory for its kernels' arrays, and its watch for Ctrl-C.
#
# The memory is on the heap, since a thread's stack may be as small as 128 KB. A call borrows it from a pool and gives
# it back, so no thread owns any. The pool has no lock, which keeps it safe across `fork` and under a signal's handler.

from cpython.exc cimport PyErr_NoMemory
from cpython.ref cimport PyObject
from libc.math cimport fabs
from libc.stdint cimport uintptr_t
from libc.stdlib cimport free, malloc

from umpbt._kernels.simd.abi cimport BLOCK_SIZE, CACHE_LINE, MAX_ARRAYS, PATIENCE, Watch, Workspace

cdef extern from * nogil:
    """
    #include <time.h>
    static inline double seconds(void) {
        struct timespec now = {0};
        timespec_get(&now, TIME_UTC);
        return now.tv_sec + 1e-9 * now.tv_nsec;
    }

    enum { SLOTS = 64 };
    static struct { _Alignas(64) void *held; } pool[SLOTS];  /* a cache line each */
    static inline void *take_from(int slot) {
        void **held = &pool[slot].held;
        return __atomic_load_n(held, __ATOMIC_RELAXED) ? __atomic_exchange_n(held, NULL, __ATOMIC_ACQUIRE) : NULL;
    }
    static inline int put_into(int slot, void *item) {
        void *empty = NULL;
        return __atomic_compare_exchange_n(&pool[slot].held, &empty, item, 0, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
    }
    """
    double seconds()
    enum: SLOTS
    void* take_from(int slot)  # NULL if it is empty
    bint put_into(int slot, void* item)  # unless it is full
    const double BETWEEN_CHECKS "0.1"  # seconds; a check may wait 5 ms for the GIL

cdef extern from "Python.h":
    # Declared with no error value, so that an exception stays pending while the kernels return.
    int PyErr_CheckSignals()
    PyObject* PyObject_CallNoArgs(PyObject* function)
    void Py_XDECREF(PyObject* item)


cdef inline void look_up(Watch* watch) noexcept nogil:
    """If it is time, let Python handle its signals and run the call's own check. Either may raise."""
    cdef PyObject* outcome = NULL
    cdef double now
    if watch.stopped:
        return
    watch.patience = PATIENCE
    if watch.check == NULL:
        return
    now = seconds()
    if watch.checked_at == 0:
        watch.checked_at = now
    elif fabs(now - watch.checked_at) > BETWEEN_CHECKS:  # the clock can be set back
        with gil:
            if PyErr_CheckSignals() == 0:
                outcome = PyObject_CallNoArgs(<PyObject*>watch.check)
                Py_XDECREF(outcome)
        watch.checked_at = seconds()
        if outcome == NULL:
            watch.stopped, watch.patience = True, 0


cdef inline Watch new_watch() noexcept nogil:
    return Watch(patience=PATIENCE, stopped=False, checked_at=0, check=NULL, look_up=look_up)


cdef inline void prepare(Workspace* workspace, void* memory, Py_ssize_t size, void* check) noexcept nogil:
    workspace.top = <char*>((<uintptr_t>memory + CACHE_LINE - 1) & ~<uintptr_t>(CACHE_LINE - 1))
    workspace.end = <char*>memory + size
    workspace.watch.check, workspace.watch.stopped = check, False


cdef inline int home_slot() noexcept nogil:
    """A hash of where this thread's stack lies. A thread that starts there mostly finds memory that is in its cache."""
    cdef char here = 0
    return (<uintptr_t>&here >> 17) % 1021 % SLOTS


cdef inline Workspace* borrow(void* check) noexcept nogil:
    """A workspace for whole blocks, or NULL if memory has run out. With no `check`, the call cannot be interrupted.

    Its watch runs on from the last borrower, because NumPy may run one call as a great many short loops.
    """
    cdef Py_ssize_t size = MAX_ARRAYS * BLOCK_SIZE * sizeof(double)
    cdef Workspace* workspace = NULL
    cdef int k, home = home_slot()
    for k in range(<int>SLOTS):
        workspace = <Workspace*>take_from((home + k) % SLOTS)
        if workspace != NULL:
            break
    else:
        workspace = <Workspace*>malloc(sizeof(Workspace) + size)
        if workspace == NULL:
            return NULL
        workspace.watch = new_watch()
    prepare(workspace, workspace + 1, size, check)
    return workspace


cdef inline void give_back(Workspace* workspace) noexcept nogil:
    cdef int k, home = home_slot()
    for k in range(<int>SLOTS):
        if put_into((home + k) % SLOTS, workspace):
            return
    free(workspace)


cdef inline Workspace* begin_call(void* check) except NULL nogil:
    """`borrow`, for a call from Python."""
    cdef Workspace* workspace = borrow(check)
    if workspace == NULL:
        with gil:
            PyErr_NoMemory()
    return workspace


cdef inline int raise_pending(bint stopped) except -1 nogil:
    return -1 if stopped else 0


cdef inline int end_call(Workspace* workspace) except -1 nogil:
    """`give_back`, and raise whatever stopped the call."""
    cdef bint stopped = workspace.watch.stopped
    give_back(workspace)
    return raise_pending(stopped)
