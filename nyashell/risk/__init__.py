"""Text to verdict. Nothing here runs any part of a command."""
