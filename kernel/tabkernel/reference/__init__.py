"""What describes the commands to their users: help, search and the MCP tools."""
