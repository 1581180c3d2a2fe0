"""The detectors of each method, and what they share: tagging, decoding, the card and loading."""
