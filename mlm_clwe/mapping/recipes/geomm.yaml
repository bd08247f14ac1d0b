# Two rotations and a shared metric (Jawanpuria et al., 2019).
# Departures: the same loss, solved in closed form, with a fixed ridge and not a validated one.
normalise: [unit]
seed: dictionary
solver: geomm
