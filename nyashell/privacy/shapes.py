"""What a word looks like by itself, and what a label says of the word after it."""

import functools
import re
from typing import Literal

from nyashell.privacy.named_secrets import NOT_SECRET_KEYS, snake_case
from nyashell.privacy.randomness import oddness

Role = Literal["identifier", "thing", "variable", "option", "other"]
Shape = Literal["key", "token", "hash"]

SECRET_WORD = re.compile(
    r"(?i)token|secret|private|passw|credential|licen[sc]e|key|login|auth|api|[cx]srf|crumb| -[tka] "
)
PUBLIC_KEY = re.compile(rf"(?:{NOT_SECRET_KEYS}|using_\w*sa|cache\w*)_?keys?")
_IDENTIFIER = re.compile(
    r"(?:(?<!val)ids?(?:_\d)?|(?:^|_)(?:h1|etag|nonce|base64|ssh_[a-z\d]+|nistp\d+|redacted\w*))$"
    r"|(?:^|_)(?:sha\d*|md5|blake)(?:sum|_|$)"
    r"|(?:hash|digest|checksum|(?:finger|thumb)print|integrity|uuid)(?:e?s)?(?:\d|_|$)"
)
_THING = re.compile(
    r"(?:^|_)(?:commit|rev(?:ision)?|ref(?:erence)?|tag|version|build|release|tree|parent|blob|object|head"
    r"|branch|index|req(?:uest)?|resp(?:onse)?|trace(?:parent)?|span|correlation|transaction|txn?|event|evt"
    r"|message|msg|job|task|run|call|toolu|chatcmpl|batch|queue|stream|cursor|lease|order|invoice"
    r"|cus(?:tomer)?|pi|ch|sub|user(?:name)?|usr|tenant|org|account|acct|project|workspace|(?:host|file)?name"
    r"|host|node|peer|cluster|machine|boot|instance|container|docker|containerd|crio|conmon|libpod|sandbox"
    r"|pod|image|layer|snapshot|vol(?:ume)?|pvc?|luks|disk|device|serial|wwn|scsi|pci|usb|gpu|rescue"
    r"|address|file|dir|path|tmp|cache|chunk|type|identi(?:ty|fier))s?$"
)
_UUID = r"(?i:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})"
_HASH = re.compile(rf"(?:0x)?[\da-fA-F]{{20,}}|{_UUID}")
_PREFIXED = re.compile(rf"([A-Za-z][\w-]{{0,30}}?)[_-](?:{_UUID}|[A-Za-z\d]{{20,}})(?:[_-].*)?")
_GROUPS = re.compile(r"\w{2,6}(?:-\w{4,6}){3,}")  # a licence or recovery key
_BOTH_CASES = re.compile(r"[a-z][^a-z_/-]*?[A-Z]|[A-Z][^A-Z_/-]*?[a-z]")
_CAMEL = re.compile("[A-Z][a-z]{3}")
_KNOWN = re.compile(
    r"sha\d+-.*|REDACTED_.*"
    r"|0[\dA-HJKMNP-TV-Z]{25}"  # a ULID
    r"|UGFzc3dvcmQ6|VXNlcm5hbWU6"  # SMTP's prompts for a password and a name
    r"|_Z[A-Z\d].*"  # a C++ symbol
    r"|\w{6}(?:-\w{4}){5}-\w{6}|1\w{5}-\w{6,11}-\w{2,4}"  # an LVM volume, an Exim message
)
# An option, a name with a generated end, a variable, a number, a format or a range of characters.
_NOT_PASSWORD = re.compile(
    r"[-+$]|\^[A-Za-z]+$|[A-Za-z][a-z]+[_-]|0x|.*%[^%]{1,3}%[^%]{1,3}%|.*(?:a-z|A-Z|0-9)"
)


@functools.lru_cache(maxsize=4096)
def role_of(label: str) -> Role:
    name = snake_case(label)
    if _IDENTIFIER.search(name):
        return "identifier"
    if _THING.search(name) or PUBLIC_KEY.search(name):
        return "thing"
    if label.startswith("-") and name:
        return "option"
    return "variable" if label.isupper() and "_" in label else "other"


@functools.lru_cache(maxsize=4096)
def shape_of(word: str) -> Shape | None:
    """For twenty characters or more. A key is long and random, a token less plainly so."""
    if (holds_hash := _HASH.search(word)) and holds_hash[0] == word:
        return None if word.isdecimal() else "hash"
    if _KNOWN.fullmatch(word) or (not holds_hash and len(set(word)) < 8):
        return None
    if word.startswith("b3BlbnNzaC1rZXkt"):  # how every OpenSSH private key starts
        return "key"
    prefixed = _PREFIXED.fullmatch(word)
    if prefixed and role_of(prefixed[1]) in ("identifier", "thing") and (holds_hash or len(word) < 48):
        return None
    if not holds_hash and _is_base64(word):
        return "key" if len(word) >= 32 else "token"
    if "/" in word:
        return None
    if holds_hash:
        return "token" if prefixed and (_is_vendor(prefixed[1]) or len(holds_hash[0]) > 64) else "hash"
    if word.isupper() and _GROUPS.fullmatch(word):
        return "token" if oddness(word) > 0.45 else None
    longest = max(re.split("[_+-]", word), key=len)
    threshold = 0.45 if _CAMEL.search(longest) else 0.3 if prefixed else 0.4
    return "token" if len(longest) >= 20 and oddness(longest) > threshold else None


def _is_base64(word: str) -> bool:
    if "/" in word and (len(word) < 32 or sum(map(str.isupper, word)) < len(word) / 6):  # a path
        return False
    few_joints = sum(map(word.count, "/_+-")) < len(word) / 6
    return few_joints and bool(_BOTH_CASES.search(word)) and oddness(word) > 0.45


def _is_vendor(prefix: str) -> bool:
    """Vendors abbreviate, where the name of a thing is spelled out."""
    return bool(SECRET_WORD.search(prefix)) or not re.search("[a-z]{6}|[A-Z][a-z]{3}", prefix)


@functools.lru_cache(maxsize=4096)
def password_oddness(word: str) -> float:
    if _NOT_PASSWORD.match(word) or _KNOWN.fullmatch(word) or not _BOTH_CASES.search(word):
        return 0
    return oddness(word)
