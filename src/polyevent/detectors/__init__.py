"""The selector, the graph detector over word vectors or an encoder, their training, and the saved model."""
