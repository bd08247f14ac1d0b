# VecMap from the strings that both languages have.
extends: vecmap
seed: identical
