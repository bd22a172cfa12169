"""Word vectors, sentence encoders, search and grammar induction.

This package needs only NumPy. The scikit-learn estimators, which need PyTorch, are in
`compsem.neural`.
"""

from ._encoder import Encoder, load_encoder
from ._grammar import Grammar
from ._harness import TaskScore, evaluate
from ._lexicon import Lexicon
from ._native import __version__
from ._search import Answer, Dictionary, Hit, Index
from ._trees import Tree, read_trees, score_trees
from ._vectors import WordVectors

__all__ = [
    "Answer",
    "Dictionary",
    "Encoder",
    "Grammar",
    "Hit",
    "Index",
    "Lexicon",
    "TaskScore",
    "Tree",
    "WordVectors",
    "__version__",
    "evaluate",
    "load_encoder",
    "read_trees",
    "score_trees",
]
