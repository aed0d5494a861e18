"""Questions put to the engine inside the test's process, which saves loading an SDK for each."""

import asyncio
import os
from unittest import mock

from nyashell.assistant.ask import ask
from nyashell.assistant.context import Context
from nyashell.assistant.turn import Turn
from nyashell.events import Card, Delta, Done, Error, Notice, Reasoning
from nyashell.models import connection
from nyashell.models.task import Message, Tool


class Answer(list):
    """A turn's events."""

    def _joined(self, kind):
        return "".join(event.content for event in self if isinstance(event, kind))

    text = property(lambda self: self._joined(Delta))
    reasoning = property(lambda self: self._joined(Reasoning))
    cards = property(lambda self: [event.command for event in self if isinstance(event, Card)])
    notices = property(lambda self: [event.message for event in self if isinstance(event, Notice)])
    error = property(lambda self: "" if isinstance(self[-1], Done) else self[-1].message)


def in_session(home, work):
    """Awaits ``work(context)`` with the scratch home's environment, and retries fifty times as prompt."""

    async def session():
        context = Context("test", None, print)
        try:
            return await work(context)
        finally:
            await context.close()

    with (
        mock.patch.dict(os.environ, home.env, clear=True),
        mock.patch.object(connection, "_FIRST_RETRY_WAIT", 0.01),
    ):
        return asyncio.run(session())


async def answer_to(context, question):
    answer = Answer()
    await ask(context, question, answer.append)
    return answer


def converse(home, *questions):
    async def work(context):
        return [await answer_to(context, question) for question in questions]

    return in_session(home, work)


def ask_once(home, question="hi"):
    return converse(home, question)[0]


def tool_turn(home, result="a result"):
    """Answers the model's calls until it makes none. Returns its first reply."""
    events, replies = [], []

    async def loop(turn):
        turn.record_question("look around", "")
        messages, tools = turn.conversation.for_model(), [Tool("look", "Look.", {"type": "object"})]
        while not replies or replies[-1].tool_calls:
            replies.append(reply := await turn.consult("agent", messages, tools))
            messages += [reply, *(Message("tool", result, call_id=call.id) for call in reply.tool_calls)]

    async def work(context):
        turn = Turn(context, events.append)
        await turn.play("run", "look around", lambda: loop(turn))

    in_session(home, work)
    assert not isinstance(events[-1], Error), events[-1]
    return replies[0]
