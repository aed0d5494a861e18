class RemoteError(Exception):
    """Its message names the host and the cause, and is fit to show."""
