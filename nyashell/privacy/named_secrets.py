"""Judges a name and its value: DB_PASSWORD=hunter2 is a secret, token_ttl=3600 is not."""

import functools
import re
import string
from typing import Literal

from nyashell.privacy.rules import before, value_of

TRIGGERS = (
    "pass|pw|secret|token|key|auth|cred|sig|session|sessid|salt|psk|pin|jwt|bearer|_pat|otp|cookie"
    "|mnemonic|phrase"
)
NOT_SECRET_KEYS = "public|pub|primary|foreign|duplicate|cache|partition|sort|idempotency|object|host|gpg|recv"

_CERTAIN = re.compile(
    r"(?:passw(?:or)?d|(?:pass|seed|recovery)_?phrase|mnemonic|passcode|secret"
    r"|(?<!page_)(?<!next_)(?<!unexpected_)token|credentials?"
    r"|(?:^|_|db|ssh|require|store|key|root|my|ftp|smtp|sql|admin|user|bind)(?<!proxy_)(?<!cgi_)(?:pass|pwd?)"
    r"|(?:^|_|master)(?:auth|creds|psk|pin|otp|jwt|pat|salt)|sess(?:ion)?id"
    r"|(?:api|app|access|account|auth|private|secret|signing|encryption|master|licen[sc]e|client|admin"
    r"|service|server|shared|subscription|deploy|session|hmac|aes|ssh|tls|unseal)_?key)"
    r"(?:_?(?:\d+|value|base|data|hash|b64|base64|prod|production|staging|dev|test|live|old|new))?$"
)
_POSSIBLE = re.compile(
    r"passw|secret|token|credential|(?:^|_)(?:keys?|pass|auth|sig|signature|session|bearer|cookie)(?:_|$)"
)
_HARMLESS = re.compile(
    r"(?:_(?:file|path|dir|name|ref|type|url|uri|endpoint|arn|sock|user|username|host|at|version|fingerprint)"
    r"|(?<!session)(?<!secret)_id"
    rf"|(?:{NOT_SECRET_KEYS})_?key"
    r"|(?:page|next|continuation)_token)$"
)
# A variable's name or a file's path only says where the secret is, and diagnosis needs that.
_POINTER = re.compile(
    r"\$[A-Z_][A-Z\d_]*|\$[a-z_]+|\$[{(].*|\{\{.*|%\(?\w+[%)]s?|\{\w*(?:\}|![rs]\}?)|<[\w -]*>?"
    r"|[\[(][A-Za-z ]*[\])]?|`.*"
    r"|(?:~|\.{0,2}|\$\w+)(?:/[a-z_.][\w.-]*)+/?|[\w./-]+\.(?:pem|key|crt|json|txt|ya?ml|gpg|pub|py|go|js)"
    r"|(?:Optional|Union|Annotated|list|dict)\[.*|[A-Za-z_][A-Za-z_.]*(?:\(\)?|[(\[][\"'].*|\([a-z_.]+"
    r"(?:[,)]|=.*)?)|(?:self|this|os|args|config|settings|var|process)\..*|HTTP/[\d.]+"
    r"|\[[A-Za-z_]{8,}[=(][a-z].*"
)
_NO_VALUE = re.compile(
    r"(?i)(?:true|false|yes|no|not|on|off|ok|null|nil|none|undefined|unset|empty|[*x.•-]+|str|string|int"
    r"|bool|optional|command|permission|invalid|expired|missing|required|error|failed|failure|success|denied"
    r"|unknown|enabled|disabled|unable|cannot|could|unauthorized|forbidden|bearer|basic|_*redacted_*|sorry"
    r"|the|is|was|want|mismatch)[.:!?,)]?"
)
_WORDS = re.compile(
    r"[A-Za-z]?+[a-z]*+(?:[ _./:-]++[A-Za-z]?+[a-z]*+\d{0,4}+)*+(?:'[st])?|[A-Z_]+|[\d.:TZ+-]+[a-z]{0,2}"
)
# A phrase, a cache's key, a path, a list or a tag.
_PLAIN = re.compile(
    r" |:(?!\w{32})|^[A-Z][a-z]+-[a-z]+-[\da-f]+$|[a-z]{3}/[a-z]{3}|^[a-z_]+,[a-z_,]+$|^<.*>$"
)
# What logs put after "auth": their source, a connection, a method or a count.
_ABOUT_AUTH = re.compile(r"[a-z_-]+\(|\[\w+,\(|[\d.:]+->|wpa\d?-|\d+/\d+$")
_QUALIFIERS = frozenset(f"api|access|secret|private|license|licence|{NOT_SECRET_KEYS}".split("|"))
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_.-"


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|\W+", "_", name).lower().strip("_")


@functools.lru_cache(maxsize=4096)
def secrecy(name: str) -> Literal["certain", "possible", "none"]:
    words = snake_case(name)
    if _HARMLESS.search(words):
        return "none"
    if _CERTAIN.search(words) or (name.isupper() and words.endswith("_key")):
        return "certain"
    return "possible" if _POSSIBLE.search(words) else "none"


def is_real(value: str) -> bool:
    """Whether it is the thing itself, and not a reference to it or a word about it."""
    return not (_NO_VALUE.fullmatch(value) or _POINTER.fullmatch(value))


def is_distinctive(value: str) -> bool:
    """Whether it is unlike any word, number or date."""
    return len(value) >= 6 and not _WORDS.fullmatch(value)


def is_secret(name: str, value: str) -> bool:
    if name in ("PWD", "OLDPWD") and value.startswith("/"):  # the shell's directory, not ODBC's password
        return False
    level = secrecy(name)
    if level == "possible":
        if len(value) < 16:
            return False
        plain = bool(_PLAIN.search(value)) or (
            value.isalpha() and not re.search("[A-Z]{2}[a-z]+[A-Z]", value)
        )
        return not plain and is_distinctive(value) and is_real(value)
    return level == "certain" and is_real(value)


def _is_code(name: str, found: re.Match[str]) -> bool:
    """As in connect(password=password), or a type in a signature."""
    if found.lastgroup != "bare":
        return False
    following = found.string[found.end() : found.end() + 2]
    if found["link"] == ": " and following in (" |", " ="):
        return True
    return (
        name.islower()
        and name.endswith(found["bare"])
        and (following[:1] in (",", ")") or found["link"] == " = ")
    )


def accepts_pair(found: re.Match[str]) -> bool:
    """``found`` has the groups ``name``, from the trigger on, and ``link``, then the value."""
    lead = before(found, 60)
    cut = len(lead.rstrip(_NAME_CHARACTERS))
    name, lead, value = lead[cut:] + found["name"], lead[:cut], value_of(found)
    if lead.endswith(" ") and not name.startswith("-"):  # "api key" is one name, "host --password" is not
        word = lead[len(lead[:-1].rstrip(string.ascii_letters)) : -1]
        if word.lower() in _QUALIFIERS:
            name = f"{word}_{name}"
    if not is_secret(name, value) or _is_code(name, found):
        return False
    link, quoted = found["link"].strip(), found.lastgroup not in ("bare", "phrase")
    if not link or link in ("is", "was", "to"):
        if name.startswith("-"):
            return not re.fullmatch(r"-[\w-]{0,2}|--[a-z=-].*", value) and (
                quoted or not value.isalpha() or "pass" in name
            )
        if re.match(r"\w+=[^=]", value) or secrecy(name) != "certain":
            return False
        if "_" in name or name.lower() in ("requirepass", "masterauth", "rootpw", "bindpw"):
            return is_distinctive(value) or (value.isdecimal() and len(value) > 5)
        return is_distinctive(value) and ("pass" in name.lower() or len(value) >= 12)
    if name.lower().endswith("auth") and (_ABOUT_AUTH.match(value) or lead.endswith(f"user={value} ")):
        return False
    if link != ":" or quoted:
        return True
    if name == "PASS" or lead.endswith("/"):  # a test's result, or a file that a complaint is about
        return False
    in_sentence = lead.rpartition("\n")[2].strip(" \t-{,#|>0123456789")
    if in_sentence or name.lower() in ("auth", "passwd", "pass", "pwd"):
        # In a sentence, "cannot get token: connection refused" names a cause.
        last = found.string[found.end() : found.end() + 1] in ("", "\n", "\r", ",", "}")
        return is_distinctive(value) or (last and " " not in value)
    return True
