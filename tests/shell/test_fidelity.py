"""The plain shell is the oracle: the same keys give the same screen, status and history."""

import re

import pytest

from tests.support.home import NYASHELL

COMMON = [
    "mkdir -p 'sub 猫' && cd 'sub 猫'",
    "export A=1 B='two words'",
    "sh -c 'echo $A $B'",
    "alias hi='echo hello'",
    "hi there",
    "printf 'no newline\\n'; sh -c 'exit 4'",
    "echo STATUS",
    "",
    "echo STATUS",
    "false | true",
    "yes | head -1",
    "file-that-is-missing",
    "echo STATUS",
    "touch $(printf 'caf\\351'); ls -b",
    "rm ./caf*; rmdir ../sub*; ls; echo STATUS",
    "cd",
    " echo hidden",
    "echo one \\\rtwo",
    "jobs",
    "env | grep -c -e ZDOTDIR -e NYASHELL_N -e NYASHELL_HO",
]
POSIX = [
    'greet() { echo "hey $1"; return 4; }',
    "greet you",
    "echo $? $_",
    "echo !!",
    "echo !$",
    "^echo^printf '%s\\n'",
    "!nope",
    "! false",
    "!ec",
    "fi",
    "echo $?",
    'echo "$PS1"',
    "cat <<E\r\x1b[200~\ta $A\x1b[201~\rE",
]
OWN = {
    "bash": [
        *POSIX,
        "false | true",
        'echo "${PIPESTATUS[@]}"',
        "shopt -p inherit_errexit; set -o | grep posix; echo $HISTFILE ${ENV-unset}",
    ],
    "zsh": [*POSIX, "false | true", "echo $pipestatus", "setopt; echo $HISTFILE ${ZDOTDIR-unset}"],
    "fish": [
        "false | true",
        "echo $pipestatus",
        "for n in 1 2\recho $n\rend",
        "functions fish_prompt | tail -3",
    ],
}
HISTORY = {
    "bash": ("HISTCONTROL=ignorespace", ".bash_history"),
    "zsh": ("HISTFILE=~/.history SAVEHIST=99 HISTSIZE=99; setopt hist_ignore_space", ".history"),
    "fish": ("set -g fish_autosuggestion_enabled 0", ".data/fish/fish_history"),
}


def test_a_session_matches_the_plain_shell(home, shell):
    setting, history = HISTORY[shell]
    home.add_to_rc(setting)
    home.configure("[guard]\nenabled = false\n")

    def session(program):
        terminal, seen = home.spawn(program), []
        for line in COMMON + OWN[shell]:
            rows = terminal.run(line.replace("STATUS", "$status" if shell == "fish" else "$?"))
            seen.append((line, rows[line.count("\r") :]))  # the prompt for a further line may differ
        terminal.send("sh -c 'exit 9'; exit\r")
        status = terminal.wait_for_exit()
        saved = (home.path / history).read_bytes()
        (home.path / history).unlink()
        # fish drops repeats from its file whenever it sees fit.
        return seen, status, set(re.findall(rb"- cmd: .*", saved)) if shell == "fish" else saved

    plain = session(home.env["SHELL"])
    assert plain[1] == 9
    assert "hi there" in str(plain[2])
    for ours, theirs in zip(session(NYASHELL), plain, strict=True):
        assert ours == theirs


@pytest.mark.parametrize("where", ["", "ZDOTDIR=~/conf"])
def test_zsh_files_see_their_own_zdotdir(home, where):
    home.use_shell("zsh")
    folder = "conf/" if where else ""
    home.write(".zshenv", where)
    home.write(f"{folder}.zshrc", (home.path / ".zshrc").read_text() + "source ${ZDOTDIR:-$HOME}/extra.zsh")
    home.write(f"{folder}extra.zsh", "alias hi='echo hello'")
    line = "hi ${ZDOTDIR-unset} ${HISTFILE-unset}"
    assert home.start().run(line) == home.spawn(home.env["SHELL"]).run(line)
