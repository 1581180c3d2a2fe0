"""From a few labels and keywords to many model-labelled sentences, which the detector then learns from as well."""
