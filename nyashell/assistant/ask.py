"""Answers a question from what is on the terminal, with a model or else offline."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from nyashell.assistant import evidence, locations, mentions
from nyashell.assistant.cards import Proposal, find_proposals, is_same_command
from nyashell.assistant.context import Context
from nyashell.assistant.diagnosis import EXAMINED_LINES, Failure, Finding, diagnose
from nyashell.assistant.files import InputError, Text
from nyashell.assistant.turn import NO_MODEL, Turn
from nyashell.config.loading import SettingsError, load_settings
from nyashell.events import Card, Delta, Emit, Notice
from nyashell.models.task import ModelError
from nyashell.risk.verdict import Level
from nyashell.shell import queries
from nyashell.shell.blocks import Block
from nyashell.shell.trouble import went_wrong
from nyashell.tools.judge import judge


class Extras(NamedTuple):
    """What a question may bring besides its words."""

    piped: Text | None = None
    files: Sequence[str] = ()
    tail: int | None = None
    one_command: bool = False  # the answer is to replace the words in the editor


async def ask(context: Context, question: str, emit: Emit, extras: Extras | None = None) -> None:
    """An empty question asks about the last failure, or else the last output."""
    extras = extras or Extras()
    block = evidence.focus_block(context.shell.blocks) if context.shell else None
    problem, attached = None, ""
    try:
        attached = await _read_inputs(context, extras)  # before the turn, whose scene depends on it
    except (InputError, SettingsError) as error:
        problem = error
    scene = "command_generation" if extras.one_command else None
    turn = Turn(context, emit, failed=bool(block and block.status), attached=attached, scene=scene)
    if not question and block:
        context.conversation.sent_blocks.discard(block.number)  # it may be far back, or summarised
    text = question or _default_question(block, extras)

    async def answer() -> None:
        if problem:
            raise problem
        if not turn.route and (extras.one_command or not context.shell):
            raise SettingsError(f"no model is set up. {NO_MODEL}")
        note = "" if question else _language_note(await context.variables(), bool(turn.conversation.messages))
        await _Answer(turn, block, extras.one_command).give(text, attached, note)

    await turn.play("ask", text, answer)


async def _read_inputs(context: Context, extras: Extras) -> str:
    if not (extras.files or extras.piped):
        return ""
    settings = load_settings()
    texts = [await locations.read_file(context, settings, name, extras.tail) for name in extras.files]
    limit = mentions.lines_allowed(settings)
    return "\n\n".join(
        mentions.describe_text(text, limit, extras.tail) for text in [*texts, extras.piped] if text
    )


def _default_question(block: Block | None, extras: Extras) -> str:
    if not block:
        names = [*extras.files, *["the piped input"] * bool(extras.piped)]
        return f"Explain {', '.join(names)}." if names else "What can you help me with?"
    first_line = block.command.partition("\n")[0][:200]
    command = f"command {block.number}" if block.kept_out else f"`{first_line}`"
    return f"Why did {command} fail?" if block.status else f"Explain the output of {command}."


class _Answer:
    def __init__(self, turn: Turn, block: Block | None, one_command: bool) -> None:
        self._turn, self._context = turn, turn.context
        self._block = block
        self._one_command = one_command

    async def give(self, question: str, *sections: str) -> None:
        turn, context, shell = self._turn, self._context, self._context.shell
        named = await mentions.attach(context, question, turn.settings)
        for note in named.notes:
            turn.emit(Notice(note))
        block = named.blocks[0] if named.blocks else self._block
        is_news = bool(named.blocks) or not (
            turn.route and block and block.number in turn.conversation.sent_blocks
        )
        failure = block if block and block.status and is_news else None
        if failure and (failure.kept_out or failure.is_private):
            context.archive.unrecorded_commands |= {failure.command.strip()}
        finding = await self._diagnose(failure) if failure else None
        hint = ""
        if failure and finding and (turn.settings.ask.context_lines or named.blocks):
            fix = f" A possible next step: `{finding.fix}`" if 0 < len(finding.fix) < 500 else ""
            hint = evidence.about(failure, f"A local check suggests: {finding.cause}{fix}")
        parts = [await self._recent(named), named.text, hint, *sections]
        turn.record_question(question, "\n\n".join(filter(None, parts)))
        proposals = await self._consult(finding) if turn.route else self._answer_offline(block, finding)
        suspects = [failure, *named.blocks, *(list(shell.blocks.recent)[-1:] if shell else [])]
        await self._offer(
            proposals, [one.command for one in suspects if one and one.status and went_wrong(one)]
        )
        if not turn.route:
            turn.emit(Notice(NO_MODEL))
        turn.finish()

    async def _recent(self, named: mentions.Attachments) -> str:
        if not self._context.shell:
            return ""
        # What the user names matters more than what happens to be recent.
        limit = self._turn.settings.ask.context_lines // (4 if named.sections else 1)
        numbers = [block.number for block in named.blocks]
        return await evidence.gather(self._context.shell, self._turn.conversation, limit, numbers)

    async def _diagnose(self, block: Block) -> Finding | None:
        shell = self._context.shell
        assert shell and block.status
        lines = block.output.last_lines(EXAMINED_LINES)
        if await evidence.is_sensitive(shell, block):
            lines = evidence.own_complaints(block)  # a finding quotes the output
        is_unknown = any(re.search("(?i)not found|unknown command", line) for line in lines)
        commands = await queries.command_names(shell) if is_unknown else []
        variables = await self._context.variables()
        failure = Failure(
            block.command, block.status, block.directory, lines, commands, variables, bool(shell.host)
        )
        return await asyncio.to_thread(diagnose, failure)

    async def _consult(self, finding: Finding | None) -> list[Proposal]:
        try:
            answer = await self._turn.consult("ask", self._turn.conversation.for_model())
        except ModelError:
            if finding:
                self._turn.emit(Notice(f"A local check suggests: {finding.cause}"))
            raise
        return find_proposals(answer.content, bare=self._one_command)

    def _answer_offline(self, block: Block | None, finding: Finding | None) -> list[Proposal]:
        if finding:
            text = finding.cause
        elif block and block.status:
            text = f"It exited with status {block.status}. Finding out why needs a model."
        else:
            text = "Nothing has failed lately, and other questions need a model."
        self._turn.emit(Delta(self._turn.id, text))
        return [Proposal(finding.fix)] if finding and finding.fix else []

    async def _offer(self, proposals: list[Proposal], failed: list[str]) -> None:
        shell, restore = self._context.shell, self._context.redactor.restore_command
        fresh = [p for p in proposals if not any(is_same_command(restore(p.command), old) for old in failed)]
        for number, (command, rating, safer) in enumerate(fresh, start=1):
            verdict = (await judge(shell, restore(command))).with_model_rating(rating)
            if verdict.level < Level.HIGH:
                safer = ""
            elif not safer or (await judge(shell, restore(safer))).level >= verdict.level:
                safer = verdict.alternative  # the model's word that something is safer is not enough
            reason, safer = (self._context.redactor.mask_secrets(text) for text in (verdict.reason, safer))
            self._turn.emit(Card(number, command, str(verdict.level), reason, safer))


def _language_note(variables: Mapping[str, str], has_history: bool) -> str:
    """With no words of the user's to go by, the locale tells their language."""
    locale = next(filter(None, map(variables.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    found = re.match(r"[a-z]{2,3}(?:_[A-Z]{2})?(?![a-zA-Z])", locale)
    language = f"the language of the locale {found[0]}" if found else "English"
    earlier = "the language of their earlier questions, or else " * has_history
    return f"The user did not word this question. Answer in {earlier}{language}."
