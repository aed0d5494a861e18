"""Starts a shell on a host, with our hooks if it is bash or zsh. Every call blocks."""

import fnmatch
import os
import shlex
from importlib import resources
from typing import NamedTuple

import paramiko
import paramiko.agent

from nyashell.remote.connection import Connection
from nyashell.remote.errors import RemoteError
from nyashell.shell.bash import Bash
from nyashell.shell.dialect import dialect_for
from nyashell.shell.protocol import ShellProtocol

_HOOK_FILES = ("relaunch.sh", "bash/hooks.bash", "zsh/hooks.zsh", "zsh/.zshenv")
# A shell reads its start-up code only from files. These last until this script's input closes, so
# they go even if the connection drops.
_STAGE = """{{
umask 077
folder=
trap 'rm -rf "$folder"' EXIT
trap exit HUP PIPE TERM
for parent in "${{XDG_RUNTIME_DIR-}}" "${{TMPDIR:-/tmp}}" /dev/shm; do
    [ -n "$parent" ] && folder=$(mktemp -d "$parent/nyashell.XXXXXX") && mkdir "$folder/bash" "$folder/zsh" &&
        {writes} && break
    rm -rf "$folder"
    folder=
done 2>/dev/null
system=$( (. /etc/os-release && echo " ($PRETTY_NAME)") 2>/dev/null)
printf '\\n%s\\t%s\\t%s\\t%s\\t%s\\n' {nonce} "$folder" "$SHELL" "$(command -v bash)" "$(uname -s)$system"
read -r _
exit
}}
"""


class Started(NamedTuple):
    channel: paramiko.Channel
    protocol: ShellProtocol
    system: str
    staging: paramiko.Channel  # closing this removes the hook files


def start_shell(connection: Connection, size: os.terminal_size, *, hooks_required: bool) -> Started:
    """With ``hooks_required``, bash stands in for a login shell that cannot be wrapped."""
    nonce = os.urandom(8).hex()
    staging = connection.channel()
    with connection.translating_errors():
        folder, login_shell, bash, system = _stage_hooks(connection, staging, nonce)
        wrappable = os.path.basename(login_shell).startswith(("bash", "zsh"))
        shell = login_shell if wrappable else bash * hooks_required
        protocol = ShellProtocol(dialect_for(shell) or Bash(), nonce)
        if not shell:
            protocol.plain_reason = f"the shell on {connection.name} is not bash or zsh"
        elif not folder:
            protocol.plain_reason = f"{connection.name} has no writable temporary folder for the hooks"
        if protocol.plain_reason and hooks_required:
            staging.close()
            raise RemoteError(f"cannot run commands there: {protocol.plain_reason}")
        channel = _terminal(connection, size)
        if protocol.plain_reason:
            channel.invoke_shell()
        else:
            words = ["env", f"NYASHELL_NONCE={nonce}", "/bin/sh", f"{folder}/relaunch.sh", shell, "--login"]
            channel.exec_command(f"exec {shlex.join(words)}")
    return Started(channel, protocol, system, staging)


def _stage_hooks(connection: Connection, channel: paramiko.Channel, nonce: str) -> list[str]:
    """Returns the folder, the login shell, where bash is, and the system; each empty if there is none."""
    texts = {
        name: resources.files("nyashell.shell").joinpath(name).read_text("utf-8") for name in _HOOK_FILES
    }
    writes = " && ".join(f'printf %s {shlex.quote(text)} >"$folder/{name}"' for name, text in texts.items())
    channel.settimeout(connection.timeout)
    try:
        channel.exec_command("exec /bin/sh")
        channel.sendall(_STAGE.format(writes=writes, nonce=nonce).encode())
        for line in channel.makefile("rb"):  # a start-up file may print first
            tag, *facts = os.fsdecode(line).rstrip("\n").split("\t")
            if tag == nonce and len(facts) == 4:
                return facts
    except (OSError, paramiko.SSHException):
        if not connection.is_open:
            raise
    return [""] * 4  # it is no Unix, or its account has a forced command


def _terminal(connection: Connection, size: os.terminal_size) -> paramiko.Channel:
    host, channel = connection.host, connection.channel()
    patterns = " ".join(host.options.get("sendenv", ())).split()
    names = {name for pattern in patterns for name in fnmatch.filter(host.environment, pattern)}
    settings = (setting.partition("=") for setting in host.options.get("setenv", ()))
    variables = {name: host.environment[name] for name in names} | {
        name: value for name, _, value in settings
    }
    for name, value in variables.items():
        channel.set_environment_variable(name, os.fsencode(value))
    if host.allows("forwardagent"):
        paramiko.agent.AgentRequestHandler(channel)
    channel.get_pty(variables.get("TERM") or host.environment.get("TERM", "xterm"), size.columns, size.lines)
    return channel
