"""A real OpenSSH server on loopback, with scratch keys and a scratch home."""

import contextlib
import os
import pwd
import queue
import socket
import subprocess
import threading
import time
from pathlib import Path

import psutil

from tests.support.home import BASHRC, require
from tests.support.terminal import TIMEOUT

# Remote prompts count from 101, so that a test can tell where it is.
_REMOTE_RC = "cd; remote=yes prompts=100\n"


def make_key(path, passphrase="", kind="ed25519"):
    path.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run([require("ssh-keygen"), "-q", "-t", kind, "-N", passphrase, "-f", path], check=True)
    return Path(f"{path}.pub").read_text()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Sshd:
    """Logs in the current user, but into ``home``, with ``shell`` as $SHELL."""

    def __init__(self, folder, shell="bash", settings="", prefix=(), own_home=True):
        self.folder, self.port = folder, free_port()
        self.home = folder / "home"
        self.home.mkdir()
        (self.home / ".bash_profile").write_text(BASHRC + _REMOTE_RC)
        (self.home / ".zshrc").write_text(
            f"setopt promptsubst; {BASHRC}{_REMOTE_RC}HISTFILE=~/.zsh_history SAVEHIST=99\n"
        )
        if not (folder / "host_key").exists():
            make_key(folder / "host_key")
        self.host_key = (folder / "host_key.pub").read_text()
        self.authorized = folder / "authorized_keys"
        self.authorized.touch()
        self.log = folder / "log"
        (folder / "tmp").mkdir()
        scratch = f"SetEnv HOME={self.home} SHELL={require(shell)} TMPDIR={folder}/tmp" if own_home else ""
        (folder / "config").write_text(
            f"{settings}\nListenAddress 127.0.0.1:{self.port}\nHostKey {folder}/host_key\nPidFile none\n"
            f"AuthorizedKeysFile {self.authorized}\nStrictModes no\nUsePAM no\nPermitUserRC no\n"
            f"PasswordAuthentication no\nKbdInteractiveAuthentication no\nPrintLastLog no\n"
            f"Subsystem sftp internal-sftp -d {self.home}\n{scratch}\n"
        )
        if os.geteuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)
        self.process = subprocess.Popen(
            [*prefix, require("sshd"), "-D", "-f", folder / "config", "-E", self.log]
        )
        deadline = time.monotonic() + TIMEOUT
        while not (self.log.exists() and "Server listening" in self.log.read_text()):
            assert self.process.poll() is None and time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.01)

    def admit(self, home, name, options="", port=None, known=True, key=True):
        """Give the scratch user a Host entry, a key that works and, if ``known``, this server's key."""
        identity = home.path / f".ssh/key-{name}"
        if key:
            with self.authorized.open("a") as keys:
                keys.write(make_key(identity))
        home.write(
            ".ssh/config",
            f"Host {name}\n{options}\nHostName 127.0.0.1\nPort {port or self.port}\n"
            f"User {pwd.getpwuid(os.getuid()).pw_name}\nIdentityFile {identity}\nGlobalKnownHostsFile none\n"
            f"UserKnownHostsFile {home.path}/.ssh/known_hosts\n",
            "a",
        )
        if known:
            home.write(".ssh/known_hosts", f"[127.0.0.1]:{port or self.port} {self.host_key}", "a")

    @property
    def logins(self):
        return self.log.read_text().count("Accepted ")

    def kill(self):
        with contextlib.suppress(psutil.NoSuchProcess):
            top = psutil.Process(self.process.pid)
            for process in [top, *top.children(recursive=True)]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
        self.process.wait()


class DelayingProxy:
    """Forwards a loopback port, each way after ``delay`` seconds. While ``stalled`` it passes nothing."""

    def __init__(self, port, delay=0.0):
        self.delay, self.stalled, self.bytes_down = delay, False, 0
        self._target = port
        self._sockets = [socket.create_server(("127.0.0.1", 0))]
        self.port = self._sockets[0].getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, server = (
                    self._sockets[0].accept()[0],
                    socket.create_connection(("127.0.0.1", self._target)),
                )
                self._sockets += [client, server]
                for source, sink in ((client, server), (server, client)):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(
                        target=self._carry, args=(source, sink, sink is client), daemon=True
                    ).start()

    def _carry(self, source, sink, downstream):
        in_flight = queue.SimpleQueue()

        def deliver():
            with contextlib.suppress(OSError):
                while item := in_flight.get():
                    time.sleep(max(item[0] - time.monotonic(), 0))
                    sink.sendall(item[1])
                sink.shutdown(socket.SHUT_WR)

        threading.Thread(target=deliver, daemon=True).start()
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                self.bytes_down += len(data) * downstream
                if not self.stalled:
                    in_flight.put((time.monotonic() + self.delay, data))
        in_flight.put(None)

    def close(self):
        for link in self._sockets:
            with contextlib.suppress(OSError):
                link.shutdown(socket.SHUT_RDWR)
            link.close()
