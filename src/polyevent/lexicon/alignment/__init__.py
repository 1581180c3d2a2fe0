"""Mapping one language's vectors to another's, and searching for neighbours."""
