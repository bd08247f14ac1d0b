# The best rotation for a dictionary (Artetxe et al., 2016).
# Departures: unit length again after centring.
seed: dictionary
solver: procrustes
