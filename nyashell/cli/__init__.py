"""Subcommands, one file each, and the wiring."""
