"""The table of events: a row for each, with its roles, attributes and sentence. It is only written."""
