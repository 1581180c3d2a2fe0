"""Bilingual dictionaries: reading, merging and ranking them."""
