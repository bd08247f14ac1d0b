# Canonical correlation analysis (Faruqui and Dyer, 2014).
# Departures: a fixed 80% of the dimensions is kept.
normalise: [unit, centre]
seed: dictionary
solver:
  method: multistep
  whiten: true
  source_weight: 0
  target_weight: 0
  source_dewhiten: none
  target_dewhiten: none
  share: 0.8
