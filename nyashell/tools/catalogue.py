"""The tools that a model can call. Each is the pydantic model of its arguments."""

import functools
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from nyashell.events import PlanStatus, Verification
from nyashell.models.task import Tool

MAX_COMMAND_LENGTH = 1 << 18


class ToolError(Exception):
    """Told to the model, which may try again."""


def _spelled_plainly(value: Any) -> Any:
    return value.strip().lower().replace(" ", "_").replace("-", "_") if isinstance(value, str) else value


_AnySpelling = BeforeValidator(_spelled_plainly)
_Text = Annotated[str, Field(min_length=1, pattern=r"^[^\x00]*$")]


class _Fields(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        """Models write null for what they mean to leave out."""
        if isinstance(given, dict):
            return {name: value for name, value in given.items() if value is not None}
        return given


class Arguments(_Fields):
    tool: ClassVar[str]


class Targeted(Arguments):
    target: str = Field(default="", description="needed only when there are several targets")


class GetEnvironment(Arguments):
    """List the targets you may act on, with each one's system, shell and directory."""

    tool = "get_environment"


class GetSession(Targeted):
    """Get a target's directory, whether it is busy, and the user's recent commands there."""

    tool = "get_session"


class RunCommand(Targeted):
    """Run one shell command and get its exit status and output. The user may be asked first."""

    tool = "run_command"
    command: _Text = Field(max_length=MAX_COMMAND_LENGTH)
    risk: Annotated[Literal["low", "medium", "high", "critical"], _AnySpelling] = Field(
        description="low: only reads. medium: changes something. high: deletes, installs or needs root. "
        "critical: could wreck the machine."
    )
    background: bool = Field(
        default=False, description="run it away from the user's terminal; you still wait for it to end"
    )


class RecentOutput(Targeted):
    """Read what the user's own recent commands printed."""

    tool = "recent_output"
    count: int = Field(default=3, ge=1, le=20, description="how many commands, each cut to its main lines")
    block: int = Field(default=0, ge=0, description="instead, all the output of the command with this number")


class ListDirectory(Targeted):
    """List a folder."""

    tool = "list_directory"
    path: _Text = "."


class StatPath(Targeted):
    """Get a path's kind, size, permissions and time of change."""

    tool = "stat_path"
    path: _Text


class ReadText(Targeted):
    """Read a text file."""

    tool = "read_text"
    path: _Text
    offset: int = Field(default=0, description="the byte to start at; negative counts from the end")


class ReadOutputPage(Arguments):
    """Read another page of a result that came in pages."""

    tool = "read_output_page"
    output_id: str = Field(default="", description="default: the latest")
    page: int = Field(default=0, ge=0, description="default: the next")


class PlanEntry(_Fields):
    id: str = Field(min_length=1, max_length=40)
    title: str = Field(default="", max_length=200)
    status: Annotated[PlanStatus, _AnySpelling] = "pending"


class UpdatePlan(Arguments):
    """Add items to the checklist that the user sees, or change them by id. Only for a task of several
    parts. At most one item is in_progress."""

    tool = "update_plan"
    items: list[PlanEntry] = Field(min_length=1, max_length=30)


class UserQuestion(_Fields):
    question: str = Field(min_length=1, max_length=2000)
    choices: list[_Text] = Field(default_factory=list, max_length=9, description="leave out for free text")


class AskUser(Arguments):
    """Ask the user what you cannot find out yourself. Never ask for a secret, or for leave to run a
    command."""

    tool = "ask_user"
    questions: list[UserQuestion] = Field(min_length=1, max_length=3)


class Finish(Arguments):
    """End the task with your answer for the user."""

    tool = "finish"
    answer: str
    verification: Annotated[Verification, _AnySpelling] = Field(
        description="verified only if a step's result shows that the task is done"
    )
    note: str = Field(default="", description="what shows it, or what is missing")
    evidence_step: int = Field(default=0, description="the step that shows it; default: the last command")


Catalogue = Mapping[str, type[Arguments]]
_SHARED = (
    *(GetEnvironment, GetSession, RunCommand, RecentOutput),
    *(ListDirectory, StatPath, ReadText, ReadOutputPage),
)
SHARED_TOOLS: Catalogue = {arguments.tool: arguments for arguments in _SHARED}
AGENT_TOOLS: Catalogue = {arguments.tool: arguments for arguments in (*_SHARED, UpdatePlan, AskUser, Finish)}


@functools.cache
def describe(arguments: type[Arguments], *, one_target: bool = False) -> Tool:
    schema = arguments.model_json_schema()
    if one_target:  # a small model would fill it with a guess
        schema["properties"].pop("target", None)
    description = " ".join(schema.pop("description").split())
    return Tool(arguments.tool, description, _simplified(schema, schema.pop("$defs", {})))


def _simplified(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """No references or patterns, which some servers reject, and nothing that only costs tokens."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    dropped = ("title", "pattern", "default", "minLength", "maxLength")
    kept = {key: value for key, value in schema.items() if key not in dropped}
    if "items" in kept:
        kept["items"] = _simplified(kept["items"], definitions)
    if "properties" in kept:
        kept["properties"] = {key: _simplified(one, definitions) for key, one in kept["properties"].items()}
    return kept


def validate(catalogue: Catalogue, tool: str, arguments: str) -> Arguments:
    """``arguments`` is JSON as the model wrote it."""
    if tool not in catalogue:
        raise ToolError(f"no tool is called {tool[:60]!r}; there are {', '.join(catalogue)}")
    try:
        return catalogue[tool].model_validate_json(arguments.strip() or "{}")
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, found['loc']))} {found['msg']}".strip() for found in error.errors())
        raise ToolError(f"invalid arguments: {'; '.join(problems)}") from None
