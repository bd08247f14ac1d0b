"""Interlinear glosses: the morphs of each word, and its meaning in context."""
