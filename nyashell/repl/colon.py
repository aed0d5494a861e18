"""The :word commands. lines.py lists them."""

from nyashell.assistant.context import Context
from nyashell.assistant.conversation import Conversation
from nyashell.assistant.turn import NO_MODEL
from nyashell.config.loading import load_settings
from nyashell.models.routing import choose_route
from nyashell.repl.lines import COLON_COMMANDS, PROMPT_HELP, Draft
from nyashell.repl.listing import show_messages, show_summaries
from nyashell.repl.screen import Screen
from nyashell.repl.view import EventView, wrap
from nyashell.shell.live import LiveShell
from nyashell.store import conversations

_LISTED = 20
_RESUMED_MESSAGES = 4


class UsageError(Exception):
    pass


class ColonCommands:
    def __init__(self, context: Context, shell: LiveShell, view: EventView, screen: Screen) -> None:
        self._context = context
        self._shell = shell
        self._view = view
        self._screen = screen

    async def dispatch(self, name: str, argument: str) -> Draft:
        expected = COLON_COMMANDS[name][0]
        if bool(argument) != bool(expected) and not expected.startswith("["):
            raise UsageError(f"usage: :{name} {expected}")
        draft: Draft | None = await getattr(self, f"_{name}")(argument)
        return draft or Draft()

    def card(self, number: str) -> str:
        for card in self._view.cards:
            if str(card.number) == number:
                return self._context.redactor.restore(card.command)
        raise UsageError(f"the last answer has no card {number}")

    def _say(self, text: str) -> None:
        self._screen.print(self._screen.paint(text, "dim"))

    async def _help(self, _: str) -> None:
        commands = [(f":{name} {usage}", meaning) for name, (usage, meaning) in COLON_COMMANDS.items()]
        for typed, meaning in [*PROMPT_HELP, *commands]:
            self._screen.print(self._screen.paint(f"{typed:<25}", "accent") + meaning)

    async def _blocks(self, _: str) -> None:
        paint = self._screen.paint
        if not self._shell.blocks.recent:
            self._say("No commands yet.")
        for block in list(self._shell.blocks.recent)[-_LISTED:]:
            status = paint(
                f"exit {'?' if block.status is None else block.status:<3}", "bad" if block.status else "dim"
            )
            command = block.command.partition("\n")[0][: max(self._screen.size.columns - 25, 10)]
            number, duration = paint(f"{block.number:>4}", "accent"), paint(f"{block.duration:6.1f}s", "dim")
            self._screen.print(f"{number}  {status} {duration}  {paint(command, '')}")

    async def _name(self, name: str) -> None:
        if name and not (len(name) <= 32 and name.replace("-", "").replace("_", "").isalnum()):
            raise UsageError("a name is up to 32 letters, digits, - and _")
        self._context.session = name or self._context.session
        self._say(f"This session is {self._context.session}.")

    async def _run(self, number: str) -> Draft:
        return Draft(self.card(number), enter=True)

    async def _edit(self, number: str) -> Draft:
        return Draft(self.card(number))

    async def _new(self, _: str) -> None:
        self._context.conversation = Conversation()
        self._say("Started a new conversation.")

    async def _history(self, query: str) -> None:
        found = await self._context.archive.call(conversations.summaries, query, _LISTED)
        show_summaries(self._screen, found)
        if found:
            self._say(":resume ID continues one.")

    async def _resume(self, conversation_id: str) -> None:
        archive = self._context.archive
        if not conversation_id:
            if not (latest := await archive.call(conversations.summaries, "", 1)):
                raise UsageError("there is no conversation to resume")
            conversation_id = latest[0].id
        conversation = self._context.conversation = Conversation(
            *await archive.call(conversations.read, conversation_id)
        )
        show_messages(self._screen, conversation.messages[-_RESUMED_MESSAGES:])
        self._say(f"Resumed {conversation.id}; ? continues it.")

    async def _delete(self, conversation_id: str) -> None:
        deleted = await self._context.archive.call(conversations.delete, conversation_id)
        if deleted == self._context.conversation.id:
            self._context.conversation = Conversation()
        self._say(f"Deleted {deleted}.")

    async def _model(self, name: str) -> None:
        settings, variables = load_settings(), await self._context.variables()
        if name:
            self._context.model = str(choose_route(settings, variables, name))
        route = self._context.route(settings, variables)
        self._say(f"The model is {route}." if route else NO_MODEL)

    async def _reasoning(self, _: str) -> None:
        self._say(
            "\n".join(wrap(self._view.reasoning or "The last answer showed no reasoning.", self._screen))
        )

    async def _sent(self, _: str) -> None:
        if not self._context.gateway.last_sent:
            self._say("Nothing has been sent to a model.")
            return
        route, task = self._context.gateway.last_sent
        self._say(f"Sent to {route} at {route.provider.base_url}")
        for role, content in [("system", task.system), *((m.role, m.content) for m in task.messages)]:
            self._screen.print(f"{self._screen.paint(role, 'accent')}\n{self._screen.paint(content, '')}")
