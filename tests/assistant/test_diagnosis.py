import os
import shutil
import socket
import ssl
import subprocess
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nyashell.assistant.diagnosis import Failure, diagnose, kinds
from nyashell.shell.transcript import render_lines
from tests.assistant.failures import CASES
from tests.support.home import require

PATH = "/usr/local/bin:/usr/bin:/bin"
NOBODY = 65534
OPTIONAL = {"zsh", "fish", "git", "python3", "node", "npm", "perl", "make", "gcc", "kubectl", "docker"}
OPTIONAL |= {"ssh", "ssh-keygen", "curl", "wget", "psql"}


@pytest.fixture(scope="module")
def lab():
    """Loopback ports that are open, closed and TLS, and a socket that nobody may use."""
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.socket() as closed,
        socket.socket(socket.AF_UNIX) as shut,
    ):
        os.chmod(folder, 0o755)
        closed.bind(("127.0.0.1", 0))
        shut.bind(f"{folder}/shut.sock")
        os.chmod(f"{folder}/shut.sock", 0)
        request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
        subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
        subprocess.run(
            [require("openssl"), *request.split(), *subject], cwd=folder, check=True, capture_output=True
        )
        plain, tls = (ThreadingHTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) for _ in range(2))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(f"{folder}/cert.pem", f"{folder}/key.pem")
        tls.socket = context.wrap_socket(tls.socket, server_side=True)
        for server in (plain, tls):
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield {
            "folder": folder,
            "open": plain.server_port,
            "tls": tls.server_port,
            "closed": closed.getsockname()[1],
        }
        for server in (plain, tls):
            server.shutdown()
            server.server_close()


def fail_for_real(command, setup, folder):
    """As an ordinary user, since root is never denied anything."""
    user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.getuid() == 0 else {}
    folder.chmod(0o777)
    if user:
        os.chown(folder, NOBODY, NOBODY)
    env = {"PATH": PATH, "HOME": str(folder), "LANG": "C.UTF-8", "npm_config_update_notifier": "false"}
    options = {"cwd": folder, "env": env, "stdin": subprocess.DEVNULL, "timeout": 60, **user}
    subprocess.run(["bash", "-ec", setup], check=True, **options)
    script = f"ulimit -c 0\n{command}\nexit $?"
    ran = subprocess.run(["bash", "-c", script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)
    names = [name for entry in PATH.split(":") for name in os.listdir(entry)]
    return Failure(command, ran.returncode, str(folder), render_lines(ran.stdout), names, env)


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.kind}: {case.command[:30]}")
def test_real_failures_are_diagnosed_rightly_or_not_at_all(case, lab):
    for program in {case.needs, case.command.split()[0]} & {*OPTIONAL, "pip3"}:
        if not shutil.which(program, path=PATH):
            pytest.skip(f"{program} is not among the system's programs")
    command, says = case.command, case.says
    for name, value in lab.items():
        command, says = (text.replace(f"{{{name}}}", str(value)) for text in (command, says))
    failure = fail_for_real(command, case.setup, Path(tempfile.mkdtemp(dir=lab["folder"])))
    finding = diagnose(failure)
    assert failure.status
    assert (finding and finding.kind) == case.kind, "\n".join(failure.lines)
    assert not finding or (says in f"{finding.cause} {finding.fix}" and finding.fix != command)


def test_each_kind_explains_its_own_examples(tmp_path):
    assert len({kind.name for kind in kinds()}) >= 30
    for kind in kinds():
        assert kind.examples
        for example in kind.examples:
            folder = Path(tempfile.mkdtemp(dir=tmp_path))
            for name, text in example.get("files", {}).items():
                (folder / name).write_bytes(text.encode())
            lines = example["output"].split("\n")
            finding = diagnose(Failure(example["command"], example["status"], str(folder), lines))
            assert (finding and finding.kind) == kind.name, example


def test_a_word_from_the_output_stays_one_word_in_the_card(tmp_path):
    lines = ["Permissions 0644 for 'a; touch b' are too open."]
    assert diagnose(Failure("ssh lab", 255, str(tmp_path), lines)).fix == "chmod 600 'a; touch b'"


PIECES = [line for kind in kinds() for line in kind.examples[0]["output"].split(": ")]


@given(st.lists(st.sampled_from([*PIECES, ": ", "'", "\n", "{a}", "/", "-"]), max_size=8).map("".join))
def test_no_output_breaks_diagnosis(text):
    finding = diagnose(Failure("./a 'b", 1, "/nonexistent", text.split("\n")))
    assert finding is None or finding.cause
