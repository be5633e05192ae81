# Short decimal numbers from text. Digits below 2^53 and a power of ten up to 22 are both exact in
# float64, so one product or quotient rounds correctly (Clinger, 1990).

from libc.math cimport NAN
from libc.stdint cimport uint64_t


cdef inline const char* read_digits(const char* text, uint64_t* number) noexcept nogil:
    """Append the leading digits to the number, and return what follows them."""
    cdef uint64_t value = number[0]
    while c"0" <= text[0] <= c"9":
        value = 10 * value + (text[0] - c"0")
        text += 1
    number[0] = value
    return text


cdef inline double short_decimal(const char* text, Py_ssize_t length, const double* powers_of_ten) noexcept nogil:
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
    return digits / powers_of_ten[-power] if power < 0 else digits * powers_of_ten[power]
