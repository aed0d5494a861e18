"""Types lines at random moments around a short command, and checks what became of each."""

import time


def race(home, chance, count):
    """Returns the numbers of the lines that were lost or doubled, and the lines that ran unchecked.

    The plain shell would run `:name x` as a program, so a line that slipped past the editor shows.
    Ctrl-C may discard what was typed before it, but nothing after it.
    """
    home.stub(":name", f'echo "$1" >>{home.path}/unchecked')
    log = home.write("log", "")
    terminal = home.start()
    for number in range(count):
        interrupt = "\x03" * chance.choice([0, 0, 1, 1, 2])
        _type(terminal, chance, f"sleep 0.0{chance.randrange(70):02}\r")
        _type(terminal, chance, f"{interrupt}:name n{number}\recho {number} >>log\r")
        try:
            terminal.wait_until(lambda: log.read_text().endswith(f"{number}\n"))  # noqa: B023
        except AssertionError:
            if terminal.run("\x15echo alive")[-1:] != ["alive"]:
                raise
    logged = log.read_text().split()
    lost = [n for n in range(count) if logged.count(str(n)) != 1 or terminal.raw.count(b"is n%d." % n) != 1]
    unchecked = home.path / "unchecked"
    return lost, unchecked.read_text().split() if unchecked.exists() else []


def _type(terminal, chance, keys):
    while keys:
        size = chance.randint(1, 12)
        terminal.send(keys[:size])
        keys = keys[size:]
        time.sleep(chance.random() * 0.02)  # the timing is the input here
        terminal.pump(0)
