"""Test whether the site of stomach cancer is independent of blood group.

The data are White and Eisenberg's (1959), as analysed in section 3.2.1 of Nikooienejad and Johnson.
"""

import umpbt

# Blood groups O, A, and B or AB.
patients = [
    [104, 140, 52],  # pylorus and antrum
    [116, 117, 52],  # body and fundus
    [28, 39, 11],  # cardia
    [28, 12, 8],  # extensive
]

result = umpbt.contingency_test(patients, alpha=0.05)
design = result.design

print(result, end="\n\n")
print(f"chi2 = {result.statistic:.2f}, theta* = {design.theta:.2f}, gamma = {design.gamma:.2f}, BF = {result.bf:.2f}")
