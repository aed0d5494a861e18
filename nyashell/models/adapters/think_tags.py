"""Separates reasoning that a model writes inline, between <think> tags at the start of its answer."""

from nyashell.models.task import Part

_TAGS = ("<think>", "<thought>", "<thinking>")


class ThinkTags:
    def __init__(self, *, opened: bool = False) -> None:
        """``opened`` is for a server whose template has written the first tag itself."""
        self._held = ""
        self._closing = "</think>" if opened else ""
        self._answering = False

    def feed(self, text: str) -> list[Part]:
        if self._answering:
            return [Part("text", text)]
        self._held += text
        if closing := self._closing:
            thought, closed, rest = self._held.partition(closing)
            if closed:
                self._held, self._closing = "", ""
                return [Part("reasoning", thought), *self.feed(rest)]
            keep = next((size for size in range(len(closing), 0, -1) if thought.endswith(closing[:size])), 0)
            self._held = thought[len(thought) - keep :]
            return [Part("reasoning", thought[: len(thought) - keep])]
        start = self._held.lstrip()
        if tag := next(filter(start.startswith, _TAGS), None):
            self._held, self._closing = "", f"</{tag[1:]}"
            return self.feed(start.removeprefix(tag))
        if any(tag.startswith(start) for tag in _TAGS):
            return []
        self._held, self._answering = "", True
        return [Part("text", start)]

    def finish(self) -> list[Part]:
        return [Part("reasoning", self._held) if self._closing else Part("text", self._held.lstrip())]
