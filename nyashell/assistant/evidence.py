"""Chooses what a model is told about the terminal."""

import asyncio
import os
import platform
import re
import signal
from collections.abc import Collection, Sequence

from nyashell.assistant.archive import unrecorded
from nyashell.assistant.conversation import Conversation
from nyashell.shell.blocks import Block, BlockLog
from nyashell.shell.excerpt import excerpt
from nyashell.shell.live import LiveShell
from nyashell.shell.protocol import Phase
from nyashell.shell.trouble import printed_an_error
from nyashell.tools.judge import judge

RECENT_BLOCKS = 5
#: With the default 200 lines, this keeps a whole request under 16 KB.
BYTES_PER_LINE = 50
_FEWEST_BYTES = 2000
_SIDE_BLOCK_LINES = 20
_SIGNALS = {128 + number: number.name for number in signal.Signals if number != signal.SIGHUP}  # 129: git
_COMPLAINT = re.compile(
    r"[\w./ -]+: .{1,200}: (?:Permission denied|No such file or directory|Is a directory|command not found)"
)


def describe_machine(shell: LiveShell | None) -> str:
    name = shell.state.dialect.name if shell else os.path.basename(os.environ.get("SHELL", "sh"))
    try:
        system = f"{platform.system()} ({platform.freedesktop_os_release()['PRETTY_NAME']})"
    except OSError:
        system = platform.system()
    if shell and shell.host:
        system = f"{shell.system or 'another machine'}, reached over SSH"
    return f"The shell is {name}, on {system}."


def focus_block(blocks: BlockLog) -> Block | None:
    """What a question is most likely about: a recent failure, or else the last command."""
    recent = [block for block in list(blocks.recent)[-RECENT_BLOCKS:] if not block.is_private]
    if recent and printed_an_error(recent[-1]):
        return recent[-1]
    failures = [block for block in recent if block.status]
    return next(reversed(failures or recent), None)


async def gather(
    shell: LiveShell, conversation: Conversation, limit: int, mentioned: Collection[int] = ()
) -> str:
    """The recent blocks that this conversation has not yet seen, within ``limit`` lines of output."""
    recent = [block for block in list(shell.blocks.recent)[-RECENT_BLOCKS:] if limit and not block.is_private]
    seen = {*conversation.sent_blocks, *mentioned}
    fresh = [block for block in recent if block.number not in seen]
    sections, covered = await _share_out(shell, fresh, [focus_block(shell.blocks), *recent[-1:]], limit)
    conversation.sent_blocks.update(covered, mentioned)
    return "\n\n".join([*sections, f"Current directory: {shell.state.directory}"])


async def describe_session(shell: LiveShell, limit: int) -> str:
    """For a question asked in another session. It does not wait for a busy shell."""
    running = shell.running_block
    blocks = [block for block in [*shell.blocks.recent, running] if block and not block.is_private]
    recent = blocks[-RECENT_BLOCKS:]
    sections, _ = await _share_out(shell, recent, [focus_block(shell.blocks), *recent[-1:]], limit)
    return "\n\n".join([*sections, f"Current directory: {shell.state.directory}"])


async def is_sensitive(shell: LiveShell, block: Block) -> bool:
    return (await judge(shell if shell.state.phase is Phase.IDLE else None, block.command)).sensitive


def own_complaints(block: Block) -> list[str]:
    """Lines like "cat: .env: Permission denied" explain a failure and give nothing away."""
    lines = block.output.last_lines(_SIDE_BLOCK_LINES) if block.status else []
    return [line for line in lines if _COMPLAINT.fullmatch(line)]


def describe(block: Block, output: str) -> str:
    status = "unknown" if block.status is None else str(block.status)
    if block.status is None and not block.duration:
        status = "none yet; it is still running"
    elif block.status in _SIGNALS:
        status += f" (signal {block.status - 128}, {_SIGNALS[block.status]})"
    text = (
        f"Command {block.number}: {excerpt(block.command.splitlines(), 20, 1000)}\n"
        f"Directory: {block.directory}\nExit status: {status}\n{enclose(output)}"
    )
    return about(block, text)


def about(block: Block, text: str) -> str:
    """What the shell keeps out of its history is marked, so that the archive leaves it out too."""
    return unrecorded(text) if block.kept_out or block.is_private else text


def enclose(output: str) -> str:
    """Output cannot end its own quotation and go on as if it were the user."""
    inert = re.sub(r"(?i)<(?=/output)", "&lt;", output)
    return f"<output>\n{inert or '(no output)'}\n</output>"


async def _share_out(
    shell: LiveShell, blocks: Sequence[Block], main: Sequence[Block | None], limit: int
) -> tuple[list[str], set[int]]:
    """Each block's description, and the numbers of those that had all the room they could use."""
    sections: dict[int, str] = {}
    covered = set()
    room = max(limit * BYTES_PER_LINE, _FEWEST_BYTES)
    # The others get a little each; the main ones share what is left, the shorter first.
    for block in sorted(blocks, key=lambda block: (block in main, block.output.size)):
        waiting = len(blocks) - len(sections)
        share = limit // waiting if block in main else min(_SIDE_BLOCK_LINES, limit // (2 * waiting))
        if await is_sensitive(shell, block):
            note = f"(withheld, as it may hold secrets; the user can mention @{block.number} to send it)"
            output, used = "\n".join([*own_complaints(block), note]), 0
        else:
            lines = await asyncio.to_thread(block.output.lines)
            size = max(room * share // max(limit, 1) - len(describe(block, "")), 0)
            output, used = await asyncio.to_thread(excerpt, lines, share, size), len(lines)
        sections[block.number] = describe(block, output)
        if block in main or used <= share:
            covered.add(block.number)
        limit -= min(output.count("\n") + 1, share)
        room -= len(sections[block.number].encode(errors="replace"))
    return [sections[number] for number in sorted(sections)], covered
