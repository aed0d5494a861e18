"""Type-ahead races, memory over a long session, and a large history, in each shell.

Run from the repository's root: python -m benchmarks.endurance races|memory|history [COUNT] [SHELL...]
"""

import random
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.shell.test_everyday import old_history
from tests.support.home import NYASHELL, Home
from tests.support.races import race

RACES_A_SESSION = 100
SESSIONS_AT_ONCE = 4


def in_home(shell, work):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        home = Home(Path(folder))
        home.use_shell(shell)
        try:
            return work(home)
        finally:
            for terminal in home.terminals:
                terminal.close()


def races(shell, count):
    def session(seed):
        try:
            return *in_home(shell, lambda home: race(home, random.Random(seed), RACES_A_SESSION)), 0
        except AssertionError as error:
            print(f"seed {seed} hung:", str(error)[-500:])
            return [], [], 1

    with ThreadPoolExecutor(SESSIONS_AT_ONCE) as pool:
        lost, unchecked, hung = zip(*pool.map(session, range(count // RACES_A_SESSION)), strict=True)
    return (
        f"{count} races: {sum(map(len, lost))} lost, {sum(map(len, unchecked))} unchecked, {sum(hung)} hung"
    )


def exchange(terminal, keys, expected):
    """Seconds until the bytes arrive. The screen is not kept: the emulator would be the slow part."""
    started, recent = time.perf_counter(), b""
    terminal.send(keys)
    while expected not in recent:
        recent = recent[-100:] + terminal.child.read_nonblocking(1 << 16, 120)
    return time.perf_counter() - started


def memory(shell, count):
    def work(home):
        terminal = home.start()
        interface = next(child for child in terminal.processes()[0].children() if child.name() != shell)
        seen, times = [], []
        for number in range(2, count + 2):
            times.append(exchange(terminal, f"echo {number}\r", b"m%d$" % number))
            if number in (count // 10, count + 1):
                seen.append((interface.memory_info().rss >> 20, interface.num_fds()))
        for number, size in enumerate(("100M", "100M", "1G"), count + 2):
            exchange(terminal, f"head -c {size} /dev/zero\r", b"m%d$" % number)
            seen.append((interface.memory_info().rss >> 20, interface.num_fds()))
        return (
            f"(MiB, files) after {count // 10} and {count} commands, then 100 MB twice and 1 GB: {seen};"
            f" line to next prompt {statistics.median(times) * 1000:.1f} ms"
        )

    return in_home(shell, work)


def history(shell, count):
    def timings(home, entries):
        old_history(home, entries)
        plain = exchange(home.spawn(home.env["SHELL"]), "", b"1$")
        terminal = home.spawn(NYASHELL)
        first = exchange(terminal, "", b"1$")
        exchange(terminal, "true\r", b"m2$")
        key = statistics.median(exchange(terminal, "z", b"z") for _ in range(40))
        search = exchange(terminal, "\x15\x12", b"search")
        miss = statistics.median(exchange(terminal, "q", b"q") for _ in range(5))
        return [round(seconds * 1000) for seconds in (plain, first, key, search, miss)]

    found = {size: in_home(shell, lambda home: timings(home, size)) for size in (1, count)}  # noqa: B023
    return f"ms for the plain prompt, our prompt, a key, the first Ctrl-R, a key in it: {found}"


if __name__ == "__main__":
    measure, default = {"races": (races, 3400), "memory": (memory, 10_000), "history": (history, 200_000)}[
        sys.argv[1]
    ]
    for name in sys.argv[3:] or ("bash", "zsh", "fish"):
        print(f"{name}: {measure(name, int(sys.argv[2]) if sys.argv[2:] else default)}", flush=True)
