"""XML corpora and annotation exports."""
