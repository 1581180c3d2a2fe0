"""What a run shows its user."""
