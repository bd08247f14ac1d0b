"""Maps between vector spaces: normalisers, seeds, solvers and self-learning."""
