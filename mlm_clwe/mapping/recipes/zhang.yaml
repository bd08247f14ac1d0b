# A rotation of the vectors as they are (Zhang et al., 2016).
# Departures: closed form.
normalise: []
seed: dictionary
solver:
  method: multistep
  whiten: false
  source_weight: 0
  target_weight: 0
  source_dewhiten: none
  target_dewhiten: none
