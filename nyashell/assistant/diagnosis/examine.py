"""Looks beyond a message, at files and names, and runs nothing. Each function takes its kind's groups."""

import contextlib
import glob
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterable

from nyashell.assistant.diagnosis.failure import Failure, Finding

# Among equally close names, the one that people type every day is the one they meant.
_EVERYDAY = re.compile("git|ls|cd|cat|grep|make|docker|kubectl|python3?|ssh|sudo|vim|npm|echo|less|curl")
# Real programs that are an edit away from other real programs.
_WELL_KNOWN = re.compile(
    "[abh]top|bat|bun|fd|fzf|gh|go|helm|jq|yq|rg|mvn|nvim|nvm|npx|npm|pnpm|pipx|yarn|uv|php|ruby|gem|dig|nc"
    "|nmap|tree|zip|unzip|vim?|nano|make|cmake|gcc|java|node|deno|aws|az|lsof|ss|ip|ping|wget|curl|brew|yum"
    "|dnf|apk|apt|code|sudo|man|less|git|tmux|zsh|fish|psql|mysql|rustc|cargo|kind|tox|ruff|mypy|ssh|scp|ll"
)
_EDIT = "sed -i ''" if sys.platform == "darwin" else "sed -i"
_PACKAGES = {
    "yaml": "PyYAML",
    "cv2": "opencv-python",
    "PIL": "Pillow",
    "sklearn": "scikit-learn",
    "skimage": "scikit-image",
    "bs4": "beautifulsoup4",
    "dateutil": "python-dateutil",
    "dotenv": "python-dotenv",
    "jwt": "PyJWT",
    "Crypto": "pycryptodome",
    "OpenSSL": "pyOpenSSL",
    "git": "GitPython",
    "serial": "pyserial",
    "MySQLdb": "mysqlclient",
    "attr": "attrs",
    "docx": "python-docx",
    "zmq": "pyzmq",
}


def unknown_program(failure: Failure, name: str) -> Finding | None:
    if "/" in name:
        return None if failure.is_remote else bad_interpreter(failure, name) or missing_file(failure, name)
    if (
        not failure.is_remote
        and os.path.isfile(failure.path(name))
        and os.access(failure.path(name), os.X_OK)
    ):
        fix = failure.replacing(name, f"./{name}")
        return Finding(f"`{name}` is in this directory, which is not on PATH.", fix)
    meant = None if len(name) < 2 or _WELL_KNOWN.fullmatch(name) else _closest(name, failure.commands)
    if f"{name}3" in failure.commands:
        meant = f"{name}3"
    if meant and name not in failure.commands:
        fix = failure.replacing(name, meant)
        return Finding(f"There is no command `{name}`. Did you mean `{meant}`?", fix)
    return Finding(f"There is no command `{name}`: it is not installed, or its folder is not on PATH.")


def suggested_word(failure: Failure, wrong: str, right: str) -> Finding:
    """The program itself said what was probably meant."""
    cause = f"`{wrong}` is not one of its subcommands. Did you mean `{right}`?"
    return Finding(cause, failure.replacing(wrong, right))


def windows_line_endings(failure: Failure, name: str = "") -> Finding | None:
    for word in [name] if name else _words(failure.command):
        start = _start_of(failure.path(word))
        # A script's later lines matter only if the shell is seen to trip over one.
        if re.match(rb"#![^\n]*\r\n", start) or (b"\r\n" in start and "\\r'" in "".join(failure.lines)):
            return Finding(
                f"`{word}` has Windows (CRLF) line endings, so each line ends in a stray carriage return.",
                f"{_EDIT} 's/\\r$//' {_operand(word)} && {failure.command}",
            )
    return None


def bad_interpreter(failure: Failure, name: str) -> Finding | None:
    shebang = re.match(r"#!\s*(\S+)", os.fsdecode(_start_of(failure.path(name))))
    if not shebang or os.path.exists(shebang[1]):
        return None
    cause = f"The shebang of `{name}` names the interpreter `{shebang[1]}`, which does not exist."
    program, path = os.path.basename(shebang[1]), failure.variables.get("PATH", "")
    meant = shutil.which(program, path=path) or shutil.which(f"{program}3", path=path)
    if not (meant and re.fullmatch(r"[\w/.-]+", meant)):
        return Finding(cause, f"head -n 1 {_operand(name)}")
    return Finding(f"{cause} There is `{meant}`.", f"{_EDIT} '1s|^#! *[^ ]*|#!{meant}|' {_operand(name)}")


def not_executable(failure: Failure, name: str) -> Finding | None:
    path = failure.path(name)
    if not os.path.isfile(path) or os.stat(path).st_mode & 0o111:
        return None
    return Finding(
        f"Permission denied: `{name}` is not executable.", f"chmod +x {_operand(name)} && {failure.command}"
    )


def permission_denied(failure: Failure, name: str) -> Finding | None:
    if name not in failure.command and not os.path.lexists(failure.path(name)) and name[0] != "/":
        return None
    while not os.path.lexists(failure.path(name)) and name not in (".", "/"):
        name = os.path.dirname(name) or "."
    return Finding(
        f"Permission denied: your user lacks the access that this needs to `{name}`. See who has it.",
        f"ls -ld {_operand(name)}",
    )


def missing_file(failure: Failure, name: str) -> Finding | None:
    # It may have been looked for on another machine, in a container, or after a cd.
    elsewhere = re.search(
        r"(?:^|[\s;&|(])(?:ssh|scp|docker|podman|kubectl|chroot)\s|\b(?:cd|pushd) .*[;&]", failure.command
    )
    is_named = os.path.basename(name.rstrip("/")) in failure.command.replace("\\", "")
    if elsewhere or "\ufeff" in name or os.path.lexists(failure.path(name)):
        return None
    if not is_named:
        return Finding(f"It looked for `{name}`, which does not exist.") if re.search(r"[./]", name) else None
    if failure.replacing(name.removeprefix(failure.directory + "/"), "_"):  # the program made it absolute
        name = name.removeprefix(failure.directory + "/")
    folder, missing, rest = *os.path.split(name.rstrip("/")), ""
    while folder and not os.path.lexists(failure.path(folder)):
        (folder, missing), rest = os.path.split(folder), f"/{missing}{rest}"
    try:
        neighbours = os.listdir(failure.path(folder))
    except OSError:
        return None
    cause = f"`{os.path.join(folder, missing)}` does not exist."
    same_letters = (entry for entry in neighbours if entry.lower() == missing.lower())
    # A name that is close to one already deleted is no reason to delete it too.
    destroys = re.search(r"\b(?:rm|rmdir|shred|unlink|truncate)\s", failure.command)
    if not destroys and (meant := next(same_letters, None) or _closest(missing, neighbours)):
        path = os.path.join(folder, meant) + rest
        if fix := failure.replacing(name, path):
            return Finding(f"{cause} Did you mean `{path}`?", fix)
    return Finding(f"{cause} See what is there.", f"ls -la {_operand(folder or '.')}")


def python_module(failure: Failure, name: str) -> Finding | None:
    top = name.partition(".")[0]
    if top != name or top in sys.stdlib_module_names or top[0] == "_":
        return Finding(f"This Python has no module `{name}`; it may belong to another version or package.")
    if os.path.exists(failure.path(top)) or os.path.exists(failure.path(f"{top}.py")):
        return Finding(f"`{top}` is in this directory, but the directory is not on Python's import path.")
    used = re.search(r"(?:^|\s)([\w./-]*python[\d.]*)\s", failure.command)
    if not failure.variables.get("VIRTUAL_ENV") and not (used and "/" in used[1]):
        for folder in (".venv", "venv"):
            if glob.glob(f"{folder}/lib/*/site-packages/{top}*", root_dir=failure.directory):
                fix = failure.replacing(used[1], f"{folder}/bin/python") if used else ""
                return Finding(
                    f"The Python module `{top}` is installed in `{folder}`, which is not active.", fix
                )
    cause = f"The Python module `{top}` is not installed for this interpreter."
    if meant := _closest(top, sys.stdlib_module_names) if len(top) > 3 and top not in _PACKAGES else None:
        # No card: strangers publish packages under misspelt names.
        return Finding(f"{cause} Check its spelling: it is close to `{meant}`.")
    return Finding(cause, f"{used[1] if used else 'python3'} -m pip install {_PACKAGES.get(top, top)}")


def node_module(failure: Failure, name: str) -> Finding | None:
    if name[0] in "./":
        return Finding(f"Node cannot find the file `{name}`.")
    package = re.match(r"(?:@\w[\w.-]*/)?\w[\w.-]*", name)
    if not package or os.path.exists(failure.path(f"node_modules/{package[0]}")):
        return None
    if f'"{package[0]}"'.encode() in _start_of(failure.path("package.json")):
        locks = {"pnpm": "pnpm-lock.yaml", "yarn": "yarn.lock"}
        tool = next((tool for tool, lock in locks.items() if os.path.exists(failure.path(lock))), "npm")
        return Finding(
            f"The Node module `{package[0]}` is in package.json, but not installed.", f"{tool} install"
        )
    return Finding(f"The Node module `{package[0]}` is not installed.", f"npm install {package[0]}")


def port_in_use(failure: Failure) -> Finding:
    said = [line for line in failure.lines if re.search(r"(?i)in use|already allocated", line)]
    named = re.findall(
        r"(?i)(?:[\d\]:t*]:|port |tcp :|', )(\d{2,5})\b", re.sub(r"\d\d:\d\d:\d\d", "", " ".join(said))
    )
    given = re.findall(
        r"(?i)(?:port[= ]|-p ?|(?:http\.server|runserver) (?:.* )?|-l |(?:\d|host):)(\d{2,5})\b(?!\.)",
        failure.command,
    )
    if len(ports := set(named or given)) != 1:
        return Finding("The port is already in use: another process listens on it.", _listeners(failure, ""))
    (port,) = ports
    return Finding(
        f"Port {port} is already in use: another process listens on it.", _listeners(failure, port)
    )


def _listeners(failure: Failure, port: str) -> str:
    if shutil.which("ss", path=failure.variables.get("PATH", "")):
        return f"ss -ltnp 'sport = :{port}'" if port else "ss -ltnp"
    return f"lsof -nP -iTCP{port and ':'}{port} -sTCP:LISTEN"


def _closest(word: str, names: Iterable[str]) -> str | None:
    from rapidfuzz import process  # only a typo pays for the import
    from rapidfuzz.distance import OSA

    matches = process.extract(
        word, set(names) - {word}, scorer=OSA.distance, score_cutoff=1 if len(word) < 6 else 2, limit=None
    )
    ranked = sorted(
        (distance, sorted(name) != sorted(word), not _EVERYDAY.fullmatch(name), name)
        for name, distance, _ in matches
    )
    return ranked[0][-1] if ranked else None


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command)[:10]
    except ValueError:
        return []


def _operand(path: str) -> str:
    return shlex.quote(f"./{path}" if path.startswith("-") else path)


def _start_of(path: str) -> bytes:
    if os.path.isfile(path):  # never a pipe, which would wait
        with contextlib.suppress(OSError), open(path, "rb") as file:
            return file.read(1 << 16)
    return b""
