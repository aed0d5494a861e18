"""The coding agents as data, from kinds.toml."""

import functools
import os
import re
import shutil
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from nyashell.sessions.registry import SessionError

_INTERPRETER = re.compile(r"(node(js)?|bun|deno|python[\d.]*|(ba|da|z)?sh)", re.IGNORECASE)


class AgentError(SessionError):
    pass


class Kind(NamedTuple):
    name: str
    title: str
    programs: Sequence[str]  # the first one starts it
    packages: Sequence[str] = ()  # folders in the path of its script, when an interpreter runs it
    home: str = ""  # its settings; the paths below are relative to this
    home_variable: str = ""  # moves the home, which makes a profile
    profile_options: Sequence[str] = ()  # options that name a profile inside the home
    own_process_option: str = ""  # given if the installed version's --help names it
    model_option: str = "--model"
    prompt: Sequence[str] = ()  # arguments for a first prompt; without them it is typed in
    resume: Sequence[str] = ()  # arguments that open the conversation {id}, kept in {file}
    restorable: bool = False  # by automation.resume_agents
    session_files: str = ""  # a glob, for hooks that name no file
    session_check: Sequence[str] = ()  # arguments that fail if the conversation is gone
    working: Sequence[str] = ()  # patterns for the end of its screen
    blocked: Sequence[str] = ()
    skills: str = ""
    hooks_file: str = ""
    hooks: Sequence[str] = ()  # the events to register there
    plugin: Sequence[str] = ()  # a file in templates/, and where it goes
    status_line: bool = False
    after_install: Sequence[str] = ()

    def folder(self, environment: Mapping[str, str] = os.environ) -> str:
        config = environment.get("XDG_CONFIG_HOME") or "~/.config"
        chosen = environment.get(self.home_variable) or self.home.replace("$XDG_CONFIG_HOME", config)
        return os.path.abspath(os.path.expanduser(chosen))

    @property
    def is_installed(self) -> bool:
        return bool(shutil.which(self.programs[0]))


@functools.cache
def kinds() -> dict[str, Kind]:
    rows = tomllib.loads(Path(__file__).with_name("kinds.toml").read_text(encoding="utf-8"))
    return {name: Kind(name, **row) for name, row in rows.items()}


def kind_named(name: str) -> Kind:
    """By its name, title or program, in any letter case."""
    wanted = name.strip().lower().replace(" ", "-")
    for kind in kinds().values():
        if wanted in (kind.name, kind.title.lower().replace(" ", "-"), kind.programs[0]):
            return kind
    raise AgentError(f"no coding agent is called {name!r}; there are {', '.join(kinds())}")


def recognise(command_line: Sequence[str]) -> Kind | None:
    """The agent that a process is. A mere argument, as in ``vim claude``, makes none."""
    words = list(command_line[:1])
    if words and _INTERPRETER.fullmatch(os.path.basename(words[0])) and "-c" not in command_line[1:2]:
        words += [word for word in command_line[1:] if not word.startswith("-")][:1]
    for kind in kinds().values():
        if any(os.path.basename(word) in kind.programs for word in words):
            return kind
        if any(f"/{package}/" in word for word in words[1:] for package in kind.packages):
            return kind
    return None
