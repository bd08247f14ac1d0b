# A rotation, then retrofitting to the dictionary and to mutual neighbours (Zhang et al., 2020).
# Departures: a quarter of the paper's pull. `apply` and the verdict use the map alone.
extends: procrustes
retrofit: {}
