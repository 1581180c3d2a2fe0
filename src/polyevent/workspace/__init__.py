"""Making a workspace, and the names that its flows and tasks may use."""

from polyevent.workspace.running import figures, reproduce, stage_names, summary

__all__ = ["figures", "reproduce", "stage_names", "summary"]
