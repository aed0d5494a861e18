"""Times the redactor on 1 MiB and 10 MiB of several kinds of text, in CPU time."""

import random
import time
import uuid

from nyashell.privacy.redactor import Redactor

pick = random.Random(1)


def address() -> str:
    return ".".join(str(pick.randrange(11, 220)) for _ in range(4))


def identifier() -> str:
    return str(uuid.UUID(int=pick.getrandbits(128)))


KINDS = {
    "Build output": lambda: (
        f"[{pick.randrange(100)}%] Building CXX object src/net/file{pick.randrange(900)}.cpp.o"
    ),
    "JSON service log": lambda: (
        f'{{"time":"2027-01-02T10:00:{pick.randrange(60):02}.123Z","level":"info",'
        f'"request_id":"{identifier()}","msg":"session refreshed",'
        f'"upstream":"api{pick.randrange(9)}.acme.internal","ms":{pick.randrange(900)}}}'
    ),
    "Access log, a new address on each line": lambda: (
        f'{address()} - - [02/Jan/2027:10:00:01 +0000] "GET /items/{pick.randrange(9999)} HTTP/1.1" '
        '200 612 "-" "Mozilla/5.0 (X11; Linux x86_64) Gecko/20100101 Firefox/140.0"'
    ),
    "A new secret on each line": lambda: f"level=debug msg=calling route=/v1/items api_key={identifier()}",
}


def seconds(line, size: int) -> float:
    text = "\n".join(line() for _ in range(size // len(line())))
    times = []
    for _ in range(3):
        start = time.process_time()
        Redactor().redact(text)
        times.append(time.process_time() - start)
    return min(times)


if __name__ == "__main__":
    print("| Text | 1 MiB (ms) | 10 MiB (ms) |\n|---|---|---|")
    for name, line in KINDS.items():
        print(
            f"| {name} | {seconds(line, 1 << 20) * 1000:.0f} | {seconds(line, 10 << 20) * 1000:.0f} |",
            flush=True,
        )
