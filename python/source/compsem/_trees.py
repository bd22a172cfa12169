"""Constituency trees, and their scores against a treebank."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

from . import _native
from ._data import PathName, many
from ._work import Call

TRACE = "-NONE-"
NO_LABEL = "X"


@dataclass(frozen=True)
class Tree:
    """A tree over some tokens, which draws itself in a notebook. `str` gives its brackets."""

    tokens: list[str]
    """The leaves."""
    spans: list[tuple[int, int]]
    """Each branch of two tokens or more as its start and end, children before parents."""
    weights: list[float] | None = field(default=None, compare=False)
    """How sure the parser is of each span."""
    labels: list[tuple[str, int, int]] = field(default_factory=list, compare=False)
    """A treebank's tags and labels, each with its start and end, children before parents."""

    @classmethod
    def from_brackets(cls, text: str) -> Self:
        """Reads `( cats ( eat fish ) )`, or the Penn Treebank's `(S (NNS cats) (VBP eat))`."""
        return cls(**_native.read_brackets(text))

    @classmethod
    def from_nltk(cls, tree: Any) -> Self:
        """Copies an `nltk.Tree` with its labels. Traces are dropped."""
        tokens: list[str] = []
        labels = []

        def visit(node: Any) -> None:
            start = len(tokens)
            if isinstance(node, str):
                tokens.append(node)
            elif node.label() != TRACE:
                for child in node:
                    visit(child)
                if len(tokens) > start:
                    labels.append((str(node.label()), start, len(tokens)))

        visit(tree)
        spans = dict.fromkeys((start, end) for _, start, end in labels if end - start > 1)
        return cls(tokens, list(spans), labels=labels)

    def to_nltk(self) -> Any:
        """A copy as an `nltk.Tree`. A branch that has no label gets `X`."""
        import nltk

        spans = self.spans or [(0, len(self.tokens))]
        # The nodes that have no parent yet, by their starts.
        nodes: dict[int, object] = dict(enumerate(self.tokens))
        for label, start, end in self.labels or [(NO_LABEL, *span) for span in spans]:
            children = [nodes.pop(at) for at in range(start, end) if at in nodes]
            nodes[start] = nltk.Tree(label, children)
        return nodes[0]

    def to_svg(self) -> str:
        """A picture of the tree, with its weights."""
        return _native.draw_tree(self)

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def __hash__(self) -> int:
        return hash((*self.tokens, *self.spans))

    def __str__(self) -> str:
        return _native.write_brackets(self)

    def __repr__(self) -> str:
        return f"<Tree: {self}>"


def as_ours(text: Any) -> Any:
    """An `nltk.Tree` as a `Tree`, and anything else as it is."""
    return Tree.from_nltk(text) if hasattr(text, "subtrees") else text


def read_trees(path: PathName) -> list[Tree]:
    """Reads a treebank, a file of brackets, or the parses of labelled data."""
    return [Tree(**fields) for fields in _native.read_trees(path, Call())]


def score_trees(predicted: Iterable[Any], gold: Iterable[Any]) -> dict[str, float | None]:
    """Unlabelled `sentence_f1`, `corpus_f1`, `precision` and `recall`, from 0 to 1.

    The measure is Kim et al.'s (2019): punctuation, single words and the whole sentence do not
    count. The trees are ours or NLTK's, and the predicted ones may have punctuation or not. A
    figure is `None` if it has nothing to count.
    """
    found = [as_ours(tree) for tree in many(predicted)]
    wanted = [as_ours(tree) for tree in many(gold)]
    if len(found) != len(wanted):
        raise ValueError(f"there are {len(found)} predicted trees and {len(wanted)} gold ones")
    return _native.score_trees(list(zip(found, wanted, strict=True)))
