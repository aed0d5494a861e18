"""Shows the engine's events on the screen."""

import asyncio
import textwrap

from nyashell.events import Card, Delta, Done, Error, Event, Notice, Reasoning, Started, Waiting
from nyashell.repl.markdown import MarkdownStream
from nyashell.repl.run_view import RunView
from nyashell.repl.screen import Screen

_FRAME = 0.03


class EventView:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._markdown = MarkdownStream(screen)
        self._next_frame: asyncio.TimerHandle | None = None
        self._stale = False
        self._thought = ""  # reasoning that has not yet been summed up in a line
        self._expanded = False
        self._run_view = RunView(screen)
        self.reasoning = ""
        self.cards: list[Card] = []

    def __call__(self, event: Event) -> None:
        match event:
            case Reasoning():
                self._thought += event.content
                self._request_frame()
            case Delta():
                self._close_thought()
                self._markdown.feed(event.content)
                self._request_frame()
            case _:
                self._flush()
                self._run_view(event)
                self._show(event)

    def toggle_reasoning(self) -> None:
        self._expanded = not self._expanded
        if self._thought:
            self._draw()

    def _show(self, event: Event) -> None:
        screen, paint = self._screen, self._screen.paint
        match event:
            case Started():
                self.cards, self.reasoning, self._expanded = [], "", False
            case Waiting():
                screen.show_live([paint(f"… {event.model}", "dim")])
            case Card():
                self.cards.append(event)
                self._show_card(event)
            case Notice():
                screen.print(paint(event.message, "dim"))
            case Done():
                self._show_done(event)
            case Error():
                screen.print(paint(event.message, "dim" if event.cause == "interrupted" else "bad"))

    def _show_card(self, card: Card) -> None:
        paint = self._screen.paint
        if card.number == 1:
            self._screen.print()
        command = paint(card.command, "bold").replace("\n", "\n" + " " * (len(card.level) + 6))
        reason = paint(f"  {card.reason}", "dim") if card.level in ("high", "critical") else ""
        self._screen.print(
            f"{paint(f'[{card.number}]', 'accent')} {paint(card.level, card.level)}  {command}{reason}"
        )
        if card.safer:
            label = f"{paint(f'[{card.number}s]', 'accent')} {paint('safer', 'good')}"
            self._screen.print(f"{label}  {paint(card.safer, '')}")

    def _show_done(self, done: Done) -> None:
        paint = self._screen.paint
        if done.provider != "offline":
            tokens = done.usage.input_tokens + done.usage.output_tokens
            parts = [done.scene.replace("_", " ")] * bool(done.scene)
            parts += [f"{done.provider}/{done.model}", f"{done.duration_ms / 1000:.1f}s"]
            self._screen.print(paint(" · ".join(parts + [f"{tokens:,} tokens"] * bool(tokens)), "dim"))

    def _request_frame(self) -> None:
        """The first piece is drawn at once; what follows it within a frame is drawn together."""
        if self._next_frame:
            self._stale = True
        else:
            self._draw()
            self._next_frame = asyncio.get_running_loop().call_later(_FRAME, self._end_frame)

    def _end_frame(self) -> None:
        self._next_frame = None
        if self._stale:
            self._request_frame()

    def _draw(self) -> None:
        self._stale = False
        if self._thought:
            self._screen.show_live(self._thought_rows(self._thought[-4000:]))
        elif self._screen.is_terminal:
            self._markdown.draw()

    def _thought_rows(self, text: str) -> list[str]:
        if not self._expanded:
            return [self._screen.paint(f"▸ reasoning, {len(self._thought.split())} words (Ctrl-O)", "dim")]
        return [self._screen.paint(row, "dim") for row in ["▾ reasoning", *wrap(text, self._screen)]]

    def _close_thought(self) -> None:
        if self._thought.strip():
            self._screen.print("\n".join(self._thought_rows(self._thought)))
            self.reasoning += self._thought.strip() + "\n\n"
        self._thought = ""

    def _flush(self) -> None:
        if self._next_frame:
            self._next_frame.cancel()
        self._next_frame, self._stale = None, False
        self._close_thought()
        self._markdown.finish()


def wrap(text: str, screen: Screen) -> list[str]:
    width = max(screen.size.columns - 3, 1)
    return ["  " + row for line in text.strip().split("\n") for row in textwrap.wrap(line, width) or [""]]
