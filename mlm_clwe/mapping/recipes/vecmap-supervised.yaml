# VecMap's final map on a large dictionary, with no self-learning.
extends: vecmap-semi
self_learning: null
