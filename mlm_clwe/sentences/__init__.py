"""Sentence and document vectors: pooling, parallel-sentence mining and transfer scores."""
