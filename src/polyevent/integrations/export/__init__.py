"""An encoder model as a plain token classifier for Transformers."""
