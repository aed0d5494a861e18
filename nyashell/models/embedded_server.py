"""The process that embedded.py starts: llama.cpp's server on a private socket, until nobody uses it."""

import fcntl
import os
import sys
import time
from pathlib import Path

import psutil


def serve(base: str, model: str, window: int, idle_seconds: float) -> None:
    import xllamacpp

    options = xllamacpp.CommonParams()
    options.model.path, options.n_ctx, options.n_parallel = model, window, 1
    options.hostnames = [f"{base}.sock"]
    options.cpuparams.n_threads = options.cpuparams_batch.n_threads = psutil.cpu_count(logical=False) or 1
    with open(model, "rb") as file:
        if b"smollm3" in file.read(256):  # with its own template, no reply parses as a tool call
            options.chat_template = Path(__file__).with_name("smollm3.jinja").read_text(encoding="utf-8")
    _server = xllamacpp.Server(options)  # serves for as long as it is referred to
    with open(f"{base}.busy", "a") as busy:
        os.utime(busy.fileno())
        _wait_until_idle(busy.fileno(), idle_seconds)
        Path(f"{base}.sock").unlink(missing_ok=True)
        os._exit(0)  # with the lock still held, so that no request comes in between


def _wait_until_idle(busy: int, idle_seconds: float) -> None:
    while True:
        fcntl.flock(busy, fcntl.LOCK_EX)
        if (left := os.fstat(busy).st_mtime + idle_seconds - time.time()) <= 0:
            return
        fcntl.flock(busy, fcntl.LOCK_UN)
        time.sleep(left)


if __name__ == "__main__" and not os.fork():
    serve(sys.argv[1], sys.argv[2], int(sys.argv[3]), float(sys.argv[4]))
