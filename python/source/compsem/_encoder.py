"""Sentence encoders, under sentence-transformers' names."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native, _snapshot
from ._data import Floats, PathName, many
from ._vectors import WordVectors
from ._work import Call

UNSUPPORTED = {
    "prompt": None,
    "output_value": "sentence_embedding",
    "precision": "float32",
    "truncate_dim": None,
}
"""sentence-transformers' options that would change the vectors, each with its harmless value."""


def _unit_rows(vectors: ArrayLike) -> Floats:
    rows = np.atleast_2d(np.asarray(vectors, dtype=np.float32))
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    units: Floats = rows / np.maximum(lengths, np.finfo(np.float32).tiny)
    return units


class Encoder:
    """Turns sentences into vectors. `compsem.load_encoder` makes one."""

    def __init__(
        self,
        source: PathName | WordVectors,
        method: str | None = None,
        fit: Iterable[str] | None = None,
    ) -> None:
        self._method = method
        self._fit = None if fit is None else list(many(fit))
        self._source = _open(source)
        if isinstance(self._source, WordVectors):
            words = self._source._native
            self._native = _native.Encoder.from_words(words, method or "own", self._fit, Call())
        elif method is not None or fit is not None:
            raise ValueError("`method` and `fit` are for word vectors, and this is a model")
        else:
            self._native = _native.Encoder.load_distilled(self._source, Call())
            self._folder = _model2vec_files(self._source)

    def encode(
        self,
        sentences: str | Iterable[str],
        *,
        normalize_embeddings: bool = False,
        convert_to_tensor: bool = False,
        show_progress_bar: bool | None = None,
        **options: object,
    ) -> Floats:
        """A float32 row for each string, or one vector for one string.

        A text that is empty, or has no known word, gets zeros. sentence-transformers' other
        options, such as `batch_size`, are taken and change nothing.
        """
        for name, harmless in UNSUPPORTED.items():
            if options.get(name) not in (None, harmless):
                raise ValueError(f"this encoder cannot honour {name}={options[name]!r}")
        texts = [sentences] if isinstance(sentences, str) else many(sentences)
        with Call("encoding", show_progress_bar) as call:
            vectors: Any = self._native.encode(texts, call)
        if normalize_embeddings:
            vectors = _unit_rows(vectors)
        if isinstance(sentences, str):
            vectors = vectors[0]
        if convert_to_tensor:
            import torch

            vectors = torch.from_numpy(vectors)
        return vectors  # type: ignore[no-any-return]

    def get_sentence_embedding_dimension(self) -> int:
        """The length of a vector."""
        return self._native.size()

    def similarity(self, embeddings1: ArrayLike, embeddings2: ArrayLike) -> Floats:
        """The cosine of each of some vectors with each of some others."""
        return _unit_rows(embeddings1) @ _unit_rows(embeddings2).T

    def __repr__(self) -> str:
        return f"<Encoder: {self._native.size()} dimensions>"

    def __reduce__(self) -> tuple[object, ...]:
        if isinstance(self._source, WordVectors):
            return Encoder, (self._source, self._method, self._fit)
        files = self._folder or _snapshot.take(self._native.save_distilled)
        return _snapshot.restore, (files, Encoder)


def _model2vec_files(path: Path) -> _snapshot.Snapshot:
    """The files of a model of model2vec's, which no other format holds. Empty for any other."""
    files = filter(Path.is_file, _native.Encoder.model2vec_files(path))
    return {f"{_snapshot.NAME}/{file.name}": file.read_bytes() for file in files}


def _open(source: PathName | WordVectors) -> Path | WordVectors:
    """The word vectors that `source` is or names, or else the path of its distilled model."""
    if isinstance(source, WordVectors):
        return source
    path = Path(source).absolute()
    if _native.Encoder.is_distilled(path):
        return path
    if path.is_dir():
        raise ValueError(
            f"{source} is not a distilled model's folder: open a trained model with compsem.neural"
        )
    return WordVectors.load(source)


def load_encoder(
    source: PathName | WordVectors, *, method: str | None = None, fit: Iterable[str] | None = None
) -> Encoder:
    """Opens a distilled model, a folder of model2vec's or word vectors as a sentence encoder.

    Word vectors are composed by `method`: "own" (the default: what they were trained for, or else
    the mean), "mean", "tfidf", "sif" or "gem". The last three take their statistics from the
    sentences in `fit`.
    """
    return Encoder(source, method, fit)
