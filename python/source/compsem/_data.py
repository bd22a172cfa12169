"""Values that several classes take: texts, vectors from any encoder, and the data's folders."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

T = TypeVar("T")
Floats = NDArray[np.float32]
PathName = str | os.PathLike[str]


class HasEncode(Protocol):
    def encode(self, sentences: list[str], /) -> ArrayLike: ...


AnyEncoder = HasEncode | Callable[[list[str]], ArrayLike]


def encode_with(encoder: AnyEncoder, texts: list[str]) -> Floats:
    """Calls `encoder.encode` or else `encoder`, and checks that each text got a vector."""
    if isinstance(encoder, str | os.PathLike):
        raise TypeError("give an encoder and not its name: see compsem.load_encoder")
    encode = encoder.encode if hasattr(encoder, "encode") else encoder
    vectors = np.asarray(encode(texts), dtype=np.float32)
    if vectors.ndim != 2 or len(vectors) != len(texts):
        raise ValueError(f"the encoder gave the shape {vectors.shape} for {len(texts)} texts")
    return vectors


def many(items: Iterable[T]) -> Iterable[T]:
    """Refuses a string, which iterates over its letters, and a table, which does over its names."""
    if isinstance(items, str | bytes):
        raise TypeError("give a list of texts, and not one string")
    if hasattr(items, "columns"):
        raise TypeError("give one column of the table")
    return items


class Folders(NamedTuple):
    """Where downloads are kept, and where the user's own copies are."""

    cache: Path
    mirror: str | None

    @classmethod
    def find(cls) -> Self:
        caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        cache = Path(os.environ.get("COMPSEM_CACHE") or caches / "compsem")
        return cls(cache, os.environ.get("COMPSEM_MIRROR") or None)
