"""The exponential families."""

cimport umpbt._kernels.families.binomial as binomial
cimport umpbt._kernels.families.gamma as scale
cimport umpbt._kernels.families.negative_binomial as negative_binomial
cimport umpbt._kernels.families.normal as normal
cimport umpbt._kernels.families.odds as odds
cimport umpbt._kernels.families.poisson as poisson
from umpbt._kernels.families.fisher_exact cimport odds_pvalue
from umpbt._kernels.families.line cimport line_height
from umpbt._kernels.simd.export cimport export

KERNELS = {
    "normal_log_bf": export(normal.normal_log_bf, 4, 1),
    "normal_boundary": export(normal.normal_boundary, 4, 1),
    "normal_optimum": export(normal.normal_optimum, 4, 1),
    "normal_match": export(normal.normal_match, 4, 2),
    "normal_two_sided": export(normal.normal_two_sided, 3, 4),
    "normal_two_sided_match": export(normal.normal_two_sided_match, 3, 5),
    "normal_tail": export(normal.normal_tail, 4, 1),
    "scale_log_bf": export(scale.scale_log_bf, 5, 1),
    "scale_boundary": export(scale.scale_boundary, 5, 1),
    "scale_optimum": export(scale.scale_optimum, 5, 1),
    "scale_tail": export(scale.scale_tail, 6, 1),
    "scale_critical": export(scale.scale_critical, 5, 1),
    "scale_pvalue": export(scale.scale_pvalue, 4, 1),
    "binomial_log_bf": export(binomial.binomial_log_bf, 4, 1),
    "binomial_boundary": export(binomial.binomial_boundary, 4, 1),
    "binomial_optimum": export(binomial.binomial_optimum, 4, 1),
    "binomial_tail": export(binomial.binomial_tail, 5, 1),
    "binomial_mass": export(binomial.binomial_mass, 3, 1),
    "negative_binomial_log_bf": export(negative_binomial.negative_binomial_log_bf, 4, 1),
    "negative_binomial_boundary": export(negative_binomial.negative_binomial_boundary, 4, 1),
    "negative_binomial_optimum": export(negative_binomial.negative_binomial_optimum, 4, 1),
    "negative_binomial_tail": export(negative_binomial.negative_binomial_tail, 5, 1),
    "negative_binomial_mass": export(negative_binomial.negative_binomial_mass, 3, 1),
    "poisson_log_bf": export(poisson.poisson_log_bf, 4, 1),
    "poisson_boundary": export(poisson.poisson_boundary, 4, 1),
    "poisson_optimum": export(poisson.poisson_optimum, 4, 1),
    "poisson_tail": export(poisson.poisson_tail, 5, 1),
    "poisson_mass": export(poisson.poisson_mass, 3, 1),
    "odds_log_bf": export(odds.odds_log_bf, 5, 1),
    "odds_boundary": export(odds.odds_boundary, 5, 1),
    "odds_optimum": export(odds.odds_optimum, 5, 1),
    "odds_tail": export(odds.odds_tail, 6, 1),
    "odds_mass": export(odds.odds_mass, 4, 1),
    "odds_pvalue": export(odds_pvalue, 4, 1),
    "odds_line": export(odds.odds_line_terms, 4, 3),
    "line_height": export(line_height, 4, 1),
    "odds_estimate": export(odds.odds_estimate, 4, 1),
    "odds_draw": export(odds.odds_draw, 5, 1),
}
