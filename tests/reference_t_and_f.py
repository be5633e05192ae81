"""The t and F Bayes factors in mpmath, from their defining integrals and series."""

from mpmath import mp, mpf

DIGITS = 40


def log_bell_integral(log_integrand, peak, width):
    """The log of a smooth bell's integral over the line, by the trapezoidal rule in arcsinh of the distance."""
    top, step, total = log_integrand(peak), mpf(1) / 40, mpf(1)
    for sign in (-1, 1):
        for k in range(1, 1000):
            term = mp.exp(log_integrand(peak + sign * 3 * width * mp.sinh(k * step)) - top) * mp.cosh(k * step)
            total += term
            if term < 1e-22:
                break
    return top + mp.log(3 * width * step * total)


@mp.workdps(DIGITS)
def t_log_bf(t, df, theta):
    """The mean of exp(θ w R − θ² / 2), where w = t / √(df + t²) and R is χ on df + 1, integrated over log R."""
    t, df, theta = mpf(t), mpf(df), mpf(theta)
    n, z = df + 1, theta * (mp.sign(t) if mp.isinf(t) else t / mp.sqrt(df + t * t))
    mode = (z + mp.sqrt(z * z + 4 * n)) / 2
    integral = log_bell_integral(lambda v: n * v + (z - (r := mp.exp(v)) / 2) * r, mp.log(mode), (n + mode**2) ** -0.5)
    return integral - (n / 2 - 1) * mp.ln2 - mp.loggamma(n / 2) - theta**2 / 2


@mp.workdps(DIGITS)
def f_log_bf(f, dfn, dfd, theta):
    """Kummer's series, or where it is too long to sum, the integral of its terms."""
    a, c, theta = mpf(dfn) / 2, mpf(dfd) / 2, mpf(theta)
    x = theta / 2 * (1 if mp.isinf(f) else a * f / (a * f + c))
    peak = (x - a + mp.sqrt((x - a) ** 2 + 4 * x * (a + c))) / 2
    if peak < 3000:
        return mp.log(mp.hypsum(1, 1, ("R", "R"), [a + c, a], x, maxterms=10**5)) - theta / 2

    def log_term(k):
        return mp.loggamma(a + c + k) - mp.loggamma(a + k) - mp.loggamma(k + 1) + k * mp.log(x)

    return log_bell_integral(log_term, peak, mp.sqrt(peak)) + mp.loggamma(a) - mp.loggamma(a + c) - theta / 2


@mp.workdps(DIGITS)
def f_sf(f, dfn, dfd):
    """The central upper tail, of which SciPy 1.15 loses five digits at large dfd."""
    f, dfn, dfd = mpf(f), mpf(dfn), mpf(dfd)
    return float(1 - mp.betainc(dfn / 2, dfd / 2, 0, dfn * f / (dfn * f + dfd), regularized=True))


def t_opposite_tail(t, df, theta):
    """P(T > t) for t ≥ 0 > θ, as the mean of P(Z > t S − θ) where S² is χ² / df, integrated over log S."""
    with mp.workdps(25 + max(0, int(mp.log10(df)))):
        t, df, theta, a = mpf(t), mpf(df), mpf(theta), mpf(df) / 2
        mode = 2 * df / (mp.sqrt((t * theta) ** 2 + 4 * df * (df + t * t)) - t * theta)

        def log_integrand(x):
            z = t * mp.exp(x) - theta
            return df * x - a * mp.exp(2 * x) + (mp.log(mp.ncdf(-z)) if z < 1e6 else -z * z / 2)

        integral = log_bell_integral(log_integrand, mp.log(mode), (2 * df + 4) ** -0.5)
        return mp.exp(integral + mp.ln2 + a * mp.log(a) - mp.loggamma(a))
