# A rotation that drops the least correlated directions (Smith et al., 2017).
# Departures: a fixed 90% of the dimensions is kept. For the paper's retrieval, evaluate with
# --retrieval inverted-softmax.
extends: xing
solver: {share: 0.9}
