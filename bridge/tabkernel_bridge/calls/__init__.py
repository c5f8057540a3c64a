"""What a command is given when it runs."""
