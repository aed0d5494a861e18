"""The tools that only look: at files, and at what the user has been doing."""

import asyncio
import stat
import time
from collections.abc import Awaitable, Callable

from nyashell.shell.blocks import Block
from nyashell.shell.excerpt import excerpt
from nyashell.tools.catalogue import ListDirectory, ReadText, RecentOutput, StatPath, Targeted, ToolError
from nyashell.tools.judge import judge
from nyashell.tools.shell_target import ShellTarget
from nyashell.tools.target import FileFacts, Target

#: Called with what is about to be read. It raises unless that may go ahead.
AskFirst = Callable[[str], Awaitable[None]]

_LISTED_COMMANDS = 20
_BLOCK_LINES = 100


async def look(target: Target, call: Targeted, ask_first: AskFirst, max_bytes: int) -> str:
    if isinstance(call, RecentOutput):
        return await _recent_output(target, call, ask_first)
    if not isinstance(call, ListDirectory | StatPath | ReadText):
        return await describe_session(target)
    try:
        path = await target.resolve(call.path)
        if isinstance(call, ReadText):
            # By either name: a link may hide what it points to, or be the only clue.
            if await _is_sensitive_path(call.path) or await _is_sensitive_path(path):
                await ask_first(path)
            return await _read_text(target, path, call.offset, max_bytes)
        if isinstance(call, StatPath):
            return _row((await target.stat(path))._replace(name=path))
        entries = sorted(await target.list_directory(path))
        return "\n".join([f"{path}: {len(entries)} entries", *map(_row, entries)])
    except OSError as error:
        raise ToolError(f"{call.path}: {error.strerror or error}") from None


async def describe_target(target: Target) -> str:
    facts = {"target": target.name, "directory": target.directory, **await target.describe()}
    return "\n".join(f"{name}: {value}" for name, value in facts.items())


async def describe_session(target: Target) -> str:
    rows = [_heading(target, block) for block in _blocks(target)[-_LISTED_COMMANDS:]]
    return "\n".join([await describe_target(target), *rows])


async def _is_sensitive_path(path: str) -> bool:
    quoted = path.replace("'", "'\\''")
    return (await judge(None, f"cat '{quoted}'")).sensitive


async def _read_text(target: Target, path: str, offset: int, max_bytes: int) -> str:
    facts = await target.stat(path)
    if not stat.S_ISREG(facts.mode):
        raise ToolError(f"{path} is {'a folder' if stat.S_ISDIR(facts.mode) else 'not a regular file'}")
    start = max(facts.size + offset, 0) if offset < 0 else min(offset, facts.size)
    # Whole lines only, because the redactor would not know half a secret.
    data = await target.read(path, max(start - 1, 0), max_bytes + 1)
    end, more = max(start - 1, 0) + len(data), len(data) > max_bytes
    if more and b"\n" in data[1:]:
        end -= len(data) - data.rindex(b"\n") - 1
        data = data[: data.rindex(b"\n") + 1]
    if b"\0" in data:
        raise ToolError(f"{path} is not UTF-8 text")
    data = data.partition(b"\n")[2] if start else data
    text = data.decode("utf-8-sig", errors="replace")
    if start or more:
        onward = f"; offset {end} reads on" if more else ""
        return f"[bytes {end - len(data)} to {end} of {facts.size}{onward}]\n{text}"
    return text or "(empty file)"


def _row(facts: FileFacts) -> str:
    modified = time.strftime("%Y-%m-%d %H:%M", time.localtime(facts.modified))
    name = facts.name if facts.name.isprintable() else ascii(facts.name)
    return f"{stat.filemode(facts.mode)} {facts.size} {modified} {name}{'/' * stat.S_ISDIR(facts.mode)}"


def _blocks(target: Target) -> list[Block]:
    return (
        [block for block in target.blocks if not block.is_private] if isinstance(target, ShellTarget) else []
    )


def _heading(target: Target, block: Block) -> str:
    running = isinstance(target, ShellTarget) and block is target.shell.running_block
    status = (
        "still running" if running else f"exit status {'unknown' if block.status is None else block.status}"
    )
    return f"command {block.number or 'now'}, {status}: {excerpt(block.command.splitlines(), 10)}"


async def _recent_output(target: Target, call: RecentOutput, ask_first: AskFirst) -> str:
    blocks = _blocks(target)
    chosen = (
        [block for block in blocks if block.number == call.block] if call.block else blocks[-call.count :]
    )
    if call.block and not chosen:
        raise ToolError(f"there is no command {call.block}; get_session lists them")
    idle_shell = target.shell if isinstance(target, ShellTarget) and not target.is_busy else None
    sections = []
    for block in chosen:
        sensitive = (await judge(idle_shell, block.command)).sensitive
        if sensitive and call.block:
            await ask_first(f"the output of command {block.number}")
        if sensitive and not call.block:
            output = "(withheld: it may hold secrets; ask for it by its number)"
        elif call.block:
            output = "\n".join(await asyncio.to_thread(block.output.lines))
        else:
            output = excerpt(await asyncio.to_thread(block.output.lines), _BLOCK_LINES)
        sections.append(f"{_heading(target, block)}\n{output or '(no output)'}")
    return "\n\n".join(sections) or "The user has run no commands there."
