"""Hugging Face models: getting them, and running an encoder quickly."""
