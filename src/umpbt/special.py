"""Special functions in log space, as NumPy ufuncs on float64.

As in `scipy.special`, input outside a function's domain gives NaN. So does an infinite order,
`df` or `theta`; any other infinite argument gives the limit.
"""

from umpbt._core import chi2_boundary, chi2_ilogsf, chi2_log_bf, chi2_logsf, iv_ratio, log_hyp0f1, log_iv, log_ive

__all__ = ["chi2_boundary", "chi2_ilogsf", "chi2_log_bf", "chi2_logsf", "iv_ratio", "log_hyp0f1", "log_iv", "log_ive"]
