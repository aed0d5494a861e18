"""Text at the right edge of the editor's first row."""

from collections.abc import Callable

from prompt_toolkit.formatted_text import StyleAndTextTuples, fragment_list_width
from prompt_toolkit.layout.processors import Processor, Transformation, TransformationInput


class RightText(Processor):
    """As in zsh, it gives way to the line and leaves the last column empty."""

    def __init__(self, text: Callable[[], StyleAndTextTuples]) -> None:
        self._text = text

    def apply_transformation(self, transformation_input: TransformationInput) -> Transformation:
        fragments = transformation_input.fragments
        if transformation_input.lineno == 0 and (text := self._text()):
            gap = transformation_input.width - 1 - fragment_list_width(fragments) - fragment_list_width(text)
            if gap > 1:
                return Transformation([*fragments, ("", " " * gap), *text])
        return Transformation(fragments)
