"""Word vectors, dictionaries, their alignment, and translation candidates."""
