"""Separates reasoning that a model writes inline, between <think> tags at the start of its answer."""

from nyashell.models.task import Part

_OPEN, _CLOSE = "<think>", "</think>"


class ThinkTags:
    def __init__(self) -> None:
        self._held = ""
        self._thinking = False
        self._answering = False

    def feed(self, text: str) -> list[Part]:
        if self._answering:
            return [Part("text", text)]
        self._held += text
        if self._thinking:
            thought, closed, rest = self._held.partition(_CLOSE)
            if closed:
                self._held, self._thinking = "", False
                return [Part("reasoning", thought), *self.feed(rest)]
            keep = next((size for size in range(len(_CLOSE), 0, -1) if thought.endswith(_CLOSE[:size])), 0)
            self._held = thought[len(thought) - keep :]
            return [Part("reasoning", thought[: len(thought) - keep])]
        start = self._held.lstrip()
        if start.startswith(_OPEN):
            self._held, self._thinking = "", True
            return self.feed(start.removeprefix(_OPEN))
        if _OPEN.startswith(start):
            return []
        self._held, self._answering = "", True
        return [Part("text", start)]

    def finish(self) -> list[Part]:
        return [Part("reasoning", self._held) if self._thinking else Part("text", self._held.lstrip())]
