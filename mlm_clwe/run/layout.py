"""What a run folder holds, and in which format."""

from pathlib import Path

FORMAT_VERSION = 1
"""Of the summary and the look-up files. Tokens and checkpoints have versions of their own."""

# Of every finished run.
SUMMARY, VECTORS, LOOKUP, ANSWERS = "summary.json", "vectors", "lookup", "answers.json"
# Of `train`.
CONFIG, TOKENS, KNOWN, ANCHORS, LOGS = "config.yaml", "tokens", "known.json", "anchors", "logs"
CHECKPOINT = Path("checkpoints", "last.ckpt")
PATHS = Path(TOKENS, "paths.yaml")
"""The settings that name places on the user's machine. They are as private as the text."""
# Of `align`.
RECIPE, MONOLINGUAL = "recipe.yaml", "monolingual"
# Of `translate --text`. Phrases give the text away, so they lie with it.
PHRASES = Path(TOKENS, "phrase.tables")  # no language's code has a dot
PHRASES_VERSION = 1
