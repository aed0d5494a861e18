"""Decides whether a server's key is the one the user trusts."""

import base64
import subprocess
import time
from collections.abc import Sequence
from typing import NamedTuple

import paramiko
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import serialization

from nyashell.remote.errors import RemoteError
from nyashell.remote.hosts import Host
from nyashell.remote.prompter import Prompter

_CERTIFICATE = "-cert-v01@openssh.com"


class _Entry(NamedTuple):
    marker: str  # "", "@cert-authority" or "@revoked"
    type: str
    key: str  # base64


class KnownHost:
    """What the known_hosts files say about one host."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._principal = host.get("hostkeyalias", host.get("hostname"))
        with_port = host.get("port") != "22" and not host.get("hostkeyalias")
        self._name = f"[{self._principal}]:{host.get('port')}" if with_port else self._principal
        self._entries = self._look_up(self._name)
        if with_port:  # as in OpenSSH, an authority or a revocation for the host covers every port
            self._entries += [entry for entry in self._look_up(self._principal) if entry.marker]

    def in_preferred_order(self, algorithms: Sequence[str]) -> list[str]:
        """Ask first for a kind of key that can be checked, or a known host would look changed."""
        known = {entry.type for entry in self._entries if not entry.marker}
        certified = [
            name for name in algorithms if name.endswith(_CERTIFICATE) and self._keys("@cert-authority")
        ]
        plain = [name for name in algorithms if not name.endswith(_CERTIFICATE)]
        return certified + sorted(plain, key=lambda name: ("ssh-rsa" if "rsa" in name else name) not in known)

    def check(self, key: paramiko.PKey, prompter: Prompter) -> None:
        name, offered = self._host.name, key.get_base64()
        certificate = _certificate(key)
        authority = certificate and _base64(certificate.signature_key())
        if self._keys("@revoked") & {offered, authority} or self._in_revocation_file(key):
            raise RemoteError(f"{name}: its host key {key.fingerprint} has been revoked")
        if certificate and authority in self._keys("@cert-authority") and self._vouches(certificate):
            return
        if offered in self._keys(""):
            return
        if self._keys(""):
            raise RemoteError(
                f"{name}: its host key has changed, to {key.fingerprint}. Someone may be in between; "
                f"if the change is expected, run: ssh-keygen -R '{self._name}'"
            )
        self._accept_unknown(key, prompter)

    def _accept_unknown(self, key: paramiko.PKey, prompter: Prompter) -> None:
        host, strictness = self._host, self._host.get("stricthostkeychecking")
        unknown = f"{host.name}: its host key is not known: {key.get_name()} {key.fingerprint}"
        if strictness == "true":
            raise RemoteError(f"{unknown}, and StrictHostKeyChecking is on")
        if strictness == "ask":
            answer = prompter(f"{unknown}\nTo trust it, type yes and press Enter: ", True)
            if answer is None:
                raise RemoteError(f"{unknown}, and there is nobody to ask; connect once from a terminal")
            if answer.strip().lower() != "yes" and answer.strip() != key.fingerprint:
                raise RemoteError(f"{host.name}: its host key was not trusted")
        name = paramiko.HostKeys.hash_host(self._name) if host.allows("hashknownhosts") else self._name
        for path in host.paths("userknownhostsfile")[:1]:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            unfinished = path.is_file() and path.read_bytes()[-1:] not in (b"", b"\n")
            with path.open("a", encoding="ascii") as file:
                file.write("\n" * unfinished + f"{name} {key.get_name()} {key.get_base64()}\n")

    def _keys(self, marker: str) -> set[str]:
        return {entry.key for entry in self._entries if entry.marker == marker}

    def _look_up(self, name: str) -> list[_Entry]:
        """ssh-keygen does the matching: hashed names, patterns and negations."""
        entries = []
        for path in (*self._host.paths("userknownhostsfile"), *self._host.paths("globalknownhostsfile")):
            lines = (
                self._ssh_keygen("-F", name, "-f", str(path)).stdout.splitlines() if path.is_file() else []
            )
            for words in (line.split() for line in lines if line and not line.startswith("#")):
                marker = words.pop(0) if words[0].startswith("@") else ""
                if len(words) >= 3:
                    entries.append(_Entry(marker, words[1], words[2]))
        return entries

    def _in_revocation_file(self, key: paramiko.PKey) -> bool:
        for path in self._host.paths("revokedhostkeys"):
            content = path.read_bytes()
            if key.get_base64().encode() in content:
                return True
            if content.startswith(b"SSHKRL"):
                return bool(
                    self._ssh_keygen("-Q", "-f", str(path), "/dev/stdin", stdin=_line(key)).returncode
                )
        return False

    def _ssh_keygen(self, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["ssh-keygen", *arguments],
            env=self._host.environment,
            input=stdin,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )

    def _vouches(self, certificate: serialization.SSHCertificate) -> bool:
        try:
            certificate.verify_cert_signature()
        except InvalidSignature:
            return False
        return (
            certificate.type is serialization.SSHCertificateType.HOST
            and certificate.valid_after <= time.time() < certificate.valid_before
            and self._principal.encode() in (certificate.valid_principals or [self._principal.encode()])
            and not certificate.critical_options
        )


def _line(key: paramiko.PKey) -> str:
    """The key, or its certificate if it has one, as a line of a .pub file."""
    if key.public_blob:
        return f"{key.public_blob.key_type} {base64.b64encode(key.public_blob.key_blob).decode()}"
    return f"{key.get_name()} {key.get_base64()}"


def _certificate(key: paramiko.PKey) -> serialization.SSHCertificate | None:
    identity = serialization.load_ssh_public_identity(_line(key).encode())
    return identity if isinstance(identity, serialization.SSHCertificate) else None


def _base64(key: serialization.SSHCertPublicKeyTypes) -> str:
    return (
        key.public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH)
        .split()[1]
        .decode()
    )
