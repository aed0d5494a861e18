"""Finds live sessions and calls them over their private sockets. Light enough for a hook."""
