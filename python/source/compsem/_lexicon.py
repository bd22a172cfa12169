"""The categorial lexicon, in which verbs and adjectives are matrices."""

import os
import tempfile
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _native, _snapshot
from ._data import Floats, PathName, many
from ._vectors import WordVectors
from ._work import Call


def _conllu(parsed: Any) -> str:
    """The sentences of a spaCy `Doc`, or one `Span`, as CoNLL-U."""
    if not hasattr(parsed, "sents") or (len(parsed) and not parsed.doc.has_annotation("DEP")):
        raise TypeError("give a spaCy Doc or Span that has been through a parser")
    lines = []
    for sentence in parsed.sents if parsed is parsed.doc else [parsed]:
        for number, word in enumerate(sentence, 1):
            has_head = word.head.i != word.i and sentence.start <= word.head.i < sentence.end
            head = word.head.i - sentence.start + 1 if has_head else 0
            relation = word.dep_ if has_head else "root"
            cells = [word.text, word.lemma_, word.pos_, word.tag_, word.morph, head, relation]
            row = [" ".join(str(cell).split()) or "_" for cell in [number, *cells, "", ""]]
            lines.append("\t".join(row) + "\n")
        lines.append("\n")
    return "".join(lines)


class Lexicon:
    """Word vectors, and the matrices that words apply to their arguments."""

    def __init__(self, native: _native.Lexicon) -> None:
        self._native = native

    @classmethod
    def train(
        cls,
        corpus: PathName | Iterable[Any],
        *,
        vector_size: int | None = None,
        min_count: int | None = None,
        seed: int = 1,
        workers: int | None = None,
        progress: bool | None = None,
    ) -> Self:
        """Learns from a file or a folder of CoNLL-U, or from spaCy's parsed documents."""
        settings = {"vector_size": vector_size, "min_count": min_count, "seed": seed}
        with tempfile.TemporaryDirectory() as folder, Call("training", progress, workers) as call:
            if not isinstance(corpus, str | os.PathLike):
                path = Path(folder, "documents.conllu")
                with path.open("w", encoding="utf-8") as file:
                    file.writelines(map(_conllu, corpus))
                corpus = path
            return cls(_native.Lexicon.train(corpus, settings, call))

    @classmethod
    def load(cls, path: PathName) -> Self:
        """Opens a file from `save` or from `compsem compose train`."""
        return cls(_native.Lexicon.load(path, Call()))

    def save(self, path: PathName) -> None:
        """Writes a file that `compsem compose` opens too."""
        self._native.save(path)

    @cached_property
    def words(self) -> WordVectors:
        """The vectors of the lemmas."""
        return WordVectors._wrap(self._native.words())

    def matrix(self, word: str, kind: str) -> Floats | None:
        """The matrix that `word` learned for a kind of phrase, such as "verb-object"."""
        return self._native.matrix(word, kind)

    def compose(self, phrase: str, model: str = "plf") -> Floats:
        """The vector of a short phrase, such as "cats that eat fish", which needs no parser.

        `model` is any of `compsem compose`'s. A word that the lexicon lacks is refused by name.
        """
        return self._native.compose_phrase(phrase, model)

    def encode(self, documents: Iterable[Any]) -> Floats:
        """A row for each of spaCy's parsed documents or spans, composed along its dependencies."""
        rows = [self._native.compose_parsed(_conllu(parsed)) for parsed in many(documents)]
        return np.array(rows, dtype=np.float32).reshape(len(rows), self._native.size())

    def nearest_nouns(self, phrase: str | ArrayLike, topn: int = 10) -> list[tuple[str, float]]:
        """The nouns nearest to a phrase or to a vector, with their cosines."""
        vector = self.compose(phrase) if isinstance(phrase, str) else phrase
        return self._native.nearest_nouns(np.asarray(vector, dtype=np.float32).ravel(), topn)

    def __reduce__(self) -> tuple[object, ...]:
        return _snapshot.restore, (_snapshot.take(self.save), type(self).load)
