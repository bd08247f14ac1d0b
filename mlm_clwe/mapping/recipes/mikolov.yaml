# Least squares from the source to the target (Mikolov et al., 2013).
# Departures: closed form.
normalise: []
seed: dictionary
solver:
  method: multistep
  whiten: true
  source_weight: 1
  target_weight: 0
  source_dewhiten: target
  target_dewhiten: target
