"""The session as a Jupyter kernel."""
