"""The commands that fill a run folder: the stages, with the folder as a cache around them."""
