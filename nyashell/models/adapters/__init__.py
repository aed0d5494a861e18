"""One module for each wire protocol. Each imports its SDK, so none is loaded until needed."""
