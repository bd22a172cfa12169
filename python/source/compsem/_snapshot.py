"""Pickling through the crates' own versioned files."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

Snapshot = dict[str, bytes]
"""Each file's contents, by its path within a temporary folder."""

NAME = "stored.vectors"
"""The name of the file or folder. Only word vectors take their format from it."""


def take(save: Callable[[Path], object]) -> Snapshot:
    """What `save` writes, which may be a file or a folder."""
    with tempfile.TemporaryDirectory() as folder:
        save(Path(folder, NAME))
        files = (path for path in Path(folder).rglob("*") if path.is_file())
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def restore(snapshot: Snapshot, load: Callable[[Path], T]) -> T:
    """What `load` makes of the snapshot's files. A file that is mapped outlives its name."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for name, contents in snapshot.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents)
        return load(Path(folder, NAME))
