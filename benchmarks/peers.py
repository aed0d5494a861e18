"""nyashell beside aish, xonsh, llm and shell-gpt. Run it with .venv/bin/python from the checkout.

It installs the peers from PyPI into .venv/peers, points them all at a scripted provider on loopback, and
prints a Markdown table. Name rows, such as `enter memory`, to run only those.
"""

import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import psutil
from rig import NYASHELL, PROMPT, Pty

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))
from tests.support.home import Home  # noqa: E402
from tests.support.provider import Provider, Reply  # noqa: E402

# shell-gpt imports click without asking for it.
PEERS = {"aish": ["aish-rust"], "xonsh": ["xonsh[full]"], "llm": ["llm"], "sgpt": ["shell-gpt", "click"]}
ANSWER = b"Zq"
QUESTION = b"why is it slow"


class Program(NamedTuple):
    argv: list[str]
    prompt: bytes = PROMPT
    asking: bytes = b""  # what a question starts with


def install(name: str) -> str:
    folder = ROOT / ".venv/peers" / name
    if not (folder / "bin" / name).exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", *PEERS[name]], check=True)
    return str(folder / "bin" / name)


def configure(home: Home, provider: Provider) -> None:
    url = f"{provider.url}/v1"
    home.use(provider)
    home.write(".bashrc", "PS1='ready> '\n")
    home.write(".xonshrc", "$PROMPT = 'ready> '\n")
    home.write(
        ".config/aish/config.yaml",
        f"model: coder\napi_base: {url}\napi_key: none\ncheck_update_on_startup: false\n",
    )
    home.write("llm/extra-openai-models.yaml", f"- model_id: lab\n  model_name: coder\n  api_base: {url}\n")
    home.write(".config/shell_gpt/.sgptrc", f"OPENAI_API_KEY=none\nAPI_BASE_URL={url}\nDEFAULT_MODEL=coder\n")
    home.env |= {
        "LLM_USER_PATH": str(home.path / "llm"),
        "TMPDIR": str(home.path),
        "XDG_RUNTIME_DIR": str(home.path),
        "AISH_LATEST_URL": url,
    }


class Rows:
    """Each method times one program once, in seconds."""

    def __init__(self, home: Home, provider: Provider) -> None:
        self._home = home
        self._provider = provider

    def _ours(self) -> list[psutil.Process]:
        """By their scratch home, because aish leaves a daemon that is nobody's child."""
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if process.environ().get("HOME") == str(self._home.path):
                    found.append(process)
        return found

    @contextlib.contextmanager
    def _started(self, program: Program) -> Iterator[Pty]:
        self._provider.replies[:] = [Reply(f"{ANSWER.decode()} is the answer.")] * 50
        with Pty(program.argv, self._home.env) as pty:
            try:
                yield pty
            finally:
                for process in self._ours():
                    with contextlib.suppress(psutil.Error):
                        process.kill()

    @contextlib.contextmanager
    def _idle(self, program: Program) -> Iterator[Pty]:
        with self._started(program) as pty:
            pty.expect(program.prompt)
            pty.settle(0.6)
            yield pty

    def prompt(self, program: Program) -> list[float]:
        with self._started(program) as pty:
            pty.expect(program.prompt)
            pty.time(b"Q", b"Q")
            return [time.perf_counter() - pty.started]

    def output(self, program: Program) -> list[float]:
        with self._started(program) as pty:
            pty.expect(program.prompt)
            pty.time(b"expr 4000 + 242\r", b"4242")
            return [time.perf_counter() - pty.started]

    def enter(self, program: Program) -> list[float]:
        times = []
        with self._idle(program) as pty:
            for _ in range(30):
                pty.send(b"true")
                pty.settle(0.04)
                times.append(pty.time(b"\r", b"\n", program.prompt))
        return times

    def echo(self, program: Program, typed: bytes = b"echo ") -> list[float]:
        with self._idle(program) as pty:
            pty.send(typed)
            pty.settle(0.5 if len(typed) > 2 else 0.01)
            times = []
            for _ in range(40):
                times.append(pty.time(b"Q", b"Q"))
                pty.settle(0.02)
            return times

    def long(self, program: Program) -> list[float]:
        return self.echo(program, b"echo " + b"word 'a b' " * 160)

    def loading(self, program: Program) -> list[float]:
        return self.echo(program, program.asking)

    def _ask(self, pty: Pty, program: Program) -> float:
        keys = program.asking + QUESTION + b" %d" % (time.monotonic_ns() % 1000)  # past any cache
        for key in keys:  # typed in about a second
            pty.send(bytes([key]))
            time.sleep(1 / len(keys))
        pty.settle(0)
        elapsed = pty.time(b"\r", ANSWER)
        pty.settle(0.5)
        return elapsed

    def first(self, program: Program) -> list[float]:
        with self._idle(program) as pty:
            return [self._ask(pty, program)]

    def later(self, program: Program) -> list[float]:
        with self._idle(program) as pty:
            return [self._ask(pty, program) for _ in range(4)][1:]

    def ask(self, program: Program) -> list[float]:
        with self._started(program._replace(argv=[*program.argv, f"why {time.time()}"])) as pty:
            pty.expect(ANSWER)
            return [time.perf_counter() - pty.started]

    def _with(self, adapter: str, measure: Callable[[Program], list[float]], program: Program) -> list[float]:
        self._home.use(self._provider, adapter)
        try:
            return measure(program)
        finally:
            self._home.use(self._provider)

    def openai(self, program: Program) -> list[float]:
        return self._with("openai", self.first if program.asking else self.ask, program)

    def anthropic(self, program: Program) -> list[float]:
        return self._with("anthropic", self.first if program.asking else self.ask, program)

    openai_ask, anthropic_ask = openai, anthropic

    def idle(self, program: Program) -> list[float]:
        with self._idle(program):
            processes = self._ours()
            before = sum(sum(process.cpu_times()[:2]) for process in processes)
            time.sleep(5)
            return [sum(sum(process.cpu_times()[:2]) for process in processes) - before]

    def launcher(self, program: Program) -> list[float]:
        start = time.perf_counter()
        os.waitpid(os.posix_spawn(program.argv[0], [*program.argv, "-c", "true"], self._home.env), 0)
        return [time.perf_counter() - start]

    def memory(self, program: Program) -> list[float]:
        """In gigabytes, so that the table shows megabytes."""
        with self._idle(program):
            own = [process for process in self._ours() if process.name() != "bash"]
            return [sum(process.memory_full_info().pss for process in own) / 1e9]


def report(title: str, measure: Callable[[Program], list[float]], rounds: int, **programs: Program) -> None:
    samples: dict[str, list[float]] = {name: [] for name in programs}
    for turn in range(rounds + 1):
        for name, program in programs.items():
            try:
                found = measure(program)
            except TimeoutError:
                if name == "nyashell":
                    raise
                print(f"{name} hung, and loses this turn", file=sys.stderr)
                continue
            samples[name] += found if turn else []  # the first turn fills caches
    medians = {name: statistics.median(times) * 1000 for name, times in samples.items()}
    cells = {
        name: f"{medians[name]:.1f} / {sorted(times)[int(len(times) * 0.99)] * 1000:.1f}"
        for name, times in samples.items()
    }
    ours = cells.pop("nyashell")
    theirs = [f"{name} {cell} ({medians['nyashell'] / medians[name]:.2f})" for name, cell in cells.items()]
    print(f"| {title} | {ours} | {', '.join(theirs)} |", flush=True)


def main(home: Home, provider: Provider) -> None:
    configure(home, provider)
    launcher = home.write("launcher/bash", home.cli("login", "launcher").stdout)
    launcher.chmod(0o755)
    ours = Program([NYASHELL], asking=b"? ")
    aish, xonsh = Program([install("aish")], "➜".encode(), b"; "), Program([install("xonsh")])
    llm, sgpt = [install("llm")], [install("sgpt")]
    shells = {"nyashell": ours, "aish": aish, "xonsh": xonsh}
    editors = {"nyashell": ours, "xonsh": xonsh}
    chats = {
        "nyashell": ours,
        "llm": Program([*llm, "chat", "-m", "lab"], b"\n> "),
        "sgpt": Program([*sgpt, "--repl", "temp"], b">>>"),
    }
    once = {
        "nyashell": Program([NYASHELL, "ask"]),
        "llm": Program([*llm, "-m", "lab"]),
        "sgpt": Program(sgpt),
    }
    logins = {"nyashell": Program([str(launcher)]), "bash": Program([home.env["SHELL"]])}
    table = {
        "prompt": ("Launch to a prompt that echoes keys", 10, shells),
        "output": ("Launch to the first command's output", 10, shells),
        "enter": ("Enter on `true` to the next prompt", 2, editors),
        "echo": ("Key echo", 2, editors),
        "long": ("Key echo on a line that fills the screen", 2, editors),
        "loading": ("Key echo while an SDK loads", 3, {"nyashell": ours}),
        "first": ("Enter on the first question to the first token", 4, chats),
        "later": ("The same, on later questions", 2, chats),
        "ask": ("One question from a script, launch to first token", 6, once),
        "openai": ("The first question, OpenAI adapter", 3, {"nyashell": ours}),
        "anthropic": ("The first question, Anthropic adapter", 3, {"nyashell": ours}),
        "openai_ask": ("From a script, OpenAI adapter", 3, {"nyashell": once["nyashell"]}),
        "anthropic_ask": ("From a script, Anthropic adapter", 3, {"nyashell": once["nyashell"]}),
        "idle": ("CPU time in 5 idle seconds", 1, {"nyashell": ours}),
        "launcher": ("`-c true` through the login launcher", 200, logins),
        "memory": ("Idle memory in MB (proportional set size)", 2, shells),
    }
    print(
        "| ms, median / 99th percentile | nyashell | Peers (nyashell's median over theirs) |\n|---|---|---|"
    )
    for row in sys.argv[1:] or table:
        title, rounds, programs = table[row]
        report(title, getattr(Rows(home, provider), row), rounds, **programs)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.closing(Provider()) as server:
        main(Home(Path(scratch)), server)
