"""Published data that several tests use."""

import numpy as np

CANCER = np.array([[104, 140, 52], [116, 117, 52], [28, 39, 11], [28, 12, 8]])  # Nikooienejad and Johnson's Table 1
CANCER_BF = 3.521694513990381  # their Bayes factor, with further digits from mpmath

PEAS = np.array([315, 108, 101, 32])  # Mendel's
PEA_RATIOS = np.array([9, 3, 3, 1]) / 16
