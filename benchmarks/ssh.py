"""`:ssh` beside plain ssh, against OpenSSH on loopback. Run it with .venv/bin/python from the checkout."""

import sys
import tempfile
import time
from pathlib import Path

from rig import NYASHELL, PROMPT, Pty, compare

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.support.home import Home
from tests.support.provider import Provider
from tests.support.sshd import DelayingProxy, Sshd

ROUND_TRIP = 0.1
BULK_MEGABYTES = 50


def main(home: Home, server: Sshd) -> None:
    slow = DelayingProxy(server.port, ROUND_TRIP / 2)
    server.admit(home, "near")
    server.admit(home, "far", port=slow.port)
    home.write(".bashrc", "PS1='local> '")
    (server.home / ".bash_profile").write_text("cd; PS1='ready> '")
    (server.home / "bulk").write_bytes((b"x" * 99 + b"\n") * 10_000 * BULK_MEGABYTES)

    def connected(argv: list[str], host: str) -> Pty:
        pty = Pty(argv if argv == [NYASHELL] else [*argv, host], home.env)
        if argv == [NYASHELL]:
            pty.send(f":ssh {host}\r".encode())
        pty.expect(PROMPT)
        pty.settle(0.5)
        return pty

    def enter(argv: list[str], host: str) -> list[float]:
        with connected(argv, host) as pty:
            times = []
            for _ in range(10):
                pty.send(b"true")
                pty.settle(0.15)
                times.append(pty.time(b"\r", b"\n", PROMPT))
            return times

    def key_echo(argv: list[str]) -> list[float]:
        with connected(argv, "far") as pty:
            return [pty.time(b"Q", b"Q") for _ in range(10)]

    def bulk(argv: list[str]) -> list[float]:
        with connected(argv, "near") as pty:
            return [pty.time(b"cat bulk; echo $((6*7))y\r", b"42y")]

    def tail(argv: list[str]) -> list[float]:
        provider.script("Zq")
        ours = ["ask", "--file", "near:bulk", "--tail", "200", "why"]
        with Pty(
            [*argv, *(ours if argv == [NYASHELL] else ["near", "tail -200 bulk; echo Zq"])], home.env
        ) as pty:
            pty.expect(b"Zq")
            return [time.perf_counter() - pty.started]

    home.use(provider := Provider())
    programs = {"ssh": ["ssh", "-F", str(home.path / ".ssh/config")], "`:ssh`": [NYASHELL]}
    far = f"{ROUND_TRIP * 1000:g} ms away"
    print(f"| ms, median / 99th percentile | {' | '.join(programs)} |\n|---|---|---|")
    compare("Enter on `true` to the next prompt, on loopback", lambda argv: enter(argv, "near"), programs, 2)
    compare(f"The same, {far}", lambda argv: enter(argv, "far"), programs, 2)
    compare(f"Key echo, {far}", key_echo, programs, 2)
    compare(f"{BULK_MEGABYTES} MB of output, on loopback", bulk, programs, 3)
    compare("From a script, the last 200 lines of that; ours to the first token", tail, programs, 5)
    provider.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as local, tempfile.TemporaryDirectory() as remote:
        sshd = Sshd(Path(remote))
        try:
            main(Home(Path(local)), sshd)
        finally:
            sshd.kill()
