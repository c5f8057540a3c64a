"""Browsers, their tabs and frames, kept in step with CDP events."""
