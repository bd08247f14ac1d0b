"""The whole job, from text files to a finished run."""
