"""Works out how to reach a provider, from the settings, its preset and the live shell's variables."""

import ipaddress
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from nyashell.config.loading import SettingsError
from nyashell.config.settings import LocalSettings, ProviderSettings, Settings
from nyashell.models.presets import EMBEDDED, PRESETS, Preset

_CA_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_DIR")
_REFERENCE = re.compile(r"\$\{(\w+)\}|^\$([A-Z_][A-Z\d_]*)$")
_EMBEDDED_TIMEOUT = 600  # a processor is silent for as long as it reads the question


@dataclass(frozen=True)
class Provider:
    name: str
    type: str
    base_url: str = field(repr=False)
    api_key: str = field(default="", repr=False)
    key_command: str = field(default="", repr=False)  # if set, its output is the key
    credential: str = "no key"  # where the key comes from, fit to show
    retries: int = 3
    timeout: float = 60
    concurrency: int = 4
    proxy: str = field(default="", repr=False)
    ca_bundle: str = ""
    local: LocalSettings | None = None

    @property
    def address(self) -> str:
        """The base URL, fit to show."""
        return re.sub(r"(?<=//)[^/]*@|\?.*", "", self.base_url).rstrip("/")


def find_provider(name: str, settings: Settings, variables: Mapping[str, str]) -> Provider:
    given = settings.providers.get(name, ProviderSettings())
    retries = settings.ask.retries if given.retries is None else given.retries
    if name == EMBEDDED and not given.base_url:
        if not settings.local.file:
            raise SettingsError("there is no embedded model yet; `nyashell setup` adds one")
        timeout = given.request_timeout or _EMBEDDED_TIMEOUT
        return Provider(
            name,
            "embedded",
            "http://embedded/v1",
            retries=retries,
            timeout=timeout,
            concurrency=1,
            local=settings.local,
        )
    preset = preset_of(require_known(name, settings), settings)
    base_url = given.base_url or (preset and preset.address(variables))
    if not base_url:
        raise SettingsError(f"providers.{name} needs a base_url")
    key = _key_setting(given, preset, variables)
    command = re.fullmatch(r"\$\((.+)\)", key, re.DOTALL)
    names = ", ".join(found[1] or found[2] for found in _REFERENCE.finditer(key))
    bundle = given.ca_bundle or next(filter(None, map(variables.get, _CA_VARIABLES)), "")
    return Provider(
        name,
        given.type or (preset.type if preset else "openai_compatible"),
        base_url,
        api_key="" if command else checked_key(_expand(key, variables)),
        key_command=command[1] if command else "",
        credential="a command" if command else names or ("the settings" if key else "no key"),
        retries=retries,
        timeout=given.request_timeout or settings.ask.request_timeout,
        concurrency=given.concurrency or settings.ask.concurrency,
        proxy=_proxy(name, base_url, given, variables),
        ca_bundle=os.path.expanduser(bundle),
    )


def require_known(name: str, settings: Settings) -> str:
    if name not in (known := dict.fromkeys([*settings.providers, *PRESETS, EMBEDDED])):
        raise SettingsError(f"no provider is called {name!r}; known: {', '.join(known)}")
    return name


def preset_of(name: str, settings: Settings) -> Preset | None:
    given = settings.providers.get(name, ProviderSettings())
    return PRESETS.get(name) or (None if given.base_url else PRESETS.get(given.type or ""))


def checked_key(key: str) -> str:
    if not (key.strip().isascii() and key.strip().isprintable()):
        raise SettingsError("the API key holds a line break or a character that is not ASCII")
    return key.strip()


def _key_setting(given: ProviderSettings, preset: Preset | None, variables: Mapping[str, str]) -> str:
    # A vendor's key goes to an address in the settings only if they also name the key.
    if given.api_key is not None or given.base_url or not preset:
        return (given.api_key or "").strip()
    variable = preset.key_variable(variables) or (preset.hosted and preset.keys[0])
    return f"${{{variable}}}" if variable else ""


def _expand(text: str, variables: Mapping[str, str]) -> str:
    def look_up(reference: re.Match[str]) -> str:
        name = reference[1] or reference[2]
        if not variables.get(name):
            raise SettingsError(f"{name} is not set; export it and ask again")
        return variables[name]

    return _REFERENCE.sub(look_up, text)


def _proxy(name: str, base_url: str, given: ProviderSettings, variables: Mapping[str, str]) -> str:
    def read(setting: str) -> str:
        return variables.get(f"{setting}_proxy") or variables.get(f"{setting.upper()}_PROXY") or ""

    try:
        url = urlsplit(base_url)
        host, port = url.hostname or "", url.port
    except ValueError:
        host = ""
    if not host:
        raise SettingsError(f"the address of {name} should be like https://HOST[:PORT]/PATH")
    if given.proxy is not None:
        proxy = _expand(given.proxy, variables)
    else:
        direct = ["localhost", "127.0.0.0/8", "::1", *re.findall(r"[^,\s]+", read("no").lower())]
        proxy = "" if any(_covers(entry, host, port) for entry in direct) else read(url.scheme) or read("all")
    # Desktops write socks://, which is no scheme that an HTTP client knows.
    return re.sub(r"(?i)^socks://", "socks5://", proxy) if "://" in proxy or not proxy else f"http://{proxy}"


def _covers(entry: str, host: str, port: int | None) -> bool:
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(entry, strict=False)
    except ValueError:
        domain = entry.removesuffix(f":{port}").lstrip("*.")
        return entry == "*" or f".{host}".endswith(f".{domain}")


def secrets_in(settings: Settings, variables: Mapping[str, str]) -> list[str]:
    """Every configured key, whatever its variable is called."""
    keys = [given.api_key.strip() for given in settings.providers.values() if given.api_key]
    return [
        _REFERENCE.sub(lambda found: variables.get(found[1] or found[2], "").strip(), key) for key in keys
    ]
