"""Answers a question from what is on the terminal, with a model or else offline."""

import asyncio

from nyashell.assistant import evidence
from nyashell.assistant.cards import Proposal, find_proposals
from nyashell.assistant.context import Context
from nyashell.assistant.diagnosis import Failure, Finding, diagnose
from nyashell.assistant.turn import NO_MODEL, Turn
from nyashell.config.loading import SettingsError
from nyashell.events import Card, Delta, Emit, Notice
from nyashell.shell import queries
from nyashell.shell.blocks import Block
from nyashell.tools.judge import judge

_DIAGNOSED_LINES = 20


async def ask(context: Context, question: str, emit: Emit, attached: str = "") -> None:
    """An empty question asks about the last failure, or else the last output."""
    turn = Turn(context, emit)
    block = evidence.focus_block(context.shell.blocks) if context.shell else None
    question = question or _default_question(block)
    await turn.play("ask", question, lambda: _answer(turn, question, block, attached))


def _default_question(block: Block | None) -> str:
    if not block:
        return "What can you help me with?"
    command = block.command.partition("\n")[0]
    return f"Why did `{command}` fail?" if block.status else f"Explain the output of `{command}`."


async def _answer(turn: Turn, question: str, block: Block | None, attached: str) -> None:
    context = turn.context
    is_news = block and (block.number not in context.conversation.sent_blocks or not turn.route)
    finding = await _diagnose(context, block) if block and block.status and is_news else None
    if not (turn.route or context.shell):
        raise SettingsError(f"no model is set up. {NO_MODEL}")
    sections = [attached]
    if context.shell:
        limit = turn.settings.ask.context_lines
        sections.append(await evidence.gather(context.shell, context.conversation, limit))
        if finding and limit:
            sections.append(f"A local check suggests: {finding.cause}")
    turn.record_question(question, "\n\n".join(filter(None, sections)))
    if turn.route:
        answer = await turn.consult("ask", context.conversation.for_model())
        await _offer(turn, find_proposals(answer.content))
    else:
        await _answer_offline(turn, block, finding)
    turn.finish()


async def _answer_offline(turn: Turn, block: Block | None, finding: Finding | None) -> None:
    if finding:
        turn.emit(Delta(turn.id, finding.cause))
        await _offer(turn, [Proposal(finding.fix)] if finding.fix else [])
    elif block and block.status:
        turn.emit(Delta(turn.id, f"It exited with status {block.status}. Finding out why needs a model."))
    else:
        turn.emit(Delta(turn.id, "Nothing has failed lately, and other questions need a model."))
    turn.emit(Notice(NO_MODEL))


async def _diagnose(context: Context, block: Block) -> Finding | None:
    assert context.shell
    commands = await queries.command_names(context.shell) if block.status == 127 else []
    lines = block.output.last_lines(_DIAGNOSED_LINES)
    failure = Failure(block.command, block.directory, lines, commands, await context.variables())
    return await asyncio.to_thread(diagnose, failure)


async def _offer(turn: Turn, proposals: list[Proposal]) -> None:
    for number, (command, rating) in enumerate(proposals, start=1):
        verdict = (await judge(turn.context.shell, command)).with_model_rating(rating)
        turn.emit(Card(number, command, str(verdict.level), verdict.reason))
