"""The command line: a lazy dispatcher and one thin module for each verb."""
