# The best rotation for a dictionary (Artetxe et al., 2016).
seed: dictionary
solver: procrustes
