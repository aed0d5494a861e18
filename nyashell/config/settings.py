"""The shape of config.toml, with its defaults."""

import re
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from nyashell.config.scenes import Scene

Policy = Literal["confirm", "smart", "auto"]
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]


def as_word(text: str) -> str:
    """One of a fixed set of words, however it was typed: "Log-Analysis" is log_analysis."""
    return re.sub(r"[- ]", "_", text.strip().lower())


def _model_name(text: str) -> str:
    """A provider's name is in any case. A model's id is the server's, and stays as it is."""
    provider, _, model = text.strip().partition("/")
    if not (provider and model):
        raise ValueError("should be PROVIDER/MODEL")
    return f"{provider.lower()}/{model}"


def _provider_name(text: str) -> str:
    if not re.fullmatch(r"[\w.-]+", text):
        raise ValueError("a provider's name is made of letters, digits, - and _")
    return text.lower()


def _address(text: str) -> str:
    if not re.match(r"(?i)https?://[^/\s]", text.strip()):
        raise ValueError("should start with http:// or https://")
    return text.strip()


def _expression(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise ValueError(f"is not a regular expression: {error.msg}") from None
    return text


ModelName = Annotated[str, AfterValidator(_model_name)]


class _Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, defer_build=True, hide_input_in_errors=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _in_any_case(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        tidy: dict[str, Any] = {}
        for key, value in given.items():
            field = cls.model_fields.get(as_word(key))
            if field and as_word(key) in tidy:
                raise ValueError(f"{as_word(key)} is given twice")
            choice = field and Literal in map(get_origin, (field.annotation, *get_args(field.annotation)))
            tidy[as_word(key) if field else key] = (
                as_word(value) if choice and isinstance(value, str) else value
            )
        return tidy


class ProviderSettings(_Section):
    """A preset's name supplies the type, the address and the key's variable."""

    type: Annotated[str, AfterValidator(as_word)] | None = None
    base_url: Annotated[str, AfterValidator(_address)] | None = None
    api_key: str | None = Field(default=None, repr=False)
    retries: NonNegativeInt | None = None
    request_timeout: PositiveFloat | None = None
    concurrency: PositiveInt | None = None
    proxy: str | None = Field(default=None, repr=False)
    ca_bundle: str | None = None


class ModelSettings(_Section):
    enabled: bool = True
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    max_output_tokens: PositiveInt | None = None
    reasoning_effort: Effort | None = None
    context_window: PositiveInt | None = None
    input_price: NonNegativeFloat | None = None  # for a million tokens
    output_price: NonNegativeFloat | None = None
    starts_thinking: bool = False  # the server's template writes the opening <think>
    extra_body: dict[str, Any] = Field(default_factory=dict)


class RouteSettings(_Section):
    scene: Scene
    model: ModelName
    fallback: list[ModelName] = Field(default_factory=list)


class LocalSettings(_Section):
    file: str | None = None
    context_window: PositiveInt = 8192
    idle_seconds: PositiveFloat = 600


class AskSettings(_Section):
    context_lines: NonNegativeInt = 200
    request_timeout: PositiveFloat = 60
    retries: NonNegativeInt = 3
    concurrency: PositiveInt = 4
    summarise_after_turns: PositiveInt = 10
    summarise_at_share: Annotated[float, Field(gt=0, le=1)] = 0.7
    max_file_bytes: PositiveInt = 1 << 20
    allow_quick_commands: bool = True


class AgentSettings(_Section):
    max_steps: PositiveInt = 20
    step_timeout: PositiveFloat = 120
    policy: Policy = "confirm"
    smart_ceiling: Literal["low", "medium"] = "low"
    output_lines: NonNegativeInt = 10
    execution_enabled: bool = True


class GuardSettings(_Section):
    enabled: bool = True
    confirm_from: Literal["high", "critical"] = "high"


class PrivacySettings(_Section):
    redact: bool = True
    patterns: list[Annotated[str, AfterValidator(_expression)]] = Field(default_factory=list)
    exceptions: list[str] = Field(default_factory=list)
    record_history: bool = True
    retention_days: NonNegativeInt = 0


class SshSettings(_Section):
    config: str = "~/.ssh/config"


class AutomationSettings(_Section):
    enabled: bool = True
    resume_agents: bool = False


class Settings(_Section):
    version: Literal[1] = 1
    default_model: ModelName | None = None
    providers: dict[Annotated[str, AfterValidator(_provider_name)], ProviderSettings] = Field(
        default_factory=dict
    )
    models: dict[ModelName, ModelSettings] = Field(default_factory=dict)
    local: LocalSettings = Field(default_factory=LocalSettings)
    routes: list[RouteSettings] = Field(default_factory=list)
    ask: AskSettings = Field(default_factory=AskSettings)
    agent: AgentSettings = Field(default_factory=AgentSettings)
    guard: GuardSettings = Field(default_factory=GuardSettings)
    privacy: PrivacySettings = Field(default_factory=PrivacySettings)
    ssh: SshSettings = Field(default_factory=SshSettings)
    automation: AutomationSettings = Field(default_factory=AutomationSettings)

    @field_validator("providers", mode="before")
    @classmethod
    def _each_once(cls, given: Any) -> Any:
        names = [name.lower() for name in given] if isinstance(given, dict) else []
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"{twice[0]} is given twice")
        return given
