# VecMap's final map on a large dictionary, with no self-learning (Artetxe et al., 2018, AAAI).
# Departures: whitening has a floor, so a small seed stays finite.
extends: vecmap-semi
self_learning: null
