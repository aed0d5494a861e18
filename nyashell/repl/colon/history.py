"""Stored conversations."""

from nyashell.assistant.conversation import Conversation
from nyashell.repl.colon import Prompt, UsageError
from nyashell.repl.listing import show_messages, show_summaries
from nyashell.store import conversations

_LISTED = 20
_RESUMED_MESSAGES = 4


async def on_new(prompt: Prompt, _: str) -> None:
    prompt.context.conversation = Conversation()
    prompt.say("Started a new conversation.")


async def on_history(prompt: Prompt, query: str) -> None:
    found = await prompt.context.archive.call(conversations.summaries, query, _LISTED)
    show_summaries(prompt.screen, found)
    if found:
        prompt.say(":resume ID continues one.")


async def on_resume(prompt: Prompt, conversation_id: str) -> None:
    archive = prompt.context.archive
    if not conversation_id:
        if not (latest := await archive.call(conversations.summaries, "", 1)):
            raise UsageError("there is no conversation to resume")
        conversation_id = latest[0].id
    conversation = prompt.context.conversation = Conversation(
        *await archive.call(conversations.read, conversation_id)
    )
    show_messages(prompt.screen, conversation.messages[-_RESUMED_MESSAGES:])
    prompt.say(f"Resumed {conversation.id}; ? continues it.")


async def on_delete(prompt: Prompt, conversation_id: str) -> None:
    deleted = await prompt.context.archive.call(conversations.delete, conversation_id)
    if deleted == prompt.context.conversation.id:
        prompt.context.conversation = Conversation()
    prompt.say(f"Deleted {deleted}.")
