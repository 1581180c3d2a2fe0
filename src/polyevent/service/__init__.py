"""`polyevent serve`: a model behind HTTP."""
