"""A person at the browser: the live view, checkpoints and demonstrations."""
