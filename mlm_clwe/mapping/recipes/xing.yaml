# A rotation of unit vectors (Xing et al., 2015).
# Departures: length is normalised after training, not during it.
extends: zhang
normalise: [unit]
