"""Errors, the command registry, secrets and other parts that need no browser."""
