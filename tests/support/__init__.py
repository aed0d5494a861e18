"""Drives the real program: a terminal to type into, and a provider to talk to."""
