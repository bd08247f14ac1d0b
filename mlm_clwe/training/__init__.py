"""The Lightning module, its data and its callbacks: the only importer of Lightning."""
