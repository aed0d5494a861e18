"""With no model, real failures of real programs are diagnosed."""

import pytest


@pytest.mark.parametrize(
    ("line", "cause", "card"),
    [
        ("gerp x notes.txt", "Did you mean grep?", "grep x notes.txt"),
        ("echo a | srot", "Did you mean sort?", "echo a | sort"),
        ("./deploy.sh now", "is not executable", "chmod +x ./deploy.sh && ./deploy.sh now"),
        ("cat ntoes.txt", "does not exist", "cat notes.txt"),
        ("ls 'My Dosc/a.txt'", "does not exist", "ls My\\ Docs/a.txt"),
        ("cd ~/NOTES.txt", "does not exist", "cd ~/notes.txt"),
        ("head nothing-like-it", "does not exist", "ls -la ."),
    ],
)
def test_common_failures_get_a_cause_a_card_and_a_hint(home, line, cause, card):
    home.write("notes.txt", "")
    home.write("My Docs/a.txt", "")
    home.write("deploy.sh", "echo deployed")
    terminal = home.start(columns=200)
    terminal.run(line)
    terminal.send("?\r")
    terminal.wait_for_last_line(f"2$ {card}")
    assert cause in " ".join(terminal.lines)
    assert "OPENAI_API_KEY" in terminal.lines[-2]


def test_an_unknown_failure_gets_no_guess(home):
    terminal = home.start()
    terminal.run("(exit 9)")
    assert terminal.run("? why")[0] == "It exited with status 9. Finding out why needs a model."


def test_the_agent_says_that_it_needs_a_model(home):
    assert "the agent needs a model" in home.start().run("!agent tidy up")[0]


def test_each_shell_words_its_failures_differently(home, shell):
    home.write("deploy.sh", "echo deployed")
    terminal = home.start(columns=200)
    for line, card in [("gerp x", "grep x"), ("./deploy.sh", "chmod +x ./deploy.sh && ./deploy.sh")]:
        terminal.run(line)
        terminal.send("?\r")
        terminal.wait_until(lambda card=card: terminal.lines[-1].endswith(f"$ {card}"), card)
        terminal.send("\x03")
