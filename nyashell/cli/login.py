"""nyashell login: becoming the login shell in a way that cannot lock anyone out."""

import argparse
import os
import pwd
import re
import shlex
import shutil
import subprocess
import sys
from importlib import resources
from pathlib import Path
from typing import NamedTuple

from nyashell.cli.status import CommandError, Status
from nyashell.shell.process import NoShellError, find_real_shell, launcher_setting

#: Root's, and outside the home folder: losing a user's files or a virtualenv must not lose the shell.
LAUNCHERS = Path("/usr/local/libexec/nyashell")
SHELLS = Path("/etc/shells")


class _Step(NamedTuple):
    description: str
    command: list[str]
    stdin: str | None = None
    as_root: bool = True


def main(arguments: argparse.Namespace) -> int:
    try:
        account = pwd.getpwuid(os.getuid())
        real = os.path.abspath(find_real_shell(arguments.shell))
    except KeyError:
        raise CommandError("your user has no entry in the password database") from None
    except NoShellError as error:
        raise CommandError(str(error), Status.USAGE) from None
    previous = launcher_setting(account.pw_shell, "previous")
    if arguments.action == "launcher":
        print(_launcher_text(real, previous or account.pw_shell), end="")
    elif arguments.action == "install":
        _carry_out(_install_steps(account, real, previous), arguments.yes)
        print("Log in from another terminal to try it. `nyashell login uninstall` undoes this.")
    elif previous:
        _carry_out(
            _uninstall_steps(account, previous if os.access(previous, os.X_OK) else real), arguments.yes
        )
    else:
        print(f"Your login shell is {account.pw_shell}, not nyashell; there is nothing to undo.")
    return Status.DONE


def _launcher_text(real: str, previous: str) -> str:
    values = {"REAL": real, "PREVIOUS": previous or "/bin/sh", "PYTHON": sys.executable}
    template = resources.files("nyashell.cli").joinpath("launcher.sh").read_text(encoding="utf-8")
    return re.sub(r"@([A-Z]+)@", lambda found: shlex.quote(values[found[1]]), template)


def _install_steps(account: pwd.struct_passwd, real: str, previous: str | None) -> list[_Step]:
    # Named after the real shell, because tools guess the dialect from the name in $SHELL.
    launcher = str(LAUNCHERS / account.pw_name / os.path.basename(real))
    # Renamed into place: the launcher may be in use, and a full disk must not leave half of it.
    write = 'umask 022; mkdir -p "${1%/*}" && cat >"$1.new" && chmod 755 "$1.new" && mv "$1.new" "$1"'
    text = _launcher_text(real, previous or account.pw_shell)
    steps = [
        _Step(f"Write the launcher {launcher}, which wraps {real}", _script(write, launcher), text),
        _Step("Test it", [launcher, "-c", "exit 0"], as_root=False),
        _Step(
            f"Add it to {SHELLS}",
            _script(
                'grep -qxF -- "$1" "$2" || { [ -z "$(tail -c 1 "$2")" ] || echo; echo "$1"; } >>"$2"',
                launcher,
                str(SHELLS),
            ),
        ),
        _change_shell(account, launcher),
    ]
    return steps + (_removal_steps(account.pw_shell) if previous and account.pw_shell != launcher else [])


def _uninstall_steps(account: pwd.struct_passwd, previous: str) -> list[_Step]:
    return [_change_shell(account, previous), *_removal_steps(account.pw_shell)]


def _change_shell(account: pwd.struct_passwd, shell: str) -> _Step:
    return _Step(f"Make {shell} the login shell of {account.pw_name}", ["chsh", "-s", shell, account.pw_name])


def _removal_steps(launcher: str) -> list[_Step]:
    unlist = 'cp -p "$2" "$2.new" && { grep -vxF -- "$1" "$2" >"$2.new"; [ $? -le 1 ]; } && mv "$2.new" "$2"'
    return [
        _Step(f"Remove {launcher} from {SHELLS}", _script(unlist, launcher, os.path.realpath(SHELLS))),
        # Sessions that are still open have this path in $SHELL, so it must go on working.
        _Step(
            "Replace the launcher with a link to the real shell",
            ["ln", "-sf", launcher_setting(launcher, "real") or "/bin/sh", launcher],
        ),
    ]


def _script(text: str, *arguments: str) -> list[str]:
    return ["/bin/sh", "-c", text, "sh", *arguments]


def _carry_out(steps: list[_Step], agreed: bool) -> None:
    elevate = [] if os.geteuid() == 0 else [shutil.which("sudo") or shutil.which("doas") or ""]
    if elevate == [""]:
        raise CommandError(f"changing {SHELLS} needs root, and neither sudo nor doas is installed")
    if not agreed:
        print(f"This will{f', through {elevate[0]}' if elevate else ''}:")
        print("\n".join(f"  {number}. {step.description}" for number, step in enumerate(steps, start=1)))
        _ask_to_go_on()
    for step in steps:
        print(f"{step.description} ...", flush=True)
        command = elevate * step.as_root + step.command
        try:
            failed = subprocess.run(command, input=step.stdin, text=True, check=False).returncode
        except OSError as error:
            raise CommandError(f"cannot run {command[0]}: {error.strerror}") from None
        if failed:
            now = pwd.getpwuid(os.getuid()).pw_shell
            raise CommandError(f"that step failed; your login shell is {now}")


def _ask_to_go_on() -> None:
    try:
        answer = input("Go on? [y/N] ")
    except EOFError:
        raise CommandError("nobody answered; pass --yes to go on without asking") from None
    if answer.strip().lower() not in ("y", "yes"):
        raise CommandError("nothing was changed")
