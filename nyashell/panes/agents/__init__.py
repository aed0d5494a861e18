"""Coding agents that run in a session: what they are, their status, their hooks and their conversations."""
