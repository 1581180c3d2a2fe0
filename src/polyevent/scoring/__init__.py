"""Scoring predictions against gold labels, and testing whether two systems differ."""

from polyevent.scoring.comparison import Comparison, compare
from polyevent.scoring.formatting import format_comparison, format_scores
from polyevent.scoring.metrics import score
from polyevent.scoring.scores import Scores

__all__ = ["Comparison", "Scores", "compare", "format_comparison", "format_scores", "score"]
