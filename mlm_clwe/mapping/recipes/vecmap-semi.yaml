# VecMap from a small dictionary.
extends: vecmap
seed: dictionary
