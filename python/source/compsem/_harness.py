"""Scoring any sentence encoder on standard tasks."""

from collections.abc import Iterable
from typing import NamedTuple

from . import _native
from ._data import AnyEncoder, Folders, encode_with
from ._work import Call


class TaskScore(NamedTuple):
    """Spearman's correlation or the accuracy on test, its 95% interval, and the same on dev."""

    value: float
    interval: tuple[float, float]
    dev: float | None
    items: int


def evaluate(
    encoder: AnyEncoder,
    tasks: str | Iterable[str] | None = None,
    *,
    seed: int = 1,
    progress: bool | None = None,
) -> dict[str, TaskScore]:
    """Scores an object with `encode`, or a function from a list of strings to a matrix.

    The tasks are those of `compsem sentences evaluate`: by default "sts", "sick-r", "sst", "sick-e",
    "msrp", "length", "content" and "order", and if named "paws", "semantoneg" and "roles". Their
    data is downloaded when it is first needed. The encoder is called once, with every sentence.
    """
    if isinstance(tasks, str):
        tasks = [tasks]
    harness = _native.Harness(None if tasks is None else list(tasks), Folders.find(), Call())
    sentences = harness.sentences()
    vectors = encode_with(encoder, sentences)
    with Call("scoring", progress) as call:
        scores = harness.score(sentences, vectors, seed, call)
    return {
        task: TaskScore(value, interval, dev, items) for task, value, interval, dev, items in scores
    }
