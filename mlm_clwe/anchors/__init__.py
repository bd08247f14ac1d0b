"""Word pairs induced from counts and spelling, with no bilingual data."""
