"""Sessions on a Jupyter Server, Kernel Gateway or Enterprise Gateway."""
