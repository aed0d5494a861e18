"""What the adapters share: an SDK that sees no stray settings, and its streams and pages."""

import contextlib
import datetime
import os
import ssl
from collections.abc import AsyncIterator
from typing import Any

import anyio
import httpx2

from nyashell.config.loading import SettingsError
from nyashell.models.adapters import Request
from nyashell.models.adapters.faults import translated_errors
from nyashell.models.catalogue import Listed
from nyashell.models.providers import Provider
from nyashell.models.task import ModelError

_CONNECT_TIMEOUT = 10
_KEEP_ALIVE = 60  # the next question then needs no handshake
_MAX_PAGES = 1000
_WINDOW_FIELDS = (
    "max_input_tokens",
    "context_length",
    "context_window",
    "max_model_len",
    "max_context_length",
)

# The SDKs read these behind our back: one provider's headers and key would reach another's server.
# This process starts no shell after an adapter loads, so it has no other use for them.
for _name in [name for name in os.environ if name.startswith(("OPENAI_", "ANTHROPIC_"))]:
    del os.environ[_name]


class SdkAdapter:
    """Bodies and events are plain dictionaries: servers add fields, and the SDKs' types are slow to build."""

    client_type: Any
    stream_type: Any
    models_path = "/models"
    page_parameter = "after"

    def __init__(self, provider: Provider, socket: str | None = None) -> None:
        self._provider = provider
        anyio.run(anyio.sleep, 0)  # loads its back end in this thread, not in the first request
        transport = httpx2.AsyncHTTPTransport(
            verify=_trust(provider),
            proxy=provider.proxy or None,
            uds=socket,
            limits=httpx2.Limits(keepalive_expiry=_KEEP_ALIVE),
        )
        self._client = self.client_type(
            api_key=provider.api_key or "none",  # a local server needs no key, but the SDKs insist
            base_url=provider.base_url,
            timeout=httpx2.Timeout(provider.timeout, connect=min(provider.timeout, _CONNECT_TIMEOUT)),
            max_retries=0,
            # No redirect is followed: it would take the terminal's contents to another address.
            http_client=httpx2.AsyncClient(transport=transport, trust_env=False, follow_redirects=False),
        )

    @contextlib.asynccontextmanager
    async def _events(self, request: Request) -> AsyncIterator[AsyncIterator[dict[str, Any]]]:
        with translated_errors(self._provider):
            stream = await self._client.post(
                request.path, body=request.body, cast_to=object, stream=True, stream_cls=self.stream_type
            )
            async with stream:
                if "html" in stream.response.headers.get("content-type", ""):
                    raise ModelError(f"{self._provider.address} answered with a web page; check base_url")
                yield stream

    async def list_models(self) -> list[Listed]:
        models: dict[str, Listed] = {}
        query: dict[str, str] = {}
        with translated_errors(self._provider):
            for _ in range(_MAX_PAGES):
                page = await self._client.get(self.models_path, cast_to=object, options={"params": query})
                page = {"data": page} if isinstance(page, list) else page
                if not (isinstance(page, dict) and "data" in page):
                    raise ModelError(f"{self._provider.address} did not answer with a list of models")
                entries = page["data"] or []
                models |= {entry["id"]: _listed(entry) for entry in entries if not _is_retired(entry)}
                last = page.get("has_more") and entries and (page.get("last_id") or entries[-1]["id"])
                if not last or last in query.values():
                    break
                query = {self.page_parameter: last}
        return list(models.values())

    async def close(self) -> None:
        await self._client.close()


def _trust(provider: Provider) -> ssl.SSLContext:
    if "https" not in (provider.base_url[:5].lower(), provider.proxy[:5].lower()):
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # never used, so no time goes on loading certificates
    if not provider.ca_bundle:
        return httpx2.create_ssl_context(trust_env=False)
    try:
        if os.path.isdir(provider.ca_bundle):
            return ssl.create_default_context(capath=provider.ca_bundle)
        return ssl.create_default_context(cafile=provider.ca_bundle)
    except OSError as error:
        raise SettingsError(f"cannot use the CA bundle {provider.ca_bundle}: {error.strerror}") from None


def _is_retired(entry: dict[str, Any]) -> bool:
    shutdown = str(entry.get("shutdown_date") or "9999")
    return entry.get("lifecycle") == "retired" or shutdown < datetime.date.today().isoformat()


def _listed(entry: dict[str, Any]) -> Listed:
    window = next((entry[name] for name in _WINDOW_FIELDS if isinstance(entry.get(name), int)), None)
    try:  # OpenRouter gives dollars a token, and -1 where it varies
        prices = [round(float(entry["pricing"][name]) * 1e6, 6) for name in ("prompt", "completion")]
    except (KeyError, TypeError, ValueError):
        prices = [-1]
    return Listed(entry["id"], window or None, *(prices if min(prices) >= 0 else ()))
