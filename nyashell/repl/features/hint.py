"""One dim line that offers ``?`` after a command went wrong. It sends nothing and asks the shell nothing."""

import os
import time

from nyashell.repl.host import Host
from nyashell.shell.blocks import Block
from nyashell.shell.trouble import went_wrong

QUIET_SECONDS = 30.0


def install(host: Host) -> None:
    if os.environ.get("NYASHELL_HINTS", "").lower() in ("0", "false", "no", "off"):
        return
    finished: list[Block] = []
    quiet_until, last_command = 0.0, ""

    def offer() -> None:
        nonlocal quiet_until, last_command
        block = finished[-1] if finished else None
        finished.clear()
        if not block or block.is_private or block.command == last_command or time.monotonic() < quiet_until:
            return
        if went_wrong(block):
            quiet_until, last_command = time.monotonic() + QUIET_SECONDS, block.command
            what = f"exit {block.status}" if block.status else "that printed an error"
            host.screen.fresh_line()
            host.screen.print(host.screen.paint(f"{what} · type ? to ask why", "dim"))

    host.shell.after_block.append(finished.append)
    host.before_prompt.append(offer)
