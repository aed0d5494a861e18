"""One reading of everything that can go wrong between here and a server."""

import contextlib
import email.utils
import json
import re
import time
from collections.abc import Iterator, Mapping

from nyashell.models.providers import Provider
from nyashell.models.task import ModelError

CUT_OFF = "the stream ended before the answer was complete"
TOKEN_LIMIT = "the answer stopped at the model's output limit"
TOO_LONG = "the conversation is too long for the model"
_OVERFLOW = re.compile(
    r"(?i)maximum (?:context|prompt) length|exceeds? the (?:maximum number of tokens|(?:available )?context)"
    r"|(?:prompt|input) is too long|context.(?:length|window|size).(?:exceeded|limit)|exceed context limit"
    r"|exceed_context_size|reduce the length of the (?:messages|prompt)|exceeded model token limit"
    r"|range of input length"
)
_BAD_KEY = re.compile(
    r"(?i)api.?key.{0,12}(?:not valid|invalid|expired)|(?:invalid|incorrect|a valid).api.?key"
)
_NO_MODEL = re.compile(
    r"(?i)model.{0,80}(?:not.found|not exist)|(?:unknown|invalid|no such|not a valid) model"
)
_NO_CREDIT = re.compile(r"(?i)insufficient.(?:quota|balance)|credit balance")


@contextlib.contextmanager
def translated_errors(provider: Provider) -> Iterator[None]:
    try:
        yield
    except ModelError:
        raise
    except Exception as error:
        raise _translate(error, provider) from None


def failure_in_stream(error: object) -> ModelError:
    """The status was 200, and the server then reported this."""
    if _OVERFLOW.search(str(error)):
        return ModelError(f"{TOO_LONG}: {_message(error)}", "overflow")
    lasting = _NO_CREDIT.search(str(error)) or "invalid_" in str(error)
    return ModelError(f"the server failed: {_message(error)}", "other" if lasting else "passing")


def _translate(error: Exception, provider: Provider) -> ModelError:
    kind, body = type(error).__name__, getattr(error, "body", None)
    response, cause = getattr(error, "response", None), str(error.__cause__ or "") or str(error)
    if response is not None and response.status_code != 200:
        return _refusal(response.status_code, response.headers, body or "", provider)
    if body:
        return failure_in_stream(body)
    if "Timeout" in kind:
        setting = f"ask.request_timeout, or providers.{provider.name}.request_timeout"
        return ModelError(f"no reply for {provider.timeout:g}s ({setting})", "passing")
    if "CERTIFICATE_VERIFY_FAILED" in cause:
        how = f"to trust your own CA, set providers.{provider.name}.ca_bundle or SSL_CERT_FILE"
        return ModelError(f"the certificate of {provider.address} is not trusted; {how}")
    if re.search("incomplete chunked|without sending complete", cause) or kind in (
        "ReadError",
        "RemoteProtocolError",
    ):
        return ModelError(CUT_OFF, "passing")
    if "Connection" in kind:
        way = " through the proxy" * bool(provider.proxy)
        return ModelError(f"cannot reach {provider.address}{way}: {cause}", "passing")
    return ModelError(f"the reply was malformed: {kind}: {str(error)[:200]}")


def _refusal(status: int, headers: Mapping[str, str], body: object, provider: Provider) -> ModelError:
    whole, said = str(body), f"(HTTP {status}): {_message(body)}".removesuffix(": ")
    if status == 413 or (status != 429 and _OVERFLOW.search(whole)):
        return ModelError(f"{TOO_LONG} {said}", "overflow", body=whole)
    if status == 402 or _NO_CREDIT.search(whole):
        return ModelError(f"the account is out of credit {said}")
    if status in (408, 429) or status >= 500:
        what = "rate limited" if status == 429 else "the server failed"
        return ModelError(f"{what} {said}", "passing", retry_after=_retry_after(headers), body=whole)
    if status in (401, 403) or _BAD_KEY.search(whole):
        if not provider.api_key:
            return ModelError(f"the server wants a key; set providers.{provider.name}.api_key {said}", "key")
        return ModelError(f"the key was refused; it came from {provider.credential} {said}", "key")
    if status == 404 or _NO_MODEL.search(whole):
        return ModelError(f"no such model or address; `nyashell models refresh` lists the models {said}")
    if status < 400:
        return ModelError(f"the server redirects elsewhere; set base_url to the new address (HTTP {status})")
    return ModelError(f"the request was refused {said}", "request", body=whole)


def _message(body: object) -> str:
    if isinstance(body, list) and body:
        return _message(body[0])
    if isinstance(body, dict):
        inner = body.get("error") or body.get("message") or body.get("detail")
        return _message(inner) if inner else json.dumps(body)[:300]
    return " ".join(re.sub(r"</?[a-zA-Z!][^<>]*>", " ", str(body)[:2000]).split())[:300]


def _retry_after(headers: Mapping[str, str]) -> float:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(?:\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    date = email.utils.parsedate_tz(headers.get("retry-after"))
    return max(email.utils.mktime_tz(date) - time.time(), 0) if date else 0
