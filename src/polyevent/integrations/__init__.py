"""Polyevent in other libraries: spaCy, pandas, Hugging Face datasets and Transformers."""
