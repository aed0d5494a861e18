"""Stored conversations."""

from nyashell.assistant.archive import apply_retention
from nyashell.assistant.conversation import Conversation
from nyashell.repl.colon import Prompt, UsageError
from nyashell.repl.listing import show_conversation
from nyashell.repl.picker import Picker
from nyashell.store import conversations

_RESUMED_MESSAGES = 4


async def on_new(prompt: Prompt, _: str) -> None:
    prompt.context.conversation = Conversation()
    prompt.say("Started a new conversation.")


async def on_history(prompt: Prompt, query: str) -> None:
    await prompt.context.archive.call(apply_retention)
    if not await prompt.context.archive.call(conversations.summaries, "", 1):
        prompt.say("No conversations yet.")
    elif chosen := await Picker(prompt, query).pick():
        await on_resume(prompt, chosen.id)


async def on_resume(prompt: Prompt, conversation_id: str) -> None:
    call = prompt.context.archive.call
    if not conversation_id:
        if not (latest := await call(conversations.summaries, "", 1, False)):
            raise UsageError("there is no conversation to resume")
        conversation_id = latest[0].id
    conversation_id, messages = await call(conversations.read, conversation_id)
    if conversation_id != prompt.context.conversation.id:
        prompt.context.conversation = Conversation(conversation_id, messages)
    summary = await call(conversations.summary, conversation_id)
    show_conversation(prompt.screen, summary, messages[-_RESUMED_MESSAGES:])
    prompt.say(f"Resumed {conversation_id}; ? continues it.")


async def on_tag(prompt: Prompt, words: str) -> None:
    call, current = prompt.context.archive.call, _current(prompt)
    await call(conversations.retag, current, [word for word in words.split() if word[0] != "-"])
    tags = await call(
        conversations.retag, current, [word[1:] for word in words.split() if word[0] == "-"], True
    )
    prompt.say(" ".join(f"#{tag}" for tag in tags) or "No tags.")


async def on_archive(prompt: Prompt, conversation_id: str) -> None:
    call = prompt.context.archive.call
    archived = await call(conversations.set_archived, conversation_id or _current(prompt), True)
    if archived == prompt.context.conversation.id:
        prompt.context.conversation = Conversation()
    prompt.say(f"Archived {archived}.")


async def on_delete(prompt: Prompt, conversation_id: str) -> None:
    await prompt.delete_conversation(conversation_id)


def _current(prompt: Prompt) -> str:
    if not prompt.context.conversation.messages:
        raise UsageError("this conversation has no question yet")
    return prompt.context.conversation.id
