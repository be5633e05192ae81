"""Numbers from text, with a quick way for short decimals.

Digits below 2^53 and a power of ten up to 22 are both exact in float64, so one product or quotient rounds
correctly (Clinger, 1990).
"""

cimport numpy as cnp
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.math cimport NAN
from libc.stdint cimport uint64_t

cnp.import_array()

cdef double[23] POWERS_OF_TEN = [float(f"1e{power}") for power in range(23)]


cdef inline const char* read_digits(const char* text, uint64_t* number) noexcept nogil:
    """Append the leading digits to the number, and return what follows them."""
    cdef uint64_t value = number[0]
    while c"0" <= text[0] <= c"9":
        value = 10 * value + (text[0] - c"0")
        text += 1
    number[0] = value
    return text


cdef inline double short_decimal(const char* text, Py_ssize_t length) noexcept nogil:
    """The value of null-terminated text such as 0.25 or 3.1e-8, or NaN if it is anything longer or stranger."""
    cdef uint64_t digits = 0, exponent = 0
    cdef const char* point = read_digits(text, &digits)
    cdef const char* end = read_digits(point + 1, &digits) if point[0] == c"." else point
    cdef Py_ssize_t decimals = max(end - point - 1, 0), power = 0
    cdef const char* start
    cdef bint negative
    if not 0 < point - text + decimals <= 19 or digits >> 53:
        return NAN
    if end[0] == c"e" or end[0] == c"E":
        negative = end[1] == c"-"
        start = end + 1 + (negative or end[1] == c"+")
        end = read_digits(start, &exponent)
        if not 0 < end - start <= 3:
            return NAN
        power = -<Py_ssize_t>exponent if negative else <Py_ssize_t>exponent
    power -= decimals
    if end != text + length or not -22 <= power <= 22:
        return NAN
    return digits / POWERS_OF_TEN[-power] if power < 0 else digits * POWERS_OF_TEN[power]


def read_floats(cnp.ndarray[object, ndim=1] items, double[::1] numbers):
    """Fill `numbers` from the items that are floats, or text that `float` reads. Returns the places of the others."""
    cdef list others = []
    cdef const char* text
    cdef Py_ssize_t place, length
    for place in range(items.shape[0]):
        item = items[place]
        numbers[place] = NAN
        try:
            if isinstance(item, str):
                text = PyUnicode_AsUTF8AndSize(item, &length)
                numbers[place] = short_decimal(text, length)
                if numbers[place] != numbers[place]:
                    numbers[place] = float(item)
            elif isinstance(item, (float, bytes)):
                numbers[place] = float(item)
            else:
                others.append(place)
        except ValueError:
            others.append(place)
    return others
