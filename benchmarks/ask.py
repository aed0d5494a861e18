"""Evidence, diagnosis, tails, the journal and search. Run it with .venv/bin/python."""

import itertools
import os
import random
import statistics
import string
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from rig import NYASHELL, PROMPT, Pty, scratch_environment

from nyashell.assistant.files import read_local
from nyashell.events import Delta
from nyashell.privacy.redactor import Redactor
from nyashell.repl.markdown import MarkdownStream
from nyashell.repl.screen import Screen
from nyashell.shell.blocks import Capture
from nyashell.shell.excerpt import excerpt
from nyashell.store import conversations
from nyashell.store.conversations import StoredMessage
from nyashell.store.database import transaction
from nyashell.store.journal import Journal

MESSAGES = 100_000
rng = random.Random(1)
WORDS = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(3, 11))) for _ in range(40_000)]
HAN = [chr(0x4E00 + number) for number in range(2500)]
ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def row(name: str, work: Callable[[], object], rounds: int = 7) -> None:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append((time.perf_counter() - start) * 1000)
    print(f"| {name} | {statistics.median(times):.1f} | {max(times):.1f} |", flush=True)


def prose(words: int) -> str:
    return " ".join(rng.choices(WORDS, cum_weights=ZIPF, k=words))


def evidence() -> None:
    logs = {"alike": lambda n: f"12:00:{n % 60} INFO unit {n} compiled", "all different": lambda n: prose(8)}
    for (name, line), count in itertools.product(logs.items(), (10_000, 100_000)):
        capture = Capture()
        capture.add("\r\n".join(map(line, range(count))).encode())
        row(f"Evidence from {count:,} lines, {name}", lambda c=capture: excerpt(c.lines(), 200, 10_000), 3)


def tail(home: str) -> None:
    with Path(home, "big.log").open("wb") as log:
        log.write(b"start\n" * 2000)
        log.seek(10 << 30)
        log.write(b"a line of the log\n" * 10_000)
    row("The last 200 lines of 10 GB", lambda: read_local(f"{home}/big.log", "big.log", 1 << 20, 200))


def journal() -> None:
    writer = Journal("bench", Redactor().mask_secrets)
    writer.open()
    row(
        "Journalling 1,000 pieces of an answer",
        lambda: [writer.add(Delta("t", " word")) for _ in range(1000)],
    )


def rendering() -> None:
    def stream(text: str) -> None:
        with open(os.devnull, "wb") as sink:
            markdown = MarkdownStream(Screen(sink.fileno()))
            for start in range(0, len(text), 4):
                markdown.feed(text[start : start + 4])
            markdown.finish()

    part = f"## Step\n\n{prose(60)}\n\n- {prose(8)}\n- {prose(8)}\n\n```sh\nls -l | sort\n```\n\n"
    for tokens in (5_000, 50_000):
        row(f"Rendering {tokens:,} tokens", lambda n=tokens: stream(part * (4 * n // len(part))), 3)


def inbox(environment: dict[str, str]) -> None:
    with transaction(write=True) as database:
        for number in range(MESSAGES):
            words = 40 if number % 2 else 8
            is_chinese = number // 2 % 10 == 0
            text = "".join(rng.choices(HAN, cum_weights=ZIPF[:2500], k=words)) if is_chinese else prose(words)
            message = StoredMessage("assistant" if number % 2 else "user", text)
            conversations.insert(database, f"{number // 2:08x}", "bench", message, number)
    rare = next(word for word in WORDS[5000:] if len(word) == 8)
    queries = {
        "the newest": "",
        "one letter": WORDS[0][0],
        "the commonest word": WORDS[0],
        "three common words": " ".join(WORDS[:3]),
        "a rare word": rare,
        "a typo": rare[:2] + rare[3] + rare[2] + rare[4:],
        "Chinese": "".join(HAN[:3]),
        "no match": "zzzzqqqq",
    }
    for name, query in queries.items():
        row(f"Search in {MESSAGES:,} messages: {name}", lambda q=query: conversations.summaries(q, 200))
    row(
        "Saving a message",
        lambda: conversations.append("00000001", "bench", StoredMessage("user", prose(40))),
    )
    numbers = itertools.count(10)
    row("Deleting a conversation", lambda: conversations.delete(f"{next(numbers):08x}"), 3)
    command = [NYASHELL, "history", "search", rare]
    row(
        "`history search`, launch to exit",
        lambda: subprocess.run(command, env=environment, capture_output=True),
    )


def at_the_prompt(environment: dict[str, str]) -> None:
    with Pty([NYASHELL], environment) as pty:
        pty.expect(PROMPT)
        pty.time(b"cat none\r", b"No such", PROMPT)
        pty.send(b"?")
        time.sleep(1)  # a person's pause before Enter
        row("Enter on the first `?` to the diagnosis", lambda: pty.time(b"\r", b"does not exist", PROMPT), 1)
        row("A later `?` to the diagnosis", lambda: pty.time(b"?\r", b"does not exist", PROMPT))


if __name__ == "__main__":
    with scratch_environment() as scratch:
        os.environ["XDG_DATA_HOME"] = scratch["XDG_DATA_HOME"] = f"{scratch['HOME']}/data"
        print("| Milliseconds | Median | Worst |\n|---|---|---|")
        at_the_prompt(scratch)
        evidence()
        tail(scratch["HOME"])
        journal()
        rendering()
        inbox(scratch)
