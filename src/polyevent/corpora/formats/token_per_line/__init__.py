"""CoNLL, CoNLL-U and WebAnno TSV."""
