"""Proves who the user is, trying what OpenSSH would in the order it would. Nothing typed is kept."""

import contextlib
import copy
import socket
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import paramiko
from paramiko.agent import AgentSSH
from paramiko.pkey import UnknownKeyType

from nyashell.remote.errors import RemoteError
from nyashell.remote.hosts import Host
from nyashell.remote.prompter import Prompter

_AGENT_TIMEOUT = 60  # it may wait for a touch or a confirmation
_SWITCHES = {
    "publickey": "pubkeyauthentication",
    "keyboard-interactive": "kbdinteractiveauthentication",
    "password": "passwordauthentication",
}
_Attempt = Callable[[], list[str]]


class Authentication:
    def __init__(self, transport: paramiko.Transport, host: Host, prompter: Prompter) -> None:
        self._transport = transport
        self._host = host
        self._prompter = prompter
        self._user = host.get("user")
        self._tries = 0 if host.allows("batchmode") else int(host.get("numberofpasswordprompts", "3"))
        self._unanswered = False

    def run(self) -> None:
        with contextlib.ExitStack() as self._cleanup:
            attempts = {
                "publickey": self._with_keys(),
                "keyboard-interactive": self._interactively(),
                "password": self._with_passwords(),
            }
            order = self._host.get("preferredauthentications", ",".join(_SWITCHES)).split(",")
            order = [name for name in order if name in _SWITCHES and self._host.allows(_SWITCHES[name])]
            wanted = self._try(lambda: self._transport.auth_none(self._user), [])
            while not self._transport.is_authenticated():
                untried = (attempt for name in order if name in wanted for attempt in attempts[name])
                if not self._transport.is_active() or not (attempt := next(untried, None)):
                    why = ", and there is nobody to ask for a password or passphrase" * self._unanswered
                    raise RemoteError(
                        f"{self._host.name}: permission denied for {self._user} ({', '.join(wanted)}){why}"
                    )
                wanted = self._try(attempt, wanted)

    @staticmethod
    def _try(attempt: _Attempt, wanted: list[str]) -> list[str]:
        """Returns the methods that can continue. They change when the server asks for a second factor."""
        try:
            return attempt()
        except paramiko.BadAuthenticationType as error:
            return list(error.allowed_types)
        except paramiko.AuthenticationException:
            return wanted

    def _ask(self, question: str, echo: bool = False) -> str | None:
        answer = self._prompter(question, echo)
        self._unanswered |= answer is None
        return answer

    def _with_keys(self) -> Iterator[_Attempt]:
        files = self._host.paths("identityfile")
        named = {public for path in files if (public := _public_half(path))}
        held = sorted(self._agent_keys(), key=lambda key: _identity(key) not in named)
        if self._host.allows("identitiesonly"):
            held = [key for key in held if _identity(key) in named]
        for key in held:
            yield self._with_key(key)
        in_agent = {_identity(key) for key in held}
        for path in files:
            if path.is_file() and _public_half(path) not in in_agent and (loaded := self._load(path)):
                yield from map(self._with_key, self._with_certificates(loaded))

    def _with_key(self, key: paramiko.PKey) -> _Attempt:
        return lambda: self._transport.auth_publickey(self._user, key)

    def _with_certificates(self, key: paramiko.PKey) -> Iterator[paramiko.PKey]:
        for path in self._host.paths("certificatefile"):
            with contextlib.suppress(ValueError):  # it belongs to another key
                (certified := copy.copy(key)).load_certificate(str(path))
                yield certified
        yield key
        if key.public_blob:  # the server may know the key and not its authority
            (plain := copy.copy(key)).public_blob = None
            yield plain

    def _agent_keys(self) -> Sequence[paramiko.AgentKey]:
        setting = self._host.get("identityagent", "SSH_AUTH_SOCK")
        if self._host.options.get("identityagent") == ["none"]:
            return ()
        by_variable = setting == "SSH_AUTH_SOCK" or setting.startswith("$")
        path = (
            self._host.environment.get(setting.strip("${}"))
            if by_variable
            else self._host.paths("identityagent")[0]
        )
        # paramiko's own Agent would use this process's SSH_AUTH_SOCK, not the live shell's.
        agent, connection = AgentSSH(), self._cleanup.enter_context(socket.socket(socket.AF_UNIX))
        with contextlib.suppress(OSError, paramiko.SSHException):
            connection.settimeout(_AGENT_TIMEOUT)
            connection.connect(str(path or ""))
            agent._connect(connection)  # type: ignore[attr-defined]
        return agent.get_keys()

    def _load(self, path: Path) -> paramiko.PKey | None:
        passphrase = None
        for remaining in range(self._tries, -1, -1):
            try:
                return paramiko.PKey.from_path(path, passphrase)  # type: ignore[arg-type]  # str is refused
            except TypeError:
                pass  # it is encrypted
            except (ValueError, OSError, paramiko.SSHException, UnknownKeyType):
                if passphrase is None:
                    return None  # a kind of key that only an agent can use
            if not remaining or not (answer := self._ask(f"Passphrase for {path}: ")):
                break
            passphrase = answer.encode()
        return None

    def _with_passwords(self) -> Iterator[_Attempt]:
        for _ in range(self._tries):
            if (password := self._ask(f"Password for {self._user} on {self._host.name}: ")) is None:
                return
            yield lambda: self._transport.auth_password(self._user, password, fallback=False)

    def _interactively(self) -> Iterator[_Attempt]:
        asked = True

        def answer(title: str, instructions: str, questions: list[tuple[str, bool]]) -> list[str]:
            nonlocal asked
            heading = "".join(f"{line}\n" for line in (title, instructions) if line)
            answers = [
                self._ask(f"{heading}({self._host.name}) {question}", echo) for question, echo in questions
            ]
            asked |= any(answer is not None for answer in answers)
            return [answer or "" for answer in answers]

        for _ in range(self._tries):
            if asked:
                asked = False
                yield lambda: self._transport.auth_interactive(self._user, answer)


def _identity(key: paramiko.AgentKey) -> str:
    return (getattr(key, "inner_key", None) or key).get_base64()


def _public_half(path: Path) -> str | None:
    with contextlib.suppress(OSError, IndexError, UnicodeError):
        return (path if path.suffix == ".pub" else Path(f"{path}.pub")).read_text(encoding="utf-8").split()[1]
    return None
