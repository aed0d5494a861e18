"""The face for programs: what a session answers on its socket, and the MCP server."""
