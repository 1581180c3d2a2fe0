"""JSON and JSON Lines: the native layout, annotation tools' exports and public corpora."""
