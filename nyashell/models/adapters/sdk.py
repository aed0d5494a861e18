"""What the adapters share: an SDK that sees no stray settings, and one reading of its failures."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any

from nyashell.models.routing import Provider
from nyashell.models.task import ModelError

CUT_OFF = "the stream ended before the answer was complete"
TOKEN_LIMIT = "the answer stopped at the model's output limit"
_STATUS_HINTS = {
    401: "the key was refused",
    403: "the key is not allowed to do this",
    404: "no such model or address",
    429: "rate limited",
}

# The SDKs read these behind our back: one provider's headers and key would reach another's server.
# This process starts no shell after an adapter loads, so it has no other use for them.
for _name in [name for name in os.environ if name.startswith(("OPENAI_", "ANTHROPIC_"))]:
    del os.environ[_name]


def client_options(provider: Provider) -> dict[str, Any]:
    return {
        "api_key": provider.api_key or "none",  # a local server needs no key, but the SDKs insist
        "base_url": provider.base_url,
        "timeout": provider.timeout,
        "max_retries": 0,
    }


@contextlib.contextmanager
def translated_errors(provider: Provider) -> Iterator[None]:
    """Whatever goes wrong between here and a server becomes a ModelError."""
    try:
        yield
    except ModelError:
        raise
    except Exception as error:
        raise _translate(error, provider) from None


def _translate(error: Exception, provider: Provider) -> ModelError:
    kind, status = type(error).__name__, getattr(error, "status_code", 200)
    body = getattr(error, "body", None)
    body = body.get("error", body) if isinstance(body, dict) else body
    detail = str((body.get("message") if isinstance(body, dict) else body) or error)[:300]
    if status != 200:
        wait = getattr(error, "response").headers.get("retry-after", "")  # noqa: B009
        return ModelError(
            f"{_STATUS_HINTS.get(status, 'the server failed')} (HTTP {status}): {detail}",
            transient=status in (408, 429) or status >= 500,
            retry_after=int(wait) if wait.isdecimal() else 0,
        )
    if "Timeout" in kind:
        return ModelError(f"no reply for {provider.timeout:g}s (ask.request_timeout)", transient=True)
    if "Connection" in kind:
        return ModelError(f"cannot reach {provider.base_url}: {error.__cause__ or detail}", transient=True)
    return ModelError(f"the reply was broken: {detail or kind}", transient=bool(body))
