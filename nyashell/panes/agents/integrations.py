"""Installs and removes each agent's hooks, plugin and skill. Every change is planned before any is made."""

import contextlib
import hashlib
import json
import os
import shlex
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import appdirs

from nyashell.config import paths
from nyashell.panes.agents import hook_settings, jsonc
from nyashell.panes.agents.files import write_record, write_whole
from nyashell.panes.agents.kinds import AgentError, Kind, kinds

_TEMPLATES = Path(__file__).with_name("templates")
_NO_SETTINGS = "{}\n"


class Plan:
    """``changes`` maps a path to its new text, or to None to delete it."""

    def __init__(self) -> None:
        self.changes: dict[str, str | None] = {}
        self.conflicts: list[str] = []
        self._launcher = paths.data_file("agent-hook")
        # What uninstalling needs to know: the digests of our files, the files and folders that we made,
        # and the parts of each settings file that were there but empty.
        try:
            receipt = json.loads(Path(paths.data_file("integrations.json")).read_bytes())
        except (FileNotFoundError, ValueError):
            receipt = {}
        self._digests: dict[str, str] = receipt.get("digests", {})
        self._made: list[str] = receipt.get("made", [])
        self._kept: dict[str, list[str]] = receipt.get("kept", {})

    def install(self, kind: Kind) -> None:
        for path, text in self._own_files(kind):
            with self._checking(path):
                if (present := _read(path)) != text:
                    self._require_ours(path, present)
                    self._change(path, text)
                self._digests[path] = _digest(text)
        if kind.hooks_file:
            with self._checking(path := os.path.join(kind.folder(), kind.hooks_file)):
                before = _settings(path)
                after = hook_settings.with_hooks(before, kind, shlex.quote(self._launcher))
                self._kept.setdefault(path, hook_settings.empty_parts(before, kind))
                if after != before:
                    self._change(path, after)
        if kind.hooks_file or kind.plugin:
            with self._checking(self._launcher):
                if _read(self._launcher) != (script := _template("hook.sh", _hook_command())):
                    self._change(self._launcher, script)

    def uninstall(self, kind: Kind) -> None:
        for path, text in self._own_files(kind):
            with self._checking(path):
                present = _read(path)
                if present is not None and (present == text or path in self._digests):
                    if present != text:
                        self._require_ours(path, present)
                    self._change(path, None)
                self._digests.pop(path, None)
        if kind.hooks_file:
            with self._checking(path := os.path.join(kind.folder(), kind.hooks_file)):
                before = _settings(path)
                after = hook_settings.without_hooks(before, kind, self._kept.pop(path, []))
                if after != before:
                    self._change(path, None if after == _NO_SETTINGS and path in self._made else after)

    def apply(self) -> None:
        if self.conflicts:
            raise AgentError("nothing was changed, because of:\n  " + "\n  ".join(self.conflicts))
        try:
            for path, text in sorted(self.changes.items(), key=lambda change: change[0] != self._launcher):
                if text is None:
                    self._delete(path)
                else:
                    self._made += [
                        str(part) for part in (Path(path), *Path(path).parents) if not part.exists()
                    ]
                    write_whole(path, text, 0o700 if path == self._launcher else 0o600)
            if self.changes:
                receipt = {"digests": self._digests, "made": self._made, "kept": self._kept}
                write_record(paths.data_file("integrations.json"), dict(receipt))
        except OSError as error:
            raise AgentError(f"{error.filename or path}: {error.strerror}") from None

    def _delete(self, path: str) -> None:
        os.unlink(path)
        with contextlib.suppress(ValueError, OSError):  # up to the first folder that is not ours, or in use
            self._made.remove(path)
            while (path := os.path.dirname(path)) in self._made:
                os.rmdir(path)
                self._made.remove(path)

    def _own_files(self, kind: Kind) -> Iterator[tuple[str, str]]:
        if kind.skills:
            yield os.path.join(kind.folder(), kind.skills, "nyashell", "SKILL.md"), _template("SKILL.md")
        if kind.plugin:
            template, place = kind.plugin
            text = _template("send.js", json.dumps(self._launcher)) + _template(template)
            yield os.path.join(kind.folder(), place), text

    def _require_ours(self, path: str, present: str | None) -> None:
        if present is not None and self._digests.get(path) != _digest(present):
            whose = "was edited" if path in self._digests else "is not nyashell's"
            raise AgentError(f"this file {whose}; move it aside first")

    def _change(self, path: str, text: str | None) -> None:
        real = Path(os.path.realpath(path))
        folder = next(part for part in real.parents if part.exists())
        if not os.access(folder, os.W_OK) or (real.exists() and not real.stat().st_mode & 0o200):
            raise AgentError("it is read-only")
        self.changes[path] = text

    @contextlib.contextmanager
    def _checking(self, path: str) -> Iterator[None]:
        try:
            yield
        except (jsonc.JsoncError, AgentError) as error:
            self.conflicts.append(f"{path}: {error}")
        except OSError as error:
            self.conflicts.append(f"{path}: {error.strerror}")
        except UnicodeError:
            self.conflicts.append(f"{path}: it is not UTF-8 text")


def found_agents() -> list[Kind]:
    """Those with a program on PATH or, as an alias may hide the program, with hooks and a home."""
    return [
        kind
        for kind in kinds().values()
        if kind.is_installed or ((kind.hooks or kind.plugin) and os.path.isdir(kind.folder()))
    ]


def plan_for(agents: Iterable[Kind], *, installing: bool) -> Plan:
    plan = Plan()
    for kind in agents:
        (plan.install if installing else plan.uninstall)(kind)
    return plan


def parts_of(kind: Kind) -> list[str]:
    parts = {"hooks": kind.hooks, "plugin": kind.plugin, "status line": kind.status_line}
    return [name for name, present in (parts | {"skill": kind.skills}).items() if present]


def state_of(kind: Kind) -> tuple[str, list[str]]:
    """A word for how far it is installed, and the conflicts that stand in the way."""
    if not parts_of(kind):
        return "nothing to install", []
    missing = plan_for([kind], installing=True)
    if missing.conflicts:
        return "conflict", missing.conflicts
    if not missing.changes:
        return "installed", []
    return "outdated" if plan_for([kind], installing=False).changes else "not installed", []


def _hook_command() -> str:
    """With the folders named here, Python can skip its own search for them."""
    folders = [str(Path(__file__).parents[3]), str(Path(appdirs.__file__).parent)]
    code = f"import sys; sys.path += {folders!a}; from {__package__}.hook import main; main()"
    return shlex.join([sys.executable, "-I", "-S", "-c", code])


def _template(name: str, program: str = "") -> str:
    return (_TEMPLATES / name).read_text(encoding="utf-8").replace("PROGRAM", program)


def _read(path: str) -> str | None:
    try:
        return Path(path).read_bytes().decode()  # a BOM and CRLF are written back as they were
    except FileNotFoundError:
        return None


def _settings(path: str) -> str:
    text = _read(path) or ""
    return text if text.strip("\ufeff \t\r\n") else _NO_SETTINGS


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
