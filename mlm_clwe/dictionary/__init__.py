"""A draft dictionary: forms under headwords, with their meanings. Never imports torch."""
