"""Adding tabkernel to the configuration of MCP clients, and taking it out again."""
