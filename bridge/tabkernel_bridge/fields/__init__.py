"""Entering values into fields of every kind, and checking what they hold afterwards."""
