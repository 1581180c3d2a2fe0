"""Word vectors, from an encoder, a file, fastText or skip-gram."""
