"""The jobs that the manual shows, under titles for a reader."""

ROWS = {
    "Chi-squared statistics": {
        "log_bf, df = 1": "χ² Bayes factors, df = 1",
        "log_bf, df = 6": "χ² Bayes factors, df = 6",
        "log_bf, df = 9": "χ² Bayes factors, df = 9",
        "log_bf, df = 45": "χ² Bayes factors, df = 45",
        "log_bf, df = 500": "χ² Bayes factors, df = 500",
        "log_bf, mixed": "χ² Bayes factors, mixed df",
        "log_bf, wide": "χ² Bayes factors, wide df",
        "log_bf, against Numba": "χ² Bayes factors, df = 9, against Numba",
        "log_ive, wide": "Log-scaled Bessel function, wide orders",
        "boundary": "Boundaries r(θ), mixed df",
        "design from alpha": "Designs from α, mixed df",
    },
    "t and F statistics": {
        "t log_bf, df = 10": "t Bayes factors, df = 10",
        "t log_bf, mixed": "t Bayes factors, df from 2 to 120",
        "F log_bf, df = 3 and 26": "F Bayes factors, df = 3 and 26",
        "one from_t, same design": "One t test, with a df seen before",
        "one from_t, new design": "One t test, with a new df",
    },
    "p-values and tables": {
        "from_pvalue, 1 df": "Bayes factors from p-values, df = 1",
        "from_pvalue, 5 df": "Bayes factors from p-values, df = 5",
        "stack of 4x3 tables": "χ² tests of 4×3 tables",
        "fisher_test": "Fisher's exact tests, against NumPy",
        "fisher_test, stack": "Fisher's exact tests, against SciPy",
    },
    "Other priors": {
        "jzs_log_bf, n from 10 to 1000": "JZS Bayes factors, against NumPy",
        "pingouin, t_test": "JZS Bayes factors, against pingouin",
        "pingouin, correlation": "Correlations, against pingouin",
        "select_variables, ZellnerSiow": "All subsets of 20 predictors",
    },
    "Simulation": {
        "simulate_tables, 4×3, n = 707": "Simulated 4×3 tables",
        "simulate_study, two t tests of 20": "A study of two t tests",
    },
}
