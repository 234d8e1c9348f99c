"""Results that show themselves in a console or a notebook."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ._types import File


class Summary(dict[str, Any]):
    """A fit's findings. It prints as text, and holds the keys of `stickbreak summary --json`."""

    def __init__(self, content: dict[str, Any], text: str) -> None:
        super().__init__(content)
        self._text = text

    def __repr__(self) -> str:
        return self._text


@dataclass(frozen=True)
class Figure:
    """One figure, which a notebook shows."""

    svg: str = field(repr=False)
    _draw: Callable[[File], object] = field(repr=False, compare=False)

    def save(self, output: File) -> None:
        """Write the figure in the format of the file's extension: .svg, .png or .pdf."""
        self._draw(output)

    def _repr_svg_(self) -> str:
        return self.svg
