"""Chooses what a model is told about the terminal."""

import asyncio
import os
import platform

from nyashell.assistant.conversation import Conversation
from nyashell.shell.blocks import Block, BlockLog
from nyashell.shell.excerpt import excerpt
from nyashell.shell.live import LiveShell
from nyashell.tools.judge import judge

RECENT_BLOCKS = 5
_COMMAND_LINES = 20
_SIDE_BLOCK_LINES = 20


def describe_machine(shell: LiveShell | None) -> str:
    name = shell.state.dialect.name if shell else os.path.basename(os.environ.get("SHELL", "sh"))
    return f"The shell is {name}, on {platform.system()}."


def focus_block(blocks: BlockLog) -> Block | None:
    """What a question is most likely about: a recent failure, or else the last command."""
    recent = [block for block in list(blocks.recent)[-RECENT_BLOCKS:] if not block.is_private]
    failures = [block for block in recent if block.status]
    return next(reversed(failures or recent), None)


async def gather(shell: LiveShell, conversation: Conversation, limit: int) -> str:
    """The recent blocks that this conversation has not yet seen, within ``limit`` lines of output."""
    focus = focus_block(shell.blocks)
    recent = list(shell.blocks.recent)[-RECENT_BLOCKS:] if limit else []
    fresh = [
        block for block in recent if block.number not in conversation.sent_blocks and not block.is_private
    ]
    lines = {block.number: await asyncio.to_thread(block.output.lines) for block in fresh}
    # The others get a little each; the block in focus and the last one share what is left.
    main = [block for block in fresh if block is focus or block is recent[-1]]
    sections: dict[int, str] = {}
    for block in sorted(fresh, key=lambda block: (block in main, len(lines[block.number]))):
        waiting = len(fresh) - len(sections)
        share = limit // waiting if block in main else min(_SIDE_BLOCK_LINES, limit // (2 * waiting))
        if (await judge(shell, block.command)).sensitive:
            output = _own_complaints(block, lines[block.number]) + "(withheld: it may hold secrets)"
        else:
            output = excerpt(lines[block.number], share) or "(no output)"
            limit -= min(share, len(lines[block.number]))
        sections[block.number] = _describe(block, output)
    conversation.sent_blocks.update(sections)
    shown = [sections[number] for number in sorted(sections)]
    return "\n\n".join([*shown, f"Current directory: {shell.state.directory}"])


def _own_complaints(block: Block, lines: list[str]) -> str:
    """Lines like "cat: .env: Permission denied" explain a failure and give nothing away."""
    programs = tuple(f"{word}: " for word in ["bash", *block.command.split()[:1]])
    return "".join(f"{line}\n" for line in lines[-_SIDE_BLOCK_LINES:] if line.startswith(programs))


def _describe(block: Block, output: str) -> str:
    status = "unknown" if block.status is None else block.status
    return (
        f"Command {block.number}: {excerpt(block.command.splitlines(), _COMMAND_LINES)}\n"
        f"Directory: {block.directory}\nExit status: {status}\n<output>\n{output}\n</output>"
    )
