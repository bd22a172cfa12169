"""scikit-learn estimators over every sentence encoder. They run on the libtorch inside PyTorch."""

from . import _libtorch  # noqa: F401 (first, so that a missing package gets its advice)
from ._estimators import TextClassifier, TextRegressor
from ._explanation import Explanation, Phrase

__all__ = ["Explanation", "Phrase", "TextClassifier", "TextRegressor"]
