# Self-learning in which a classifier reranks the candidates (Karan et al., 2020).
# Departures: logistic regression on six signals, not a network. Look-ups are not reranked.
extends: procrustes
reseed: classifier
