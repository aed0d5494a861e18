"""The one way out to a model."""
