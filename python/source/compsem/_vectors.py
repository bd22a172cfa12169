"""Word vectors, under gensim's names."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _native, _snapshot
from ._data import Floats, PathName, many
from ._work import Call


def _words(words: str | Iterable[str]) -> list[str]:
    return [words] if isinstance(words, str) else list(words)


class WordVectors:
    """A vector for each of some words.

    A word that is not found is tried in other letter cases, and then through its subwords if the
    model has them. A word with no vector raises `KeyError`.
    """

    def __init__(self, words: Iterable[str], vectors: ArrayLike) -> None:
        """Gives each of some distinct words its row of `vectors`."""
        matrix = np.asarray(vectors, dtype=np.float32)
        if matrix.ndim != 2:
            raise ValueError(f"the vectors must be a matrix, and have the shape {matrix.shape}")
        self._native = _native.WordVectors(many(words), matrix)

    @classmethod
    def _wrap(cls, native: _native.WordVectors) -> Self:
        words = cls.__new__(cls)
        words._native = native
        return words

    @classmethod
    def train(
        cls,
        corpus: PathName | Iterable[Sequence[str]],
        *,
        model: str = "skipgram",
        vector_size: int | None = None,
        window: int | None = None,
        min_count: int | None = None,
        epochs: int | None = None,
        negative: int | None = None,
        sample: float | None = None,
        alpha: float | None = None,
        seed: int = 1,
        workers: int | None = None,
        progress: bool | None = None,
    ) -> Self:
        """Trains on a file, a folder or an iterable, which is read once and may be a generator.

        An item of the iterable is a list of tokens, which stay as they are, or raw text, which is
        tokenised and put in lower case as a file is. `model` is any of `compsem vectors train`'s,
        such as "cbow", "fasttext" or "glove", and `None` leaves a setting at that model's default.
        The seed fixes the result only with `workers=1`.
        """
        settings = {
            "model": model,
            "vector_size": vector_size,
            "window": window,
            "min_count": min_count,
            "epochs": epochs,
            "negative": negative,
            "sample": sample,
            "alpha": alpha,
            "seed": seed,
        }
        source = corpus if isinstance(corpus, str | os.PathLike) else many(corpus)
        with Call("training", progress, workers) as call:
            return cls._wrap(_native.WordVectors.train(source, settings, call))

    @classmethod
    def load(cls, path: PathName) -> Self:
        """Opens a `.vectors` file, or one of word2vec's, GloVe's, fastText's or NumPy's."""
        return cls._wrap(_native.WordVectors.load(path, Call()))

    def save(self, path: PathName) -> None:
        """Writes the format that the name gives. Only `.vectors` keeps contexts and subwords."""
        self._native.save(path)

    @classmethod
    def from_gensim(cls, keyed_vectors: Any) -> Self:
        """Copies the words and the vectors of gensim's `KeyedVectors`."""
        return cls(keyed_vectors.index_to_key, keyed_vectors.vectors)

    def to_gensim(self) -> Any:
        """A copy of the words and the vectors, as gensim's `KeyedVectors`."""
        from gensim.models import KeyedVectors

        keyed_vectors = KeyedVectors(self.vector_size)
        keyed_vectors.add_vectors(self.index_to_key, self.vectors)
        return keyed_vectors

    @property
    def vector_size(self) -> int:
        """The length of a vector."""
        return self._native.shape()[1]

    @cached_property
    def index_to_key(self) -> list[str]:
        """The words. Training puts the commonest first."""
        return self._native.words()

    @cached_property
    def key_to_index(self) -> dict[str, int]:
        """Each word's row."""
        return {word: row for row, word in enumerate(self.index_to_key)}

    @cached_property
    def vectors(self) -> Floats:
        """A row for each word, which cannot be changed."""
        matrix = self._native.matrix()
        matrix.flags.writeable = False
        return matrix

    def similarity(self, w1: str, w2: str) -> float:
        """The cosine between two words."""
        return self._native.similarity(w1, w2)

    def most_similar(
        self,
        positive: str | Iterable[str] = (),
        negative: str | Iterable[str] = (),
        topn: int = 10,
    ) -> list[tuple[str, float]]:
        """The other words nearest to the `positive` words less the `negative` ones, with cosines."""
        return self._native.most_similar(_words(positive), _words(negative), topn)

    def similar_by_vector(self, vector: ArrayLike, topn: int = 10) -> list[tuple[str, float]]:
        """The words nearest to a vector, with their cosines."""
        return self._native.nearest(np.asarray(vector, dtype=np.float32).ravel(), topn)

    def __getitem__(self, words: str | Iterable[str]) -> Floats:
        """A word's vector, or a row for each of some words."""
        if isinstance(words, str):
            return self._native.vector(words)
        rows = [self._native.vector(word) for word in words]
        return np.array(rows, dtype=np.float32).reshape(len(rows), self.vector_size)

    def __contains__(self, word: str) -> bool:
        try:
            self._native.vector(word)
        except KeyError:
            return False
        return True

    def __iter__(self) -> Iterator[str]:
        return iter(self.index_to_key)

    def __len__(self) -> int:
        return self._native.shape()[0]

    def __repr__(self) -> str:
        return f"<WordVectors: {len(self)} words, {self.vector_size} dimensions>"

    def __reduce__(self) -> tuple[object, ...]:
        return _snapshot.restore, (_snapshot.take(self.save), type(self).load)
