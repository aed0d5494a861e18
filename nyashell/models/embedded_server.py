"""The process that embedded.py starts: llama.cpp's server on a private socket, until nobody uses it."""

import fcntl
import os
import sys
import time
from pathlib import Path
from typing import Any

import psutil


def start(model: str, window: int, address: str) -> Any:
    """It serves for as long as the result is referred to. An address ending in .sock is a Unix socket."""
    import xllamacpp

    options = xllamacpp.CommonParams()
    options.model.path, options.n_ctx, options.n_parallel = model, window, 1
    options.hostnames = [address]
    options.ui = False
    options.cache_ram_mib = 0  # or it keeps gigabytes of old prompts
    options.cpuparams.n_threads = options.cpuparams_batch.n_threads = _threads()
    with open(model, "rb") as file:
        if b"smollm3" in file.read(256):  # with its own template, no reply parses as a tool call
            options.chat_template = Path(__file__).with_name("smollm3.jinja").read_text(encoding="utf-8")
    return xllamacpp.Server(options)


def serve(base: str, model: str, window: int, idle_seconds: float) -> None:
    _server = start(model, window, f"{base}.sock")
    with open(f"{base}.busy", "a") as busy:
        os.utime(busy.fileno())
        _wait_until_idle(busy.fileno(), idle_seconds)
        Path(f"{base}.sock").unlink(missing_ok=True)
        os._exit(0)  # with the lock still held, so that no request comes in between


def _threads() -> int:
    """llama.cpp's threads spin while they wait for each other, so they must not compete for a core."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(min(psutil.cpu_count(logical=False) or allowed, allowed - 1), 1)


def _wait_until_idle(busy: int, idle_seconds: float) -> None:
    while True:
        fcntl.flock(busy, fcntl.LOCK_EX)
        if (left := os.fstat(busy).st_mtime + idle_seconds - time.time()) <= 0:
            return
        fcntl.flock(busy, fcntl.LOCK_UN)
        time.sleep(left)


if __name__ == "__main__" and not os.fork():
    serve(sys.argv[1], sys.argv[2], int(sys.argv[3]), float(sys.argv[4]))
