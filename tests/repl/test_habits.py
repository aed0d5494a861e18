"""Prompts, keys and terminal features that people bring with them."""

import os
import re
import signal
import subprocess

import pytest

from tests.support.home import NYASHELL, require

RIGHT = {"zsh": "RPROMPT='%F{red}right%f'", "fish": "function fish_right_prompt; echo right; end"}
LATE = {
    "marked": "late=early; PS1='$late'$'\\n'$PS1; TRAPUSR1() { late=later; zle reset-prompt }",
    "assigned": "rest=$PS1; PS1=early$'\\n'$rest; TRAPUSR1() { PS1=later$'\\n'$rest; zle .reset-prompt }",
    "fish": "functions -c fish_prompt rest; set late early; function fish_prompt; echo $late; rest; end\n"
    "function on_signal -s USR1; set late later; commandline -f repaint; end",
}
WIDGETS = {
    "bash": """pick() { read -r -p 'pick: ' p; READLINE_LINE="echo $p $READLINE_LINE"; READLINE_POINT=5; }
bind -x '"\\C-r": pick'""",
    "zsh": """pick() { local p=$(sh -c 'printf "pick: " >&2; head -c 4' </dev/tty)
BUFFER="echo $p $BUFFER" CURSOR=5 }
zle -N pick; bindkey '^R' pick""",
    "fish": """function pick; printf 'pick: '; set p (head -c 4 </dev/tty | string trim)
commandline -r "echo $p "(commandline); commandline -C 5; end; bind \\cr pick""",
}


@pytest.mark.parametrize("name", RIGHT)
def test_the_right_prompt_gives_way_to_the_line(home, name):
    home.use_shell(name)
    home.add_to_rc(RIGHT[name])
    terminal = home.spawn(NYASHELL, columns=40)
    terminal.wait_for_last_line("1$" + "right".rjust(37))
    terminal.send("x" * 33)
    terminal.wait_for_last_line("1$ " + "x" * 33)


@pytest.mark.parametrize("kind", LATE)
def test_a_prompt_that_changes_later_is_redrawn_in_place(home, kind):
    home.use_shell("fish" if kind == "fish" else "zsh")
    home.add_to_rc(LATE[kind])
    terminal = home.start()
    terminal.run("echo one")
    terminal.send("typed")
    terminal.wait_for("typed")
    next(process for process in terminal.processes() if process.name() == home.shell).send_signal(
        signal.SIGUSR1
    )
    terminal.wait_until(lambda: terminal.lines == ["early", "1$ echo one", "one", "later", "2$ typed"])


def test_colour_resets_and_focus_reports_under_tmux_leave_no_text(home):
    home.use_shell("fish")
    home.env |= {"TERM": "screen-256color", "TMUX": f"{home.path}/none,1,0"}
    home.add_to_rc("function fish_prompt; echo -n (set_color red)$prompts(set_color normal)'$ '; end")
    terminal = home.start()
    terminal.run("true")
    terminal.send("\x1b[O\x1b[Iecho")
    terminal.wait_for_last_line("2$ echo")
    assert b"\x1b[?1004h" not in terminal.raw


def test_titles_and_a_tab_in_the_prompt_take_their_true_width(home):
    home.add_to_rc(r"PS1='\[\e]0;\u\a\]\[\e]7;x\a\]a'$'\t''$((++prompts))$ '")
    terminal = home.spawn(NYASHELL)
    terminal.send("true\rtyped")
    terminal.wait_for_last_line("a       2$ typed")


def test_a_terminal_that_the_shell_does_not_know_gets_no_blank_lines(home, shell):
    home.env["TERM"] = "xterm-unheard"
    terminal = home.start()
    assert terminal.run("echo one") == ["one"]
    assert terminal.run("echo two") == ["two"]


def test_a_dumb_terminal_gets_the_plain_shell(home):
    home.env["TERM"] = "dumb"
    terminal = home.start()
    assert "without the guard" in terminal.text
    assert terminal.run("echo one") == ["one"]


def test_history_suggests_in_grey_and_only_right_accepts(home, shell):
    terminal = home.start()
    terminal.run("echo first second")
    terminal.send("echo f")
    terminal.wait_for_last_line("2$ echo first second")
    assert terminal.screen.buffer[2][12].fg == "brightblack"
    terminal.send("\r")
    terminal.wait_for("2$ echo f\nf\n")
    assert terminal.run("echo fi\x1b[C") == ["first second"]


def test_up_matches_what_is_typed(home, shell):
    terminal = home.start()
    terminal.run("echo one")
    terminal.run("true")
    assert terminal.run("ec\x1b[A") == ["one"]


def test_the_users_own_widget_edits_the_line(home, shell):
    home.add_to_rc(WIDGETS[shell])
    terminal = home.start()
    terminal.send("tail\x12")
    terminal.wait_for("pick:")
    terminal.send("abc\r")
    terminal.wait_for("echo abc")
    terminal.send("X\r")
    terminal.wait_until(lambda: "Xabc tail" in terminal.lines)


def test_a_readline_macro_types_its_text(home):
    home.write(".inputrc", '"\\eg": "echo macro\\n"\n')
    terminal = home.start()
    terminal.send("\x1bg")
    terminal.wait_for("\nmacro\n")


def test_a_line_that_a_widget_accepts_meets_the_guard(home, keep):
    home.use_shell("zsh")
    home.add_to_rc("go() { BUFFER='rm -rf keep'; zle accept-line }; zle -N go; bindkey '\\eg' go")
    terminal = home.start()
    terminal.send("\x1bg")
    terminal.answer("n")
    assert keep.exists()


def test_the_line_can_be_edited_in_the_editor(home, shell):
    home.stub("edit", 'line=$(cat "$1"); echo "$line edited" >"$1"')
    home.env["EDITOR"] = "edit"
    terminal = home.start()
    terminal.send("echo was\x18\x05")
    terminal.wait_for("echo was edited")
    terminal.send("\r")
    terminal.wait_for("\nwas edited\n")


def test_completions_defined_in_the_rc_are_offered(home, shell):
    rules = {
        "bash": "complete -W 'alpha beta' demo",
        "zsh": "autoload compinit; compinit -D; _demo() { compadd alpha beta }; compdef _demo demo",
        "fish": "complete -c demo -fa 'alpha beta'",
    }
    home.stub("demo", "echo got $1")
    home.add_to_rc(rules[shell])
    terminal = home.start()
    terminal.send("demo a\t")
    terminal.wait_for_last_line("1$ demo alpha")


def test_a_name_that_is_not_utf8_completes(home, shell):
    home.write(os.fsdecode(b"caf\xe9.txt"), "found\n")
    terminal = home.start()
    terminal.send("cat caf\t")
    terminal.wait_for("txt")
    terminal.send("\r")
    terminal.wait_for("\nfound\n")


def test_abbreviations_expand_before_the_guard_sees_them(home, keep):
    home.use_shell("fish")
    home.add_to_rc("abbr -a e 'echo said'; abbr -a wipe 'rm -rf keep'; abbr -a one two; abbr -a two wipe")
    terminal = home.start()
    terminal.send("e e\r")
    terminal.wait_for("1$ echo said e\nsaid e\n")
    assert "two" in terminal.run("one")[0]
    terminal.send("wipe\r")
    terminal.answer("n")
    assert keep.exists()


def test_vi_mode_follows_the_shell(home, shell):
    home.add_to_rc(
        {
            "bash": "set -o vi",
            "zsh": "bindkey -v",
            "fish": "fish_vi_key_bindings; function fish_mode_prompt; end",
        }[shell]
    )
    assert home.start().run("cho vi\x1b0ie") == ["vi"]


def test_terminals_get_the_standard_marks(home, shell):
    terminal = home.start()
    terminal.run("mkdir 'a b'; cd 'a b'; echo o''ut; false")
    marks = [
        b"out",
        b"\x1b]133;D;1\a",
        f"{home.path}/a%20b\a".encode(),
        b"\x1b]133;A\a",
        b"2$",
        b"\x1b]133;B\a",
    ]
    terminal.wait_until(lambda: terminal.raw.rfind(marks[-1]) > terminal.raw.rfind(b"133;D"))
    after = terminal.raw.rpartition(b"\x1b]133;C\a")[2]
    assert re.search(b".*".join(map(re.escape, marks)), after, re.DOTALL)  # fish 4 sends some of them too


def test_no_cursor_query_is_sent(home, shell):
    terminal = home.start()
    terminal.run("true")
    assert b"\x1b[6n" not in terminal.raw


def test_wide_characters_keep_the_cursor_in_place(home):
    home.add_to_rc("PS1='🐱 日本語 '$PS1")
    terminal = home.spawn(NYASHELL, columns=30)
    terminal.wait_for("1$")
    terminal.send("echo 猫猫猫猫猫猫猫end" + "\x1b[D" * 4 + "!")
    terminal.wait_for("!猫end")
    assert (terminal.screen.cursor.y, terminal.screen.cursor.x) == (1, 1)
    terminal.send("\x7f-\r")
    terminal.wait_for("\n猫猫猫猫猫猫-猫end\n")


def test_resizing_leaves_one_copy_of_the_line(home):
    terminal = home.start(columns=120)
    terminal.run("echo earlier")
    terminal.send("x" * 150)
    terminal.wait_until(lambda: terminal.text.count("x") == 150)
    for columns in (50, 120):
        terminal.resize(24, columns)
        terminal.wait_until(
            lambda: terminal.text.count("x") == 150 and columns in map(len, terminal.lines[2:3])  # noqa: B023
        )
    assert terminal.lines[:2] == ["1$ echo earlier", "earlier"]


@pytest.fixture
def tmux(home):
    program = require("tmux")

    def tmux(*arguments):
        command = [program, "-S", home.path / "tmux", "-f", os.devnull, *arguments]
        return subprocess.run(command, env=home.env, cwd=home.path, capture_output=True, text=True).stdout

    tmux("new-session", "-d", "-x", "120", "-y", "24", NYASHELL)
    yield tmux
    tmux("kill-server")


def test_tmux_knows_the_directory_and_reflows_one_copy(home, tmux):
    wait_until = home.spawn("cat").wait_until

    def screen():
        return tmux("capture-pane", "-p", "-S", "-")

    def directory():
        return tmux("display", "-p", "#{pane_current_path}").strip()

    home.write("sub/file", "")
    tmux("send-keys", "cd sub; cat", "Enter")
    wait_until(lambda: directory() == str(home.path / "sub"))
    tmux("send-keys", "C-d")
    wait_until(lambda: "2$" in screen())
    tmux("send-keys", "cd ..; echo earlier", "Enter")
    wait_until(lambda: "3$" in screen())
    tmux("send-keys", "x" * 150)
    wait_until(lambda: directory() == str(home.path) and screen().count("x") == 150)
    for columns in (50, 120):
        tmux("resize-window", "-x", str(columns))
        tmux("send-keys", "y")
        wait_until(lambda: "y" * (1 + (columns == 120)) in screen())  # noqa: B023
    assert screen().count("x") == 150
    assert "\nearlier\n3$ x" in screen()
