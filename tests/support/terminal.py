"""A program on a PTY, with its screen kept by a terminal emulator."""

import contextlib
import os
import select
import time

import pexpect
import psutil
import pyte

from nyashell.shell.process import restore_signals

TIMEOUT = int(os.environ.get("NYASHELL_TEST_TIMEOUT", 30))
#: How long a person takes to read a question. Keys that come sooner are meant to be ignored.
READING_TIME = 0.4


class _Screen(pyte.HistoryScreen):
    def select_graphic_rendition(self, *codes, private=False):
        if not private:  # vim sends a private form that pyte does not expect
            super().select_graphic_rendition(*codes)


class Terminal:
    def __init__(self, argv, env, cwd, rows=24, columns=100):
        self.child = pexpect.spawn(
            argv[0], argv[1:], env=env, cwd=str(cwd), dimensions=(rows, columns), preexec_fn=restore_signals
        )
        self.child.delaybeforesend = None
        self.child.ptyproc.delayafterclose = 0
        self.screen = _Screen(columns, rows, history=10_000, ratio=1)
        self._stream = pyte.ByteStream(self.screen)
        self.raw = b""
        self.ended = False
        os.set_blocking(self.child.child_fd, False)

    def send(self, keys):
        data = keys if isinstance(keys, bytes) else os.fsencode(keys)
        while data:
            try:
                data = data[os.write(self.child.child_fd, data) :]
            except BlockingIOError:
                self.pump(0.01)

    def pump(self, timeout):
        if self.ended or not select.select([self.child.child_fd], [], [], timeout)[0]:
            return
        try:
            data = os.read(self.child.child_fd, 1 << 16)
        except OSError:
            data = b""
        self.ended = not data
        self.raw += data
        self._stream.feed(data)
        if b"\x1b[0c" in data:  # fish 4 waits for this answer
            self.send(b"\x1b[?62c")

    @property
    def lines(self):
        """Scrollback and screen, without trailing blank rows."""
        rows = [*self.screen.history.top, *(self.screen.buffer[y] for y in range(self.screen.lines))]
        columns = range(self.screen.columns)
        text = "\n".join("".join(row[x].data for x in columns).rstrip() for row in rows)
        return text.rstrip("\n").split("\n")

    @property
    def text(self):
        return "\n".join(self.lines)

    def wait_until(self, condition, what="the condition"):
        deadline = time.monotonic() + TIMEOUT
        while not condition():
            assert time.monotonic() < deadline, f"waited in vain for {what}; the screen:\n{self.text}"
            self.pump(0.02)

    def wait_for(self, text, count=1):
        self.wait_until(lambda: self.text.count(text) >= count, repr(text))

    def wait_for_last_line(self, line):
        self.wait_until(lambda: self.lines[-1] == line, f"the last line to be {line!r}")

    def wait_for_prompt(self):
        """The test rc's prompt is "N$", where N goes up by one at each of the shell's prompts."""
        self.wait_until(lambda: self.lines[-1][:-1].isdigit() and self.lines[-1].endswith("$"), "a prompt")

    def run(self, line):
        """Enter a line, and return the rows between it and the next empty prompt."""
        self.wait_for_prompt()
        row = len(self.lines)
        self.send(line + "\r")
        self.wait_until(lambda: len(self.lines) > row, "the line to be entered")
        self.wait_for_prompt()
        return self.lines[row:-1]

    def answer(self, keys, question="[y/N"):
        self.wait_until(lambda: question in self.lines[-1], f"the question {question!r}")
        row = len(self.lines)
        time.sleep(READING_TIME)
        self.send(keys)
        self.wait_until(lambda: len(self.lines) > row, "the question to close")

    def resize(self, rows, columns):
        self.screen.resize(rows, columns)
        self.child.setwinsize(rows, columns)

    def wait_for_exit(self):
        self.wait_until(lambda: not self.child.isalive(), "the program to exit")
        self.pump(0)
        return self.child.exitstatus

    def processes(self):
        top = psutil.Process(self.child.pid)
        return [top, *top.children(recursive=True)]

    def close(self):
        if self.child.isalive():
            for process in self.processes():
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
            self.child.wait()
        self.child.close()
