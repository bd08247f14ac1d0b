# Two rotations and a shared metric (Jawanpuria et al., 2019).
normalise: [unit]
seed: dictionary
solver: geomm
