"""Grammar induction."""

from collections.abc import Iterable, Sequence
from typing import Self

from . import _native, _snapshot
from ._data import PathName, many
from ._trees import Tree, as_ours
from ._work import Call

Text = str | Sequence[str] | Tree


class Grammar:
    """A probabilistic grammar that was learned from plain text, with no trees to copy.

    A sentence is raw text, a list of tokens, or a tree, of which only the words are used.
    """

    def __init__(self, native: _native.Grammar) -> None:
        self._native = native

    @classmethod
    def train(
        cls,
        sentences: Iterable[Text],
        *,
        punctuation: bool = False,
        members: int | None = None,
        epochs: int | None = None,
        phrases: int | None = None,
        max_words: int | None = None,
        seed: int = 1,
        workers: int | None = None,
        progress: bool | None = None,
    ) -> Self:
        """Learns from the sentences of 2 to `max_words` words. Raw text may be a paragraph.

        The settings are those of `compsem grammar train`, and `None` leaves their defaults: an
        ensemble of 8 `members`, 4 `epochs` or more for a short text, 64 kinds of `phrases`, and 30
        words. With `punctuation`, the trees respect commas and the like.
        """
        settings = {
            "punctuation": punctuation,
            "members": members,
            "epochs": epochs,
            "phrases": phrases,
            "max_words": max_words,
            "seed": seed,
        }
        with Call("training", progress, workers) as call:
            return cls(_native.Grammar.train(map(as_ours, many(sentences)), settings, call))

    @classmethod
    def load(cls, path: PathName) -> Self:
        """Opens a file from `save` or from `compsem grammar train`."""
        return cls(_native.Grammar.load(path, Call()))

    def save(self, path: PathName) -> None:
        """Writes a file that `compsem parse` opens too."""
        self._native.save(path)

    def parse(self, sentence: Text) -> Tree:
        """The sentence's tree. A span's weight is its probability of being a constituent."""
        return self.parse_all([sentence])[0]

    def parse_all(self, sentences: Iterable[Text], *, progress: bool | None = None) -> list[Tree]:
        """A tree for each sentence, on all the cores."""
        with Call("parsing", progress) as call:
            trees = self._native.parse(map(as_ours, many(sentences)), call)
        return [Tree(**fields) for fields in trees]

    def __reduce__(self) -> tuple[object, ...]:
        return _snapshot.restore, (_snapshot.take(self.save), type(self).load)
