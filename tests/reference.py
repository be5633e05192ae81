"""The kernels' functions in mpmath, sharing no method with them.

mpmath's own Bessel and gamma routines give up when the order and the argument are both large, so
there the defining integrals are taken instead.
"""

import functools

from mpmath import mp, mpf

DIGITS = 45


def _precise(function):
    """Work with enough digits that terms as large as the arguments may cancel."""

    @functools.wraps(function)
    def wrapper(*arguments):
        arguments = [mpf(argument) for argument in arguments]
        magnitude = max(mp.log10(abs(argument) + 1) for argument in arguments)
        with mp.workdps(max(mp.dps, DIGITS, 30 + int(magnitude))):
            return function(*arguments)

    return wrapper


def _log_peak_integral(log_integrand, peak, width, low, high):
    """The log of an integral whose mass lies within a few dozen widths of `peak`."""
    top = log_integrand(peak)
    if abs(top) > 1e30:  # the peak's own height is then the answer to every digit of a float64
        return top + mp.log(width * mp.sqrt(2 * mp.pi))
    points = sorted({min(max(peak + k * width, low), high) for k in (-90, -30, -9, -3, 0, 3, 9, 30, 90)})
    with mp.workdps(22):
        steps = [(point - peak) / width for point in points]

    def scaled(step, digits=mp.dps):
        with mp.workdps(digits):
            return mp.exp(log_integrand(peak + step * width) - top)

    with mp.workdps(22):
        integral = mp.quad(scaled, steps, method="gauss-legendre")
    return top + mp.log(integral * width)


@_precise
def log_hyp0f1(b, x):
    if x < 300 * b:
        return mp.log(mp.hyp0f1(b, x, force_series=True))
    if b < 100:
        return mp.log(mp.hyp0f1(b, x))
    # Poisson's integral (DLMF 10.32.2), in the angle.
    z, power = 2 * mp.sqrt(x), 2 * (b - 1)
    cosine = 2 * z / (power + mp.hypot(power, 2 * z))
    peak = mp.atan2(mp.sqrt(power * cosine / z), cosine)
    width = 1 / mp.sqrt(z * cosine + power / mp.sin(peak) ** 2)
    integral = _log_peak_integral(lambda t: z * mp.cos(t) + power * mp.log(mp.sin(t)), peak, width, 0, mp.pi)
    return integral + mp.loggamma(b) - mp.loggamma(b - 0.5) - mp.log(mp.pi) / 2


@_precise
def log_iv(v, x):
    return log_hyp0f1(v + 1, x * x / 4) + v * mp.log(x / 2) - mp.loggamma(v + 1)


@_precise
def log_ive(v, x):
    return log_iv(v, x) - x


@_precise
def iv_ratio(v, x):
    return mp.exp(log_iv(v + 1, x) - log_iv(v, x))


@_precise
def chi2_log_bf(y, df, theta):
    return log_hyp0f1(df / 2, theta * y / 4) - theta / 2


@_precise
def chi2_log_bf_slopes(y, df, theta):
    """The derivatives of log g in log y and in log θ."""
    z = mp.sqrt(theta * y)
    rise = z * iv_ratio(df / 2 - 1, z) / 2
    return rise, rise - theta / 2


@_precise
def chi2_log_density(y, df):
    a, x = df / 2, y / 2
    return (a - 1) * mp.log(x) - x - mp.loggamma(a) - mp.ln2


@_precise
def chi2_logsf(y, df):
    upper = y > df or df < 1
    limits = (y, mp.inf) if upper else (0, y)
    if df < 1e-30:
        log_tail = mp.log(df / 2 * mp.e1(y / 2))
    elif df < 1000:
        log_tail = mp.log(mp.gammainc(df / 2, limits[0] / 2, limits[1] / 2, regularized=True))
    else:
        width = min(y / mp.sqrt(df / 2), 2 * y / abs(df - y) if y != df else y)
        log_tail = _log_peak_integral(lambda t: chi2_log_density(t, df), y, width, *limits)
    return log_tail if upper else mp.log1p(-mp.exp(log_tail))


def thetas(design):
    """A design's one or two alternatives."""
    return (design.theta_lower, design.theta_upper) if design.alternative == "two-sided" else (design.theta,)
