"""The shape of config.toml, with its defaults."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveFloat, PositiveInt

Policy = Literal["confirm", "smart", "auto"]
ProviderType = Literal["openai", "anthropic", "openai_compatible", "gemini"]
ModelName = Annotated[str, Field(pattern=r"^[^/]+/.+$")]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, hide_input_in_errors=True)


class ProviderSettings(_Section):
    type: ProviderType | None = None  # a preset's name supplies the type, the URL and the key's variable
    base_url: Annotated[str, Field(pattern=r"^https?://")] | None = None
    api_key: str | None = Field(default=None, repr=False)
    retries: NonNegativeInt = 3


class RouteSettings(_Section):
    scene: str
    model: ModelName
    fallback: list[ModelName] = Field(default_factory=list)


class AskSettings(_Section):
    context_lines: NonNegativeInt = 200
    request_timeout: PositiveFloat = 60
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
    providers: dict[str, ProviderSettings] = Field(default_factory=dict)
    routes: list[RouteSettings] = Field(default_factory=list)
    ask: AskSettings = Field(default_factory=AskSettings)
    agent: AgentSettings = Field(default_factory=AgentSettings)
    guard: GuardSettings = Field(default_factory=GuardSettings)
    privacy: PrivacySettings = Field(default_factory=PrivacySettings)
    ssh: SshSettings = Field(default_factory=SshSettings)
    automation: AutomationSettings = Field(default_factory=AutomationSettings)
