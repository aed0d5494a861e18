"""What a path means for risk, judged from its text alone."""

import posixpath
import re

_DISK = re.compile(
    r"/dev/(?:[shv]d[a-z]|xvd|nvme\d|mmcblk|r?disk|md|dm-|mapper/|loop\d|nbd|zd|root$|k?mem$)",
)
_SINK = re.compile(r"/dev/(?:null|stdout|stderr|tty|fd/[12])")
_VITAL = re.compile(r"(?:/(?:bin|boot|dev|etc|home|lib|lib64|root|sbin|usr|var|Users)?|~)(?:/\*)?|/\*")
_SECRET = re.compile(
    r"(?:^|[/=@])(?:\.env(?:\.(?!example|sample|template)[\w.-]+)?|\.envrc|id_(?:rsa|dsa|ecdsa|ed25519)"
    r"|[^/]*\.(?:pem|key|p12|pfx)|\.netrc|\.pgpass|\.npmrc|\.pypirc|\.git-credentials|\.vault-token"
    r"|\.aws/credentials|\.kube/config|\.docker/config\.json|etc/g?shadow|proc/[^/]+/environ)$"
)


def _normal(path: str) -> str:
    path = re.sub(r"^\$(?:HOME\b|\{HOME\})", "~", path)
    return posixpath.normpath(re.sub("/+", "/", path)) if path else ""


def is_disk(path: str) -> bool:
    return "dev" in path and bool(_DISK.match(_normal(path)))


def is_sink(path: str) -> bool:
    """Writing here changes no file."""
    return bool(_SINK.fullmatch(_normal(path))) or path.startswith(">(")


def is_vital(path: str) -> bool:
    """The root, a system folder or the home folder, or everything in one."""
    return bool(_VITAL.fullmatch(_normal(path)))


def is_secret(path: str) -> bool:
    return bool(_SECRET.search(path))
