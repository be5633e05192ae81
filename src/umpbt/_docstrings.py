"""The docstrings of the public ufuncs, which NumPy needs at the moment that it makes them."""


def _docstring(summary: str, parameters: dict[str, str], example: str, value: str) -> str:
    listed = "".join(f"{name} : array_like\n    {text}\n" for name, text in parameters.items())
    return (
        f"{summary}\n\nParameters\n----------\n{listed}\n"
        "Returns\n-------\nfloat or ndarray\n    NaN outside the domain.\n\n"
        f'Examples\n--------\n>>> print(f"{{umpbt.special.{example}:.10g}}")\n{value}\n'
    )


_BESSEL = {"v": "The order, v > -1.", "x": "The argument, x ≥ 0."}
_Y = {"y": "The statistic, y ≥ 0."}
_DF = {"df": "Degrees of freedom, df ≥ 1e-100."}

DOCSTRINGS = {
    "log_iv": _docstring("The log of the modified Bessel function I_v(x).", _BESSEL, "log_iv(0, 713)", "708.7964962"),
    "log_ive": _docstring("The log of I_v(x), minus x.", _BESSEL, "log_ive(383, 50)", "-714.5369506"),
    "iv_ratio": _docstring("The ratio I_{v+1}(x) / I_v(x).", _BESSEL, "iv_ratio(-0.5, 1)", "0.761594156"),
    "log_hyp0f1": _docstring(
        "The log of the confluent hypergeometric limit function ₀F₁(; b; x).",
        {"b": "The parameter, b ≥ 1e-100.", "x": "The argument, x ≥ 0."},
        "log_hyp0f1(0.5, 1e6)",
        "1999.306853",
    ),
    "chi2_log_bf": _docstring(
        "The log Bayes factor of a χ² statistic, for non-centrality θ against 0.",
        {**_Y, **_DF, "theta": "The non-centrality, θ ≥ 0."},
        "chi2_log_bf(11800, 6700, 5100)",
        "654.030172",
    ),
    "chi2_boundary": _docstring(
        "The χ² statistic at which the Bayes factor equals γ, or 0 if it is always larger.",
        {"theta": "The non-centrality, θ > 0.", **_DF, "log_gamma": "The logarithm of γ."},
        "chi2_boundary(10, 10, np.log(3))",
        "17.77408984",
    ),
    "chi2_logsf": _docstring(
        "The log of the central χ² distribution's upper tail.", {**_Y, **_DF}, "chi2_logsf(1600, 1)", "-803.9152948"
    ),
    "chi2_ilogsf": _docstring(
        "The inverse of `chi2_logsf`: the χ² statistic with this log p-value.",
        {"log_p": "The log of the upper tail, log_p ≤ 0.", **_DF},
        "chi2_ilogsf(-434 * np.log(10), 1)",
        "1990.595086",
    ),
}
