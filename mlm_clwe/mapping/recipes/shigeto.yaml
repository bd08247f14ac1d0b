# Least squares from the target to the source, against hubs (Shigeto et al., 2015).
# Departures: no ridge.
normalise: [centre]
seed: dictionary
solver:
  method: multistep
  whiten: true
  source_weight: 0
  target_weight: 1
  source_dewhiten: source
  target_dewhiten: source
