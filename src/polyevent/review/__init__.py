"""Choosing the passages that are most worth a person's time, and writing them for an annotation tool."""

from polyevent.review.batch_files import write
from polyevent.review.choosing import Batch, choose
from polyevent.review.known_texts import workspace_documents, workspace_texts

__all__ = ["Batch", "choose", "workspace_documents", "workspace_texts", "write"]
