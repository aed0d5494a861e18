"""The embedded model's process and its download. A stand-in takes llama.cpp's place on the socket."""

import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest

STAND_IN = """
import json, os, socketserver, threading
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace as Options

def CommonParams():
    return Options(model=Options(), cpuparams=Options(), cpuparams_batch=Options())

class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response_only(200)
        self.end_headers()

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.do_GET()
        chunk = {"choices": [{"delta": {"content": str(os.getpid())}, "finish_reason": "stop"}]}
        self.wfile.write(f"data: {json.dumps(chunk)}\\n\\n".encode())

def Server(options):
    assert b"broken" not in open(options.model.path, "rb").read()
    server = socketserver.UnixStreamServer(options.hostnames[0], Handler)
    threading.Thread(target=server.serve_forever).start()
"""


@pytest.fixture
def runtime(home):
    home.write("site/xllamacpp.py", STAND_IN)
    with tempfile.TemporaryDirectory() as folder:
        home.env |= {"PYTHONPATH": str(home.path / "site"), "XDG_RUNTIME_DIR": folder}
        yield Path(folder)
        for process in servers(folder):
            process.kill()


def servers(folder):
    return [
        one for one in psutil.process_iter(["cmdline"]) if str(folder) in " ".join(one.info["cmdline"] or ())
    ]


def test_shells_share_one_private_server_that_is_started_again_if_it_dies(home, runtime):
    assert home.cli("setup", "--file", home.write("Tiny.gguf", "GGUF")).returncode == 0
    assert servers(runtime) == []
    with ThreadPoolExecutor() as pool:
        answers = {result.stdout for result in pool.map(lambda _: home.cli("ask", "hi"), range(2))}
    [server] = servers(runtime)
    assert answers == {f"{server.pid}\n"}
    assert next(runtime.glob("*/*.sock")).parent.stat().st_mode & 0o777 == 0o700
    server.kill()
    assert int(home.cli("ask", "hi").stdout) != server.pid


def test_the_server_stops_when_idle(home, runtime):
    home.configure(
        f'default_model = "local/a"\n[local]\nfile = "{home.write("a.gguf", "GGUF")}"\nidle_seconds = 0.2'
    )
    assert home.cli("ask", "hi").returncode == 0
    deadline = time.monotonic() + 20
    while servers(runtime):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_file_that_is_no_model_is_explained(home, runtime):
    assert "not a GGUF" in home.cli("setup", "--file", home.write("a.gguf", "<html>")).stderr
    home.cli("setup", "--file", home.write("a.gguf", "GGUF broken"))
    assert "did not load" in home.cli("ask", "hi").stderr


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.paths.append(self.path)
        self.send_response_only(200)
        for name, value in {"X-Repo-Commit": "a" * 40, "ETag": '"b"', "Content-Length": "4"}.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(b"GGUF")


def test_the_download_waits_for_consent(home, runtime):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.paths = []
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        home.env["HF_ENDPOINT"] = f"http://127.0.0.1:{hub.server_port}"
        assert (home.cli("setup", input="3\n\n\n").returncode, hub.paths) == (1, [])
        result = home.cli("setup", input="3\ny\n")
        hub.shutdown()
    assert "local/smollm3-q4_k_m" in result.stdout, result.stderr
    assert hub.paths[-1] == "/ggml-org/SmolLM3-3B-GGUF/resolve/main/SmolLM3-Q4_K_M.gguf"
