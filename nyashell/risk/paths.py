"""What a path means for risk, judged from its text alone."""

import posixpath
import re

_DISK = (
    r"/dev/(?:[shv]d[a-z*?\[$]|xvd|nvme|mmcblk|r?disk|md|dm-|mapper/|loop\d|nbd|zd|zvol/|rbd|drbd|bcache|pmem"
    r"|mtd|n?a?da\d|dasd|block/|root$|k?mem$|\w*vg[\w-]*/|[\w-]+-vg/|\$)"
)
_SINKS = frozenset(
    {"/dev/null", "/dev/zero", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd/1", "/dev/fd/2"}
)
_VITAL = (
    r"(?:/(?:s?bin|boot|dev|etc|home|lib(?:32|64)?|opt|proc|root|srv|sys|usr(?:/(?:s?bin|lib(?:64)?))?"
    r"|var(?:/lib)?|Users|System|Library|Applications)?|~[\w-]*|~/\.\.)(?:/\*+)*|(?:/\*+)+"
)
_SYSTEM_FILE = (
    r"/etc/(?:passwd|g?shadow|group|sudoers|fstab|ld\.so\.preload)$|/boot/|/(?:usr/)?(?:s?bin|lib(?:64)?)/"
)
_SECRET = (
    r"(?:^|[/=@:])(?:\.env(?:[.*](?!example|sample|template|dist)[\w.*-]*)?|\.envrc|[\w-]+\.env"
    r"|id_(?:rsa|dsa|ecdsa|ed25519|\*)[\w*-]*|ssh_host_\w+_key|\.ssh(?:/\*?)?|\.gnupg(?:/.*)?|\.aws(?:/\*?)?"
    r"|(?!(?:cert|fullchain|chain|ca|public)\.pem)[\w*][\w*.-]{0,200}\.(?:pem|key|p12|pfx|jks|keystore|ppk|kdbx"
    r"|tfstate|tfvars|keytab)|\.netrc|\.pgpass|\.my\.cnf|\.npmrc|\.pypirc|\.git-credentials|\.vault[-_]\w+"
    r"|\.htpasswd|\.s3cfg|\.kube/config|kubeconfig|\.docker/config\.json|gh/hosts\.yml|rclone\.conf"
    r"|\.?(?:secrets?|credentials)\.(?:json|ya?ml|toml|txt|db|tfrc\.json)|\.[\w-]+/credentials"
    r"|(?:service[-_]account|application_default_credentials)[\w-]*\.json|run/secrets/.+"
    r"|etc/g?shadow-?|etc/wireguard/.+|proc/[^/]+/environ)$"
)
_SECRET_HINT = re.compile(
    r"env|id_|key|shadow|secret|credential|kube|account|wireguard|rclone"
    r"|\.(?:ssh|gnupg|aws|p[ef1pg]|pypi|jks|kdbx|tf|n|my|vault|ht|s3|docker|yml)"
)
_STEERING = (
    r"(?:^|/)(?:\.(?:bashrc|bash_\w+|profile|z(?:shrc|shenv|profile|login|logout)|inputrc|gitconfig|envrc)$"
    r"|(?:\.ssh|\.git/(?:hooks|config)|\.kube|\.config/(?:nyashell|fish|git|systemd|autostart)"
    r"|(?:share|Support)/nyashell|\.local/bin|etc/(?:profile|cron|sudoers)[\w.]*)(?:/|$))"
)
_MAX_PATH = 1024


def resolve(path: str, directory: str | None) -> str:
    """Normalised, and absolute if the directory is known. The home folder is written as ~."""
    if "$" in path:
        path = re.sub(r"^\$(?:HOME\b|\{HOME\})", "~", path)
    if directory and path and path[0] not in "/~$`":
        path = f"{directory}/{path}"
    if path.startswith("~/"):  # so that ~/.. keeps its meaning
        return ("~/" + posixpath.normpath(path[2:].lstrip("/"))).removesuffix("/.")
    return posixpath.normpath("/" + path.lstrip("/") if path[:1] == "/" else path) if path else ""


def is_disk(path: str) -> bool:
    return bool(re.match(_DISK, path))


def is_sink(path: str) -> bool:
    """Writing here changes no file."""
    return path in _SINKS


def is_vital(path: str) -> bool:
    """The root, a system folder or a home folder, or everything in one."""
    return bool(re.fullmatch(_VITAL, path))


def is_system_file(path: str) -> bool:
    """One that the machine needs in order to boot or let anyone in."""
    return bool(re.match(_SYSTEM_FILE, path))


def steers_programs(path: str) -> bool:
    """Start-up files, hooks, and the settings of nyashell, git and ssh."""
    return bool(re.search(_STEERING, path))


def could_name_secret(text: str) -> bool:
    """A quick test that spares most commands the slow one."""
    return bool(_SECRET_HINT.search(text))


def is_secret(path: str) -> bool:
    return len(path) < _MAX_PATH and could_name_secret(path) and bool(re.search(_SECRET, path))
