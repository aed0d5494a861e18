"""One authenticated connection to a host. Every call here blocks, and ``close`` ends any of them."""

import contextlib
import logging
import math
import os
import signal
import socket
import subprocess
import threading
from collections.abc import Callable, Iterator, Mapping

import paramiko

from nyashell.remote.authentication import Authentication
from nyashell.remote.errors import RemoteError
from nyashell.remote.host_keys import KnownHost
from nyashell.remote.hosts import Host, resolve
from nyashell.remote.prompter import Prompter

CONNECT_TIMEOUT = 15
ALIVE_INTERVAL = 10
INTERRUPT_PATIENCE = 5
MAX_JUMPS = 8

logging.getLogger("paramiko").addHandler(logging.NullHandler())  # or its tracebacks reach the screen


class _Transport(paramiko.Transport):
    known_host: KnownHost

    @property
    def preferred_keys(self) -> tuple[str, ...]:
        return tuple(self.known_host.in_preferred_order(super().preferred_keys))


class Connection:
    def __init__(self, name: str) -> None:
        self.name = name
        self.timeout = float(CONNECT_TIMEOUT)
        self._transport: paramiko.Transport | None = None
        self._sftp: paramiko.SFTPClient | None = None
        self.sftp_turn = threading.Lock()  # its client cannot serve two threads at once
        self._closers: list[Callable[[], object]] = []
        self._closed = threading.Event()
        self._probing = threading.Lock()  # paramiko can wait for only one reply at a time
        self._why_closed = "the connection was lost"

    @property
    def is_open(self) -> bool:
        return bool(self._transport and self._transport.is_active() and not self._closed.is_set())

    @property
    def is_closed(self) -> bool:
        """By us. One that is still being opened is neither open nor closed."""
        return self._closed.is_set()

    def open(self, config: str, environment: Mapping[str, str], prompter: Prompter) -> None:
        try:
            self.host = resolve(self.name, config, environment)
            self._transport = self._reach(self.host, config, prompter, MAX_JUMPS)
        except BaseException:
            self.close()
            raise
        threading.Thread(target=self._keep_probing, daemon=True).start()
        self._declare_interactive()

    def _declare_interactive(self) -> None:
        """sshd holds small writes back, for good, unless a connection's first session has a terminal."""
        with contextlib.suppress(RemoteError), self.translating_errors(), self.channel() as channel:
            channel.get_pty()
            channel.exec_command("exit")

    def lost(self) -> RemoteError:
        return RemoteError(f"{self.name}: {self._why_closed}")

    @contextlib.contextmanager
    def translating_errors(self, subject: str = "") -> Iterator[None]:
        try:
            yield
        except (OSError, EOFError, paramiko.SSHException, paramiko.SFTPError) as error:
            if not self.is_open:
                raise self.lost() from None
            raise RemoteError(f"{self.name}{subject and ':' + subject}: {_cause(error)}") from None

    def channel(self) -> paramiko.Channel:
        assert self._transport
        with self.translating_errors():
            return self._transport.open_session(timeout=self.timeout)

    def sftp(self) -> paramiko.SFTPClient:
        if not self._sftp:
            channel = self.channel()
            with self.translating_errors("SFTP"):
                channel.settimeout(self.timeout)
                channel.invoke_subsystem("sftp")
                self._sftp = paramiko.SFTPClient(channel)
        return self._sftp

    def expect_sign_of_life(self) -> None:
        """For after Ctrl-C, which must work even on a dead link. Returns at once."""
        threading.Thread(target=self._probe, args=(INTERRUPT_PATIENCE,), daemon=True).start()

    def close(self, why: str = "") -> None:
        self._why_closed = why or self._why_closed
        self._closed.set()
        while self._closers:
            with contextlib.suppress(OSError, IndexError):
                self._closers.pop(0)()

    def _on_close(self, closer: Callable[[], object]) -> None:
        self._closers.append(closer)
        if self._closed.is_set():
            self.close()
            raise self.lost()

    def _reach(self, host: Host, config: str, prompter: Prompter, jumps_left: int) -> paramiko.Transport:
        self.timeout = timeout = float(host.get("connecttimeout", "0")) or CONNECT_TIMEOUT
        address = (host.get("hostname"), int(host.get("port")))
        try:
            link: socket.socket | paramiko.Channel
            if jumps := host.get("proxyjump"):
                if not jumps_left:
                    raise RemoteError(f"{self.name}: more than {MAX_JUMPS} jump hosts; does ProxyJump loop?")
                earlier, _, last = jumps.rpartition(",")
                via = self._reach(
                    resolve(last, config, host.environment, earlier), config, prompter, jumps_left - 1
                )
                link = via.open_channel("direct-tcpip", address, ("127.0.0.1", 0), timeout=timeout)
            else:
                link = self._proxy(host) if host.get("proxycommand") else self._dial(address, timeout)
            transport = _Transport(link)
            self._on_close(transport.close)
            transport.known_host = KnownHost(host)
            transport.banner_timeout = transport.handshake_timeout = timeout + 1
            transport.auth_timeout = math.inf  # a person may be looking for a one-time code
            transport.use_compression(host.allows("compression"))
            self._shake_hands(transport, timeout)
            transport.known_host.check(transport.get_remote_server_key(), prompter)
            self._authenticate(transport, host, prompter)
        except (OSError, EOFError, ValueError, paramiko.SSHException) as error:
            raise RemoteError(
                f"{host.name}: cannot connect to {address[0]} port {address[1]}: {_cause(error)}"
            ) from None
        return transport

    def _dial(self, address: tuple[str, int], timeout: float) -> socket.socket:
        link = socket.create_connection(address, timeout)
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._on_close(lambda: link.shutdown(socket.SHUT_RDWR))  # wakes any thread stuck on it
        return link

    def _proxy(self, host: Host) -> socket.socket:
        # paramiko's ProxyCommand uses no shell, and real ones have pipes and variables.
        ours, theirs = socket.socketpair()
        with theirs:
            process = subprocess.Popen(
                ["/bin/sh", "-c", host.expand(host.get("proxycommand"))],
                env=host.environment,
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

        def stop() -> None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()

        self._on_close(stop)
        return ours

    @staticmethod
    def _shake_hands(transport: paramiko.Transport, timeout: float) -> None:
        over = threading.Event()
        transport.start_client(over)
        if not over.wait(timeout):
            raise TimeoutError
        if not transport.is_active():
            raise transport.get_exception() or EOFError

    def _authenticate(self, transport: paramiko.Transport, host: Host, prompter: Prompter) -> None:
        """The host's silence is timed; the user's is not."""
        watchdog = self._watchdog(self.timeout * 2)

        def ask(question: str, echo: bool) -> str | None:
            nonlocal watchdog
            watchdog.cancel()
            answer = prompter(question, echo)
            watchdog = self._watchdog(self.timeout * 2)
            return answer

        try:
            Authentication(transport, host, ask).run()
        except RemoteError:
            if self._closed.is_set():
                raise self.lost() from None
            raise
        finally:
            watchdog.cancel()

    def _watchdog(self, seconds: float) -> threading.Timer:
        timer = threading.Timer(
            seconds, self.close, [f"no answer for {seconds:g}s, so the connection was closed"]
        )
        timer.daemon = True
        timer.start()
        return timer

    def _probe(self, patience: float) -> None:
        assert self._transport
        watchdog = self._watchdog(patience)
        with self._probing, contextlib.suppress(OSError, EOFError, paramiko.SSHException):
            self._transport.global_request("keepalive@openssh.com")
        watchdog.cancel()

    def _keep_probing(self) -> None:
        interval = int(self.host.get("serveraliveinterval", "0")) or ALIVE_INTERVAL
        while not self._closed.wait(interval) and self.is_open:
            self._probe(interval * max(int(self.host.get("serveralivecountmax", "3")) - 1, 1))
        self.close()


def _cause(error: BaseException) -> str:
    if isinstance(error, TimeoutError):
        return "no answer in time"
    if isinstance(error, EOFError) or "protocol banner" in str(error):
        return "the other side closed the connection"
    return getattr(error, "strerror", None) or str(error)
