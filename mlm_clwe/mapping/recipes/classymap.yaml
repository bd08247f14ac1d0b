# Self-learning in which a classifier reranks the candidates (Karan et al., 2020).
extends: procrustes
reseed: classifier
