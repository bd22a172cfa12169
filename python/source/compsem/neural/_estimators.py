"""The estimators."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from .._data import Floats, Folders, PathName
from .._trees import Tree
from .._vectors import WordVectors
from .._work import Call
from ._explanation import Explanation, Phrase
from ._inputs import examples, label_name, label_values
from ._libtorch import native
from ._model import Model, sharing_torch

PARAMETERS = """

    `X` is a list, an array or a pandas column of texts, or has a pair of texts in each row. For an
    encoder that follows given trees, each text is a `compsem.Tree` or an `nltk.Tree`.

    A parameter that is `None` has the default of `compsem train`, which may depend on the data.

    Parameters
    ----------
    encoder : any of `compsem train --encoder`'s, such as "cky", "lstm" or "bert".
    vectors : word vectors to start from, as a file or a `compsem.WordVectors`.
    pretrained : a frozen BERT's name or folder, or a distilled model, which gives the leaves.
        With `encoder="bert"`, that BERT is fine-tuned.
    dim, word_dim : the lengths of a sentence's vector and of a word's.
    attention : whether each text of a pair attends to the other.
    max_span : the widest right child in CKY's chart, which makes its time linear.
    dropout, epochs, patience, batch_size, learning_rate : the schedule.
    holdout : the share of the examples that picks the best model and stops training.
    random_state : the seed. With `n_jobs`, it fixes the result.
    device : "cpu", "cuda" or "cuda:N".
    n_jobs : the number of threads. `None` and -1 mean one for each core.
    progress : whether to show progress. `None` shows it in a terminal or a notebook.
"""


class _TextEstimator(TransformerMixin, BaseEstimator):
    _task: ClassVar[str]

    def __init__(
        self,
        encoder: str = "cky",
        *,
        vectors: PathName | WordVectors | None = None,
        pretrained: PathName | None = None,
        dim: int | None = None,
        word_dim: int | None = None,
        attention: bool | None = None,
        max_span: int | None = None,
        dropout: float | None = None,
        epochs: int | None = None,
        patience: float | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        holdout: float = 0.1,
        class_weight: str | Mapping[Any, float] | None = "auto",
        random_state: int = 1,
        device: str = "cpu",
        n_jobs: int | None = None,
        progress: bool | None = None,
    ) -> None:
        self.encoder = encoder
        self.vectors = vectors
        self.pretrained = pretrained
        self.dim = dim
        self.word_dim = word_dim
        self.attention = attention
        self.max_span = max_span
        self.dropout = dropout
        self.epochs = epochs
        self.patience = patience
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.holdout = holdout
        self.class_weight = class_weight
        self.random_state = random_state
        self.device = device
        self.n_jobs = n_jobs
        self.progress = progress

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.one_d_array = True
        return tags

    @property
    def _threads(self) -> int | None:
        return None if self.n_jobs == -1 else self.n_jobs

    def _fit(self, X: Any, targets: list[str]) -> Model:
        rows = examples(X)
        check_consistent_length(rows, targets)
        settings = self.get_params(deep=False)
        if isinstance(self.class_weight, Mapping):
            weights = self.class_weight.items()
            settings["class_weight"] = [(label_name(label), weight) for label, weight in weights]
        elif self.class_weight is None:
            settings["class_weight"] = "equal"
        call = Call("training", self.progress, self._threads)
        with tempfile.TemporaryDirectory() as folder, sharing_torch(call):
            if isinstance(self.vectors, WordVectors):
                settings["vectors"] = Path(folder, "words.vectors")
                self.vectors.save(settings["vectors"])
            are_scores = self._task == "scores"
            handle = native.Model.fit(rows, targets, are_scores, settings, Folders.find(), call)
            return Model(handle, self.device, self._threads)

    def _adopt(self, model: Model) -> None:
        self.model_ = model

    def _examples(self, X: Any) -> list[list[Any]]:
        """The rows of `X`, which must be pairs if the model takes pairs."""
        check_is_fitted(self)
        rows = examples(X)
        if len(rows[0]) != self.model_.texts:
            wanted = "pairs of texts" if self.model_.texts == 2 else "single texts"
            raise ValueError(f"this model takes {wanted}")
        return rows

    def _ask(self, method: str, argument: object) -> Any:
        check_is_fitted(self)
        with sharing_torch(Call(method, self.progress)) as call:
            return getattr(self.model_.handle(), method)(argument, call)

    def transform(self, X: Any) -> Floats:
        """Each text's vector. Those of a pair stand side by side."""
        rows = examples(X)
        vectors: Floats = self._ask("encode", rows)
        return vectors.reshape(len(rows), -1)

    def parse(self, X: Any) -> list[Any]:
        """The `compsem.Tree` along which each text is composed, or two for each pair."""
        rows = examples(X)
        trees = [Tree(**fields) for fields in self._ask("parse", rows)]
        return trees if len(trees) == len(rows) else list(zip(trees[::2], trees[1::2], strict=True))

    def explain(self, example: Any) -> Explanation:
        """What each phrase of one text, or of one pair, does to the answer."""
        phrases, html = self._ask("explain", self._examples([example])[0])
        return Explanation([Phrase(*fields) for fields in phrases], html)

    def save(self, folder: PathName) -> None:
        """Writes a model folder, which the command line opens too."""
        self._ask("save", folder)

    @classmethod
    def load(cls, folder: PathName, *, device: str = "cpu", n_jobs: int | None = None) -> Self:
        """Opens a folder from `save` or from `compsem train`.

        Of the parameters, only `encoder` is read from it, so fitting again starts from the defaults.
        """
        estimator = cls(device=device, n_jobs=n_jobs)
        with sharing_torch(Call(threads=estimator._threads)) as call:
            model = Model(native.Model.load(folder, device, call), device, estimator._threads)
        if model.task != cls._task:
            raise ValueError(f"{folder} gives {model.task}, and a {cls.__name__} gives {cls._task}")
        estimator.encoder = model.encoder
        estimator._adopt(model)
        return estimator


class TextClassifier(ClassifierMixin, _TextEstimator):
    __doc__ = (
        "Gives each text, or each pair of texts, one of some labels."
        + PARAMETERS
        + """    class_weight : "auto" balances labels that are far from equally common. Also "balanced",
        `None`, or a dictionary from labels to weights.
    """
    )
    _task = "labels"

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Trains a new model."""
        labels = column_or_1d(y, warn=True)
        check_classification_targets(labels)
        classes = np.unique(labels)
        if len({label_name(label).lower() for label in classes}) < len(classes):
            raise ValueError("two labels differ only in their letter case")
        self.model_ = self._fit(X, [label_name(label) for label in labels])
        self.classes_ = classes
        return self

    def _adopt(self, model: Model) -> None:
        self.model_ = model
        self.classes_ = np.unique(label_values(model.labels))

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """A row for each example, with the calibrated probability of each of `classes_`."""
        probabilities = self._ask("predict", self._examples(X))
        names = [name.lower() for name in self.model_.labels]
        columns = [names.index(label_name(label).lower()) for label in self.classes_]
        # A model of inference has all three of its labels, even if the data had two.
        own: NDArray[np.float64] = probabilities[:, columns].astype(np.float64)
        own /= own.sum(axis=1, keepdims=True)
        return own

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest label of each example."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[likeliest]
        return labels


class TextRegressor(RegressorMixin, _TextEstimator):
    __doc__ = (
        "Gives each text, or each pair of texts, a number."
        + PARAMETERS
        + "    class_weight : only for a classifier.\n"
    )
    _task = "scores"

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Trains a new model."""
        scores = column_or_1d(y, dtype=np.float64, warn=True)
        self.model_ = self._fit(X, [str(score) for score in scores])
        return self

    def predict(self, X: Any) -> Floats:
        """The number for each example."""
        scores: Floats = self._ask("predict", self._examples(X))
        return scores[:, 0]
