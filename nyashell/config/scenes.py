"""The kinds of question. Each has a prompt template of its name, and can have a route."""

from typing import Literal, get_args

Scene = Literal[
    "error_analysis",
    "log_analysis",
    "command_generation",
    "code_generation",
    "explanation",
    "alert_summary",
    "general",
]
SCENES: tuple[Scene, ...] = get_args(Scene)
