"""Translating whole sentences, and carrying labels over to them."""
