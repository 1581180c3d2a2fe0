"""Preparing text for the models: normalising it, and identifying its language."""
