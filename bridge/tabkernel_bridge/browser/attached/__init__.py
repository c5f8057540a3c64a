"""A person's own browser, reached through its debugging port or through our extension."""
