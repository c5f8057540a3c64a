"""Playwright's API on our commands: a locator is a selector, and a call is a command."""
