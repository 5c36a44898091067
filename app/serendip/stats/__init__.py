"""The analysis of a study: screening, scales, path models, the comparison of arms, and power."""
