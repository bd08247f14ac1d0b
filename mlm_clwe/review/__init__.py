"""Improve a finished run with what the user knows, or add a language to it."""
