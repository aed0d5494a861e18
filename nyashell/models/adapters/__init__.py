"""One module for each wire protocol. Each imports its SDK, so none is loaded until needed."""

import gc
import importlib
from typing import Any, NamedTuple, Protocol

from nyashell.config.loading import SettingsError
from nyashell.models.adapters.deferring import defer_sdk_types
from nyashell.models.catalogue import Listed
from nyashell.models.providers import Provider
from nyashell.models.task import ModelError, OnPart, Result, Task

#: Another package adds a provider type with an entry point here: a callable from Provider to Adapter.
ENTRY_POINT_GROUP = "nyashell.adapters"
_BUILT_IN = {
    "openai": "openai_responses.ResponsesAdapter",
    "anthropic": "anthropic_messages.MessagesAdapter",
    "openai_compatible": "openai_chat.ChatAdapter",
    "gemini": "gemini.GeminiAdapter",
    "embedded": "embedded.EmbeddedAdapter",
}


class Request(NamedTuple):
    path: str
    body: dict[str, Any]
    starts_thinking: bool = False


class Adapter(Protocol):
    def encode(self, model: str, task: Task) -> Request:
        """The task is already redacted. The body is what `:sent` shows."""

    async def send(self, request: Request, on_part: OnPart) -> Result:
        """One try. Raises ModelError unless the model finished its turn."""

    async def list_models(self) -> list[Listed]: ...

    async def close(self) -> None: ...


def create_adapter(provider: Provider) -> Adapter:
    gc.disable()  # an SDK's import makes little garbage, and collecting meanwhile stalls the keyboard
    try:
        adapter: Adapter = _factory(provider)(provider)
    except SettingsError:
        raise
    except Exception as error:  # a broken install, or a proxy that is wrong
        raise ModelError(f"cannot set up the connection: {error}") from None
    finally:
        gc.freeze()
        gc.enable()
    return adapter


def _factory(provider: Provider) -> Any:
    if provider.type in _BUILT_IN:
        defer_sdk_types()
        module, name = _BUILT_IN[provider.type].split(".")
        return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    from importlib.metadata import entry_points  # slow to import

    added = {point.name.lower().replace("-", "_"): point for point in entry_points(group=ENTRY_POINT_GROUP)}
    if provider.type not in added:
        known = ", ".join(name for name in [*_BUILT_IN, *added] if name != "embedded")
        raise SettingsError(f"providers.{provider.name}.type should be one of {known}")
    return added[provider.type].load()
