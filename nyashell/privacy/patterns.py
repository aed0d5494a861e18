"""What secrets look like. Each pattern's ``value`` group is replaced; its example runs as a test."""

import re
from typing import NamedTuple

SECRET_NAME = (
    r"(?:secret|token|passw(?:or)?d|passphrase|credentials?|(?<![a-z])(?:pass|auth)"
    r"|(?:api|access|private|secret|signing|encryption|master|license)[_-]?key|_key|_pwd)"
)
_QUOTED_OR_BARE = r"""(?P<quote>["'])?(?P<value>(?(quote)(?:(?!(?P=quote))[^\n]){3,}|[^\s"',;&]{4,}))"""


class SecretPattern(NamedTuple):
    kind: str
    expression: re.Pattern[str]
    example: str  # {} stands where the secret goes
    example_secret: str


def _pattern(kind: str, expression: str, example: str, example_secret: str) -> SecretPattern:
    return SecretPattern(kind, re.compile(expression), example, example_secret)


PATTERNS = (
    _pattern(
        "KEY",
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----\s*(?P<value>(?:[^-]|-(?!----)){20,})",
        "-----BEGIN RSA PRIVATE KEY-----\n{}-----END RSA PRIVATE KEY-----",
        "MIIBOgIBAAJBAKj34GkxFhD90vcNLYLInFEX\n",
    ),
    _pattern(
        "KEY",  # the body of a key whose first line was cut off
        r"(?m)^(?P<value>(?=[^\n]{0,40}[G-Z])[A-Za-z0-9+/]{60,76}={0,2})$",
        "{}",
        "b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAABAAAAMwAAAAtzc2gtZW",
    ),
    _pattern(
        "TOKEN",
        r"(?<![\w-])(?P<value>(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|hf_"
        r"|npm_(?![a-z]+_)|pypi-AgE|gsk_|xai-|AIza|ya29\.|dop_v1_|hvs\.|SG\.|shpat_)[\w.-]{16,}"
        r"|(?:AKIA|ASIA)[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)",
        "pushing with {} failed",
        "ghp_" + "a1B2" * 9,
    ),
    _pattern(
        "PASSWORD",
        r"://[^\s/:@]{0,100}:(?P<value>[^\s/]{1,200})@",
        "postgres://app:{}@db/shop",
        "s3cr@t",
    ),
    _pattern(
        "TOKEN",
        r"""(?i)\b(?:authorization|cookie)["']?:[ \t]*["']?(?:(?:bearer|basic|token) )?"""
        r"""(?P<value>[^\n"']{6,})""",
        "curl -H 'Authorization: Bearer {}'",
        "abc.def-123",
    ),
    _pattern(
        "SECRET",
        rf"""(?i){SECRET_NAME}["']?[ \t]{{0,8}}(?:=|:(?!:))[ \t]{{0,8}}{_QUOTED_OR_BARE}""",
        'DB_PASSWORD="{}"',
        "correct horse",
    ),
    _pattern(
        "SECRET",
        rf"(?i)--[a-z-]{{0,30}}{SECRET_NAME} (?!-){_QUOTED_OR_BARE}",
        "deploy --api-key {} prod",
        "9f8e7d6c",
    ),
    _pattern(
        "PASSWORD",
        r"(?:\b(?:mysql|mariadb)[^\n]{0,200}? -p|\bsshpass -p ?"
        r"|\bcurl [^\n]{0,200}?(?:-u|--user) [^\s:]{0,80}:)" + _QUOTED_OR_BARE,
        "mysql -u root -p{} shop",
        "hunter22",
    ),
)
