"""nyashell: the user's own shell, with a guard, answers and an agent around it."""

__version__ = "0.1.0"
