"""Blocked nearest-neighbour search and the retrieval rules built on it."""
