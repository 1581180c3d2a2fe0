"""The fast model: a small network that the accurate model teaches, and that runs without torch."""
