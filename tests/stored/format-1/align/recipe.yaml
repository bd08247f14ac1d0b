vectors:
  model: fasttext
  corpus: separate
  dimensions: 100
  window: 5
  epochs: 10
  workers: 1
normalise:
- unit
- centre
- unit
seed:
  method: dictionary
reseed: null
self_learning: null
loop_solver:
  method: procrustes
restarts: 1
solver:
  method: procrustes
languages: hub
