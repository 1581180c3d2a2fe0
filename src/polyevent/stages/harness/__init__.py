"""What all stages share: their paths, inputs and fingerprints, data checks, and safe replacing of outputs."""
