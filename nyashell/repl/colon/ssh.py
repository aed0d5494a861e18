""":ssh, which opens a host's shell under the same editor, guard and assistant."""

import asyncio
import importlib
import signal
from typing import TYPE_CHECKING

from nyashell.config.loading import load_settings
from nyashell.remote.errors import RemoteError
from nyashell.remote.pool import POOL
from nyashell.repl import features
from nyashell.repl.attendant import Attendant
from nyashell.repl.colon import Prompt, UsageError
from nyashell.repl.question import keep_commands
from nyashell.repl.session import Handover, Session

if TYPE_CHECKING:
    from nyashell.remote.shell import RemoteShell

# The others act on this machine, such as the socket by which sessions find each other.
_FEATURES = ("badge", "hint", "own_completions", "runs", "ssh", "words_to_command")
# What a full-screen program leaves switched on if its connection drops.
_RESET_TERMINAL = b"\x1b[?1047l\x1b[?1000;1002;1003;1006;2004l\x1b[?7;25h\x1b[0m"


async def on_ssh(prompt: Prompt, name: str) -> None:
    if prompt.shell.host:
        raise UsageError(
            f"exit from {prompt.shell.host} first; ProxyJump in your SSH config reaches through it"
        )
    if not (remote := await _open(prompt, name)):
        return
    session = Session(remote, prompt.keyboard, prompt.screen)
    session.features = [module for module in features.MODULES if module.__name__.endswith(_FEATURES)]
    session.host.name = name
    (await session.host.load_assistance()).context.model = prompt.context.model
    prompt.keyboard.on_interrupt.append(remote.connection.expect_sign_of_life)
    show_local, prompt.shell.on_output = prompt.shell.on_output, remote.on_output  # background jobs here
    try:
        await session.run(Handover(b"", None))
    finally:
        prompt.shell.on_output = show_local
        prompt.keyboard.on_interrupt.remove(remote.connection.expect_sign_of_life)
        remote.transport.close()
        asyncio.get_running_loop().add_signal_handler(signal.SIGWINCH, _resize, prompt)
        _resize(prompt)
    prompt.screen.fresh_line()
    if remote.was_cut_off:
        prompt.keyboard.take()  # typed for that host, so it must not run on this one
        prompt.screen.signal(_RESET_TERMINAL)
        prompt.screen.notice(f"{remote.connection.lost()}. This is your local shell.")
    else:
        prompt.say(f"Left {name}.")


def _resize(prompt: Prompt) -> None:
    prompt.shell.transport.resize(prompt.screen.size)


async def _open(prompt: Prompt, name: str) -> "RemoteShell | None":
    """None if the user gave up."""
    remote: RemoteShell | None = None

    async def connect() -> None:
        nonlocal remote
        prompt.screen.show_live([prompt.screen.paint(f"… {name}", "dim")])
        connection = await POOL.connect(name, load_settings().ssh.config)
        module = await asyncio.to_thread(importlib.import_module, "nyashell.remote.shell")
        remote = await module.RemoteShell.start(connection, prompt.screen.size, prompt.shell)

    questions = POOL.questions_asked
    try:
        await Attendant(prompt.shell, prompt.keyboard, prompt.editor, prompt.view).attend(connect())
    except RemoteError as error:
        raise UsageError(str(error)) from None
    finally:
        prompt.screen.show_live([])
        early = prompt.keyboard.take()  # meant for that host, or its password
    if remote:
        asked = POOL.questions_asked > questions
        prompt.keyboard.put_back(await keep_commands(prompt.shell, prompt.screen, early) if asked else early)
    return remote
