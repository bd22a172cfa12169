"""What each phrase of a text does to a model's answer."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Phrase(NamedTuple):
    """A token, or a branch of the model's tree."""

    side: int
    """1 for the second text of a pair, and otherwise 0."""
    text: str
    span: tuple[int, int]
    label: str
    """The answer to the phrase by itself. A score has no label."""
    value: float
    """That label's probability, or the score."""
    effect: float | None
    """How far the answer's probability or score falls without the phrase, unless it is all the text."""


@dataclass(frozen=True)
class Explanation:
    """An answer, phrase by phrase. In a notebook it draws itself as a coloured tree."""

    phrases: list[Phrase]
    """The tokens and then the branches of each text. The last is a whole text, with the answer."""
    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        return self.html
