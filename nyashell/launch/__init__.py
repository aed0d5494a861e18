"""The entry point: start the shell, show its first prompt, and keep it alive if the interface dies."""
