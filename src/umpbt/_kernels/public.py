"""The ufuncs of `umpbt.special`, each declared once. After a change, run ``python tools/generate_interface.py``."""

from typing import NamedTuple


class PublicUfunc(NamedTuple):
    """A kernel of two or three inputs and one output, to be offered to Python, C and Numba."""

    name: str
    file: str  # the .pxd file that defines a kernel of that name, within this folder
    summary: str
    parameters: dict[str, str]
    example: str  # the arguments of a call
    value: str  # and its result, to ten digits

    @property
    def docstring(self) -> str:
        """The docstring, which NumPy needs at the moment that it makes the ufunc."""
        listed = "".join(f"{name} : array_like\n    {text}\n" for name, text in self.parameters.items())
        return (
            f"{self.summary}\n\nParameters\n----------\n{listed}\n"
            "Returns\n-------\nfloat or ndarray\n    NaN outside the domain.\n\n"
            f'Examples\n--------\n>>> print(f"{{umpbt.special.{self.name}({self.example}):.10g}}")\n{self.value}\n'
        )


_BESSEL = {"v": "The order, v > -1.", "x": "The argument, x ≥ 0."}
_Y = {"y": "The statistic, y ≥ 0."}
_DF = {"df": "Degrees of freedom, df ≥ 1e-100."}

# Add to the end only. A place in this list is a value of the C interface's enum, compiled into users' modules.
PUBLIC_UFUNCS = [
    PublicUfunc(
        "log_iv",
        "special/bessel.pxd",
        "The log of the modified Bessel function I_v(x).",
        _BESSEL,
        example="0, 713",
        value="708.7964962",
    ),
    PublicUfunc(
        "log_ive",
        "special/bessel.pxd",
        "The log of I_v(x), minus x.",
        _BESSEL,
        example="383, 50",
        value="-714.5369506",
    ),
    PublicUfunc(
        "iv_ratio",
        "special/bessel.pxd",
        "The ratio I_{v+1}(x) / I_v(x).",
        _BESSEL,
        example="-0.5, 1",
        value="0.761594156",
    ),
    PublicUfunc(
        "log_hyp0f1",
        "special/bessel.pxd",
        "The log of the confluent hypergeometric limit function ₀F₁(; b; x).",
        {"b": "The parameter, b ≥ 1e-100.", "x": "The argument, x ≥ 0."},
        example="0.5, 1e6",
        value="1999.306853",
    ),
    PublicUfunc(
        "chi2_log_bf",
        "chi2/factor.pxd",
        "The log Bayes factor of a χ² statistic, for non-centrality θ against 0.",
        {**_Y, **_DF, "theta": "The non-centrality, θ ≥ 0."},
        example="11800, 6700, 5100",
        value="654.030172",
    ),
    PublicUfunc(
        "chi2_boundary",
        "chi2/factor.pxd",
        "The χ² statistic at which the Bayes factor equals γ, or 0 if it is always larger.",
        {"theta": "The non-centrality, θ > 0.", **_DF, "log_gamma": "The logarithm of γ."},
        example="10, 10, np.log(3)",
        value="17.77408984",
    ),
    PublicUfunc(
        "chi2_logsf",
        "chi2/tail.pxd",
        "The log of the central χ² distribution's upper tail.",
        {**_Y, **_DF},
        example="1600, 1",
        value="-803.9152948",
    ),
    PublicUfunc(
        "chi2_ilogsf",
        "chi2/tail.pxd",
        "The inverse of `chi2_logsf`: the χ² statistic with this log p-value.",
        {"log_p": "The log of the upper tail, log_p ≤ 0.", **_DF},
        example="-434 * np.log(10), 1",
        value="1990.595086",
    ),
]
