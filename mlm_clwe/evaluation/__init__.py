"""Scores for aligned vectors, with and without a dictionary."""
