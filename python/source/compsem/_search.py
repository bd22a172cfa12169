"""Search by meaning, and the reverse dictionary."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from . import _native
from ._data import AnyEncoder, Floats, Folders, PathName, encode_with, many
from ._work import Call

Sense = tuple[str, str, str]
"""A word, its gloss, and its part of speech or an empty string."""


class Hit(NamedTuple):
    """A text that a search found."""

    row: int
    text: str
    cosine: float


class Answer(NamedTuple):
    """A word that fits a description, with its nearest gloss. The score is a sum of cosines."""

    word: str
    score: float
    gloss: str
    part_of_speech: str


def _encode_distinct(encoder: AnyEncoder, texts: Iterable[str]) -> tuple[list[str], Floats]:
    distinct = list(dict.fromkeys(texts))
    if not distinct:
        raise ValueError("there is no text to search")
    return distinct, encode_with(encoder, distinct)


class Index:
    """Exact search over some texts, with any encoder: an object with `encode`, or a function."""

    def __init__(self, encoder: AnyEncoder, texts: Iterable[str]) -> None:
        entries = list(many(texts))
        self.__setstate__((encoder, entries, *_encode_distinct(encoder, entries)))

    def search(self, query: str, topn: int = 10) -> list[Hit]:
        """The texts nearest in meaning to `query`, best first."""
        encoder, texts, *_ = self._state
        nearest = self._native.nearest(encode_with(encoder, [query])[0], topn)
        return [Hit(row, texts[row], cosine) for row, cosine in nearest]

    def __getstate__(self) -> tuple[AnyEncoder, list[str], list[str], Floats]:
        return self._state

    def __setstate__(self, state: tuple[AnyEncoder, list[str], list[str], Floats]) -> None:
        self._state = state
        _, texts, distinct, vectors = state
        self._native = _native.Index(texts, distinct, vectors, Call())


class Dictionary:
    """Finds the words that fit a description, with any encoder and no training."""

    def __init__(
        self,
        encoder: AnyEncoder,
        definitions: PathName | Mapping[str, str] | Iterable[tuple[str, str]] | None = None,
    ) -> None:
        """Takes words with their glosses, or a file of them. By default it downloads WordNet."""
        if isinstance(definitions, Mapping):
            definitions = definitions.items()
        if isinstance(definitions, Iterable) and not isinstance(definitions, str):
            senses = [(word.lower(), gloss, "") for word, gloss in many(definitions)]
        else:
            senses = _native.read_definitions(definitions, Folders.find(), Call())
        texts = (text for word, gloss, _ in senses for text in (word, gloss))
        self.__setstate__((encoder, senses, *_encode_distinct(encoder, texts)))

    def lookup(
        self,
        description: str,
        topn: int = 10,
        *,
        pos: str | None = None,
        pattern: str | None = None,
        phrases: bool = False,
    ) -> list[Answer]:
        """The words that fit best.

        `pos` is "noun", "verb", "adjective" or "adverb". In `pattern`, `?` is any letter and `*` is
        any letters. With `phrases`, an answer may be several words.
        """
        vector = encode_with(self._state[0], [description])[0]
        answers = self._native.lookup(description, vector, topn, pos, pattern, phrases)
        return [Answer(*fields) for fields in answers]

    def __getstate__(self) -> tuple[AnyEncoder, list[Sense], list[str], Floats]:
        return self._state

    def __setstate__(self, state: tuple[AnyEncoder, list[Sense], list[str], Floats]) -> None:
        self._state = state
        _, senses, distinct, vectors = state
        self._native = _native.Dictionary(senses, distinct, vectors, Call())
