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
    notes: str = ""  # a paragraph to follow the summary
    reference: str = ""

    @property
    def docstring(self) -> str:
        """The docstring, which NumPy needs at the moment that it makes the ufunc."""
        listed = "\n".join(f"{name} : array_like\n    {text}" for name, text in self.parameters.items())
        parts = [
            self.summary,
            self.notes,
            f"Parameters\n----------\n{listed}",
            "Returns\n-------\nfloat or ndarray\n    The function's value, or NaN outside its domain.",
            self.reference and f"References\n----------\n{self.reference}",
            f'Examples\n--------\n>>> print(f"{{umpbt.special.{self.name}({self.example}):.10g}}")\n{self.value}\n',
        ]
        return "\n\n".join(filter(None, parts))


_BESSEL = {"v": "The order, v > -1.", "x": "The argument, x ≥ 0."}
_Y = {"y": "The statistic, y ≥ 0."}
_DF = {"df": "The degrees of freedom, df ≥ 1e-100."}
_PAPER = (
    "Nikooienejad and Johnson. On the existence of uniformly most powerful Bayesian tests with application to\n"
    "non-central chi-squared tests. arXiv:1804.01187."
)

# Add to the end only. A place in this list is a value of the C interface's enum, compiled into users' modules.
PUBLIC_UFUNCS = [
    PublicUfunc(
        "log_iv",
        "special/bessel.pxd",
        "The log of the modified Bessel function I_v(x).",
        _BESSEL,
        example="0, 713",
        value="708.7964962",
        notes="This is the function of the first kind. Its log stays finite where `scipy.special.iv` overflows.",
    ),
    PublicUfunc(
        "log_ive",
        "special/bessel.pxd",
        "The log of I_v(x), minus x.",
        _BESSEL,
        example="383, 50",
        value="-714.5369506",
        notes="This is the log of `scipy.special.ive`, and stays finite where that underflows to 0.",
    ),
    PublicUfunc(
        "iv_ratio",
        "special/bessel.pxd",
        "The ratio I_{v+1}(x) / I_v(x).",
        _BESSEL,
        example="-0.5, 1",
        value="0.761594156",
        notes="I is the modified Bessel function of the first kind. For v = −1/2 the ratio is tanh x.",
    ),
    PublicUfunc(
        "log_hyp0f1",
        "special/bessel.pxd",
        "The log of the confluent hypergeometric limit function ₀F₁(; b; x).",
        {"b": "The parameter, b ≥ 1e-100.", "x": "The argument, x ≥ 0."},
        example="0.5, 1e6",
        value="1999.306853",
        notes="This is the log of `scipy.special.hyp0f1`, and stays finite where that overflows.",
    ),
    PublicUfunc(
        "chi2_log_bf",
        "chi2/factor.pxd",
        "The log Bayes factor of a χ² statistic, for non-centrality θ against 0.",
        {**_Y, **_DF, "theta": "The non-centrality, θ ≥ 0."},
        example="11800, 6700, 5100",
        value="654.030172",
        notes="It is the log of the non-central density over the central one: log ₀F₁(; df/2; θy/4) − θ/2.",
        reference=_PAPER,
    ),
    PublicUfunc(
        "chi2_boundary",
        "chi2/factor.pxd",
        "The χ² statistic at which the Bayes factor equals γ, or 0 if it is always larger.",
        {"theta": "The non-centrality, θ > 0.", **_DF, "log_gamma": "The logarithm of γ."},
        example="10, 10, np.log(3)",
        value="17.77408984",
        notes="This inverts `chi2_log_bf` in y. A test with the alternative θ rejects above it.",
        reference=_PAPER,
    ),
    PublicUfunc(
        "chi2_logsf",
        "chi2/tail.pxd",
        "The log of the central χ² distribution's upper tail.",
        {**_Y, **_DF},
        example="1600, 1",
        value="-803.9152948",
        notes="This is the log p-value of a χ² test, and stays finite where the p-value underflows to 0.",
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
