"""Text to verdict. Nothing here runs any part of a command.

Patterns that most lines never need are plain strings: compiling them all would delay the first prompt.
"""
