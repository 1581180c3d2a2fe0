"""Sentences, words, scripts and spelling."""
