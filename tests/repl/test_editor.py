import re

from tests.support.home import NYASHELL


def test_the_first_start_explains_itself_in_three_lines_once(home):
    (home.data / "welcomed").unlink()
    assert [line.split()[0] for line in home.start().lines] == ["?", "!agent", ":help", "1$"]
    assert home.start().lines == ["1$"]


def test_the_line_is_highlighted(home):
    terminal = home.start()
    terminal.run("true")
    terminal.send('echo "text"')
    terminal.wait_for('echo "text"')
    row = terminal.screen.buffer[1]
    terminal.wait_until(lambda: len({row[0].fg, row[3].fg, row[10].fg}) == 3)


def test_no_color_is_honoured(home, provider):
    home.env["NO_COLOR"] = "1"
    provider.script("**Use** `this`:\n```sh\nrm -r keep\n```")
    terminal = home.spawn(NYASHELL)
    terminal.send('echo "text"\r? hi\r')
    terminal.wait_for_last_line("2$ rm -r keep")
    assert "high" in terminal.text
    codes = {code for found in re.findall(rb"\x1b\[([\d;]*)m", terminal.raw) for code in found.split(b";")}
    assert codes <= {b"", b"0", b"3"}  # italics set the offered card apart


def test_up_and_ctrl_r_offer_the_shells_history(home):
    home.write(".bash_history", "echo ancient\necho older\n")
    home.add_to_rc("HISTCONTROL=ignorespace")
    terminal = home.start()
    terminal.run("echo newer")
    terminal.run(" echo private")
    assert terminal.run("\x1b[A") == ["newer"]
    terminal.send("\x12anci\r\r")
    terminal.wait_for("\nancient\n")


def test_tab_uses_the_shells_completions(home):
    home.add_to_rc("demo() { echo got $1; }; complete -W 'alpha beta1 beta2' demo")
    home.write("some folder/inner", "found\n")
    terminal = home.start()
    terminal.send("cat som\t")
    terminal.wait_for_last_line("1$ cat some\\ folder/")
    terminal.send("\x15demo b\t")
    terminal.wait_for("beta2")
    terminal.send("\t\t\r\r")
    terminal.wait_for("got beta2")


def test_only_known_words_are_claimed(home, provider):
    terminal = home.start()
    assert terminal.run(": > made; ls made") == ["made"]
    assert "event not found" in terminal.run("!ag")[0]
    assert "command not found" in terminal.run(":helpful")[-1]
    assert any(":resume" in line for line in terminal.run(":help"))
    assert provider.requests == []


def test_each_command_becomes_a_block(home):
    terminal = home.start()
    terminal.run("true")
    terminal.run("")
    terminal.run("(exit 4)")
    rows = [line.split() for line in terminal.run(":blocks")]
    assert [(row[0], row[2], row[-1]) for row in rows] == [("1", "0", "true"), ("2", "4", "4)")]
