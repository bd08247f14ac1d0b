"""The mapping methods as one job: files in, a run folder out."""
