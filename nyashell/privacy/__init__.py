"""Text to redacted text, and back."""
