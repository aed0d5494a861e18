"""The real shell: its terminal, the marks its hooks write, and the blocks it runs."""
