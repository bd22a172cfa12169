"""From scikit-learn's `X` and `y` to the native module's examples and labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._data import many
from .._trees import as_ours


def examples(X: Any) -> list[list[Any]]:
    """One text or two for each row of a list, an array, or pandas' column or table."""
    rows: list[list[Any]] = []
    for row in map(as_ours, X.to_numpy() if hasattr(X, "to_numpy") else many(X)):
        texts = list(map(as_ours, row)) if isinstance(row, list | tuple | np.ndarray) else [row]
        if len(texts) not in (1, 2):
            raise ValueError(f"item {len(rows)} has {len(texts)} texts: give one, or a pair")
        if rows and len(texts) != len(rows[0]):
            raise ValueError(f"item {len(rows)} mixes pairs with single texts")
        rows.append(texts)
    if not rows:
        raise ValueError("there are no texts")
    return rows


def label_name(label: object) -> str:
    """A label as the command line would read it from a file."""
    is_whole = isinstance(label, float | np.floating) and float(label).is_integer()
    return str(label).removesuffix(".0") if is_whole else str(label)


def label_values(names: Sequence[str]) -> NDArray[Any]:
    """A stored model's labels: integers or booleans if all are written so, and otherwise strings."""
    if set(names) <= {"False", "True"}:
        return np.array([name == "True" for name in names])
    if all(name.removeprefix("-").isdecimal() and str(int(name)) == name for name in names):
        return np.array([int(name) for name in names])
    return np.array(names)
