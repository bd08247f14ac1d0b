"""Phrase-based translation of sentences, learnt from a run's lexicon and monolingual text."""
