"""What tells machines and people apart: host names, IP addresses and e-mail addresses."""

import functools
import ipaddress
import re
from collections.abc import Iterator
from importlib import resources

from nyashell.privacy.rules import Finder, Rule, Span, before, lowered, outline, value_of

_SURE_ENDINGS = (
    "com|net|org|edu|gov|mil|biz|internal|intranet|intra|corp|lan|localdomain|svc|consul|arpa|example"
    "|uk|de|fr|cn|jp|ru|nl|eu|au|br|ca|ch|se|kr|tw|hk|sg|nz|dk|fi|cz|xyz"
)
# These also end file names and names in code.
_UNSURE_ENDINGS = (
    "io|local|dev|app|ai|co|cloud|tech|info|me|us|it|es|in|no|be|at|tv|site|online|top|home|private"
    "|prod|staging|test|invalid"
)
_DOTTED = re.compile(
    r"\.(?:(\d{1,3}\.\d{1,3}\.\d{1,3})(?![\da-z])"
    rf"|(?=[a-z]{{2,11}}+(?![\w(-]|\.(?!conf\b|crt\b|pem\b|key\b|log\b)\w))(?:({_SURE_ENDINGS})"
    rf"|{_UNSURE_ENDINGS})\b)",
    re.ASCII,
)
_CODE_OR_FILE = re.compile(
    r"(?:com|org|net|io|java|javax|jdk|sun|android|kotlin|scala|system|microsoft|self|this|os|sys|std|asp"
    r"|vb|env"
    r"|process|threading|logger|logging|log|console|socket|dockerfile|makefile|docker-compose|requirements"
    r"|settings|config|rc|readme|[\d.]+)\.[a-z]+$|(?:com|org|java|javax|jdk|sun|android|self|this)\."
)
_VERSION_LEAD = re.compile(
    r"""(?:\bv|ver(?:sion)?["':= ]{0,4}|[=~]=|[a-z](?<!tcp)(?<!udp)/|release |build )$"""
)
_IPV4 = re.compile(r"(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(?:\.|$)){4}")
_PRIVATE = re.compile(r"10\.|192\.168\.|172\.(?:1[6-9]|2\d|3[01])\.")
_EVERYONES = re.compile(r"(?:127|0|255|224)\.|(?:8\.8\.[84]\.[84]|1\.1\.1\.1|9\.9\.9\.9|169\.254\.169\.254)$")
_IPV6 = re.compile(r":(?::|(?:[\da-f]{1,4}:){6})[\da-f:]{0,40}+(?![\w(])", re.ASCII)
_MAILBOX_BACKWARDS = re.compile(r"[\w.+%-]{1,64}", re.ASCII)
_LOGIN_LEAD = re.compile(r"(?://\S*|\b(?:ssh|scp|sftp|rsync|mosh|ssh-copy-id) [^\n]*)$")
_HOST = r"([a-z\d][a-z\d-]{0,62}+(?:\.[a-z\d][a-z\d-]{0,62}+){0,9}+)(?![\w(@])"


@functools.cache
def _public_hosts() -> frozenset[str]:
    listing = resources.files(__package__).joinpath("public_hosts.txt").read_text(encoding="utf-8")
    return frozenset(re.sub("#.*", "", listing).split())


@functools.lru_cache(maxsize=4096)
def _is_public(host: str) -> bool:
    labels, public = host.split("."), _public_hosts()
    return host in public or any("." + ".".join(labels[start:]) in public for start in range(len(labels)))


def is_private_host(name: str) -> bool:
    """For a word known to be a host. One like "db" gives nothing away, and is a word elsewhere too."""
    name = name.lower()
    if (
        _is_public(name)
        or not re.search(r"[a-z][a-z\d-]*$", name.rpartition(".")[2])
        or name.startswith("redacted")
    ):
        return False
    return len(name) > 2 and not name.isalpha()


def _host(found: re.Match[str]) -> bool:
    return is_private_host(value_of(found))


RULES = (
    Rule(
        "HOST",
        "://",
        rf"://(?:[^\s/@]{{1,200}}+@)?{_HOST}",
        "https://«build.acme.sh»/job/7",
        lambda found: (
            _host(found) and not re.search(r"(?:file|unix|docker|containerd|cri-o)$", before(found, 10))
        ),
    ),
    Rule(
        "HOST",
        "@",
        rf"(?<=\w)@(?!sha\d){_HOST}(?=:[~/ ]|:\d|:\w+/|'s password| [~/]| \S+\][$#])",
        "root@«web-01»:~# uptime",
        lambda found: _host(found) and not re.match(r"v?\d|.*\.(?:service|socket|timer)$", found[1]),
    ),
    Rule(
        "HOST",
        "ssh |sftp |mosh |ping |telnet |nslookup |dig |traceroute ",
        rf"(?<![\w./-])\w+ (?:(?-i:-[cilopFJLRDW]) ?[^\s-]\S{{0,200}} |[+-]\w+ ){{0,8}}"
        rf"(?:[\w.-]{{1,64}}@)?{_HOST}",
        "ssh -p 2222 deploy@«bastion2» uptime",
        _host,
    ),
    Rule(
        "HOST",
        "host|server|lookup |connect to |connection to ",
        r"""(?:(?<!local)(?<!auth-)host(?:name)?["']?(?: ?[:=] ?| )|server(?:_?name)?["']?(?:=|: )|lookup """
        r"""(?=\S+ on |\S+: no )"""
        rf"""|connect(?:ion)? to (?:host |server at )?)["']?{_HOST}""",
        "Could not resolve host: «db-primary»",
        lambda found: (
            _host(found)
            and not re.search(
                r"\.(?:py|js|go|conf|json|ya?ml|log|txt|sock)$|^[a-z]+-(?:based|only|side)$", found[1]
            )
        ),
    ),
    Rule("HOST", "ip-", r"(?<![\w-])ip(?:-\d{1,3}){4}(?![\w-]|\.\w)", "node «ip-10-0-3-17» is not ready"),
)
_FINDER = Finder(RULES)


def find_names(text: str) -> Iterator[Span]:
    yield from _FINDER.find(text)
    lower, words = lowered(text), outline(text, b".-")
    for found in _DOTTED.finditer(lower):
        dot, end = found.span()
        start = words.rfind(b" ", max(dot - 254, 0), dot) + 1
        if start == dot or dot - start > 253:
            continue
        if (
            span := _address(lower, start, dot, end)
            if found[1]
            else _domain(text, start, end, bool(found[2]))
        ):
            yield span
    yield from _ipv6_addresses(lower)


def _address(text: str, word_start: int, dot: int, end: int) -> Span | None:
    lead = text[word_start:dot].rstrip("0123456789")
    start = word_start + len(lead)
    address, following = text[start:end], text[end : end + 2]
    if not _IPV4.fullmatch(address) or _EVERYONES.match(address) or (lead[-1:] == "." and lead[-2:] != ".."):
        return None
    if not _PRIVATE.match(address):
        joined = lead.strip("-.0123456789") or re.match(r"[-+~][a-z]|\.[a-z]", following)
        small = dot - start == 1 and (
            re.match(r"-\d|\.\d", following)
            or (re.fullmatch(r"(?:\d\.){3}\d+", address) and following[:1] == ")")
        )
        if joined or small or _VERSION_LEAD.search(text, max(start - 12, 0), start):
            return None
    elif text.endswith(("v", "==", "version "), 0, start):
        return None
    return start, end, "IP"


def _domain(text: str, start: int, end: int, sure: bool) -> Span | None:
    name = text[start:end].lstrip(".-")
    start = end - len(name)
    if text[start - 1 : start] == "@" and (
        mailbox := _MAILBOX_BACKWARDS.match(text[max(start - 65, 0) : start - 1][::-1])
    ):
        first = start - 1 - mailbox.end()
        if name.lower() in ("openssh.com", "libssh.org"):  # the name of an algorithm
            return None
        login = text.startswith(("git@", "REDACTED_"), first) or text.startswith((":/", ":~", "'s"), end)
        if not (login or _LOGIN_LEAD.search(text, max(first - 80, 0), first)):
            return first, end, "EMAIL"
        sure = True
    if _is_host(name, sure, text[start - 1 : start], text[end : end + 2]):
        return start, end, "HOST"
    return None


@functools.lru_cache(maxsize=4096)
def _is_host(name: str, sure: bool, preceding: str, following: str) -> bool:
    lower = name.lower()
    if (
        "." not in name
        or _is_public(lower)
        or _CODE_OR_FILE.match(lower)
        or name.rpartition(".")[2].istitle()
    ):
        return False
    if sure:
        return True
    if not name.islower() or preceding in ("_", ".") or (following[:1] == "." and following[1:].isalpha()):
        return False
    plain = name.count(".") == 1 and name.replace(".", "").isalpha()
    return not plain or bool(re.match(r":\d", following)) or name.endswith((".io", ".local"))


def _ipv6_addresses(text: str) -> Iterator[Span]:
    for found in _IPV6.finditer(text):
        lead = before(found, 40)
        start = found.start() - len(lead) + len(lead.rstrip("0123456789abcdef:"))
        if start and text[start - 1].isalpha():  # the end of a label, as in addr:fe80::1
            start = text.index(":", start) + 1
        candidate = text[start : found.end()].removesuffix(":" * (not found[0].endswith("::")))
        if candidate.find(":") > 2 and re.search(r"\d", candidate):
            try:
                ipaddress.IPv6Address(candidate)
            except ValueError:
                continue
            yield start, start + len(candidate), "IP"
