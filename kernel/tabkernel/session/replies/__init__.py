"""What a client is told when a cell has ended."""
