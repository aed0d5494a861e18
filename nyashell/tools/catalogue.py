"""The tools that a model can call. Each is the pydantic model of its arguments."""

from typing import Any, ClassVar, Literal

from pydantic import BaseModel, Field, ValidationError, field_validator

from nyashell.events import Verification
from nyashell.models.task import Tool, ToolCall


class ToolError(Exception):
    """Told to the model, which may try again."""


class Arguments(BaseModel):
    tool: ClassVar[str]

    @classmethod
    def describe(cls) -> Tool:
        schema = cls.model_json_schema()
        for described in (schema, *schema["properties"].values()):
            described.pop("title", None)
        return Tool(cls.tool, " ".join(schema.pop("description").split()), schema)


class RunCommand(Arguments):
    """Run one shell command and get its exit status and output. The directory and exported variables
    carry over to your later commands."""

    tool = "run_command"
    command: str = Field(min_length=1, pattern=r"^[^\x00]*$")
    risk: Literal["low", "medium", "high", "critical"] = Field(
        description="low: only reads. medium: changes something. high: deletes, installs or needs root. "
        "critical: could wreck the machine."
    )

    @field_validator("risk", mode="before")
    @classmethod
    def _any_case(cls, value: Any) -> Any:
        return value.lower() if isinstance(value, str) else value


class Finish(Arguments):
    """End the task with your answer for the user."""

    tool = "finish"
    answer: str
    verification: Verification = Field(
        description="verified only if a command's output shows that the task is done"
    )
    note: str = Field(default="", description="what shows it, or what is missing")
    evidence_step: int | None = Field(default=None, description="the step that shows it; default: the last")


CATALOGUE: dict[str, type[Arguments]] = {arguments.tool: arguments for arguments in (RunCommand, Finish)}


def validate(call: ToolCall) -> Arguments:
    if call.name not in CATALOGUE:
        raise ToolError(f"no tool is called {call.name!r}; there are {', '.join(CATALOGUE)}")
    try:
        return CATALOGUE[call.name].model_validate_json(call.arguments or "{}")
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, found['loc']))} {found['msg']}".strip() for found in error.errors())
        raise ToolError(f"invalid arguments: {'; '.join(problems)}") from None
