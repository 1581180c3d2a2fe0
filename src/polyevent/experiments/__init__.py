"""Experiments: a grid of params, run over several seeds, and one table of results."""
