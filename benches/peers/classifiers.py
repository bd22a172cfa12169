"""Other people's text classifiers: TF-IDF with logistic regression, and fastText."""

import argparse
import csv
import json
import random
import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

Classifier = Callable[[list[str]], list[str]]


def read(path: Path) -> tuple[list[str], list[str]]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    return [row["text"] for row in rows], [row["label"] for row in rows]


def tfidf(texts: list[str], labels: list[str], flags: argparse.Namespace) -> Classifier:
    weights = "balanced" if flags.balanced else None
    regression = LogisticRegression(C=flags.c, class_weight=weights, max_iter=1000)
    model = make_pipeline(TfidfVectorizer(sublinear_tf=True), regression).fit(texts, labels)
    return lambda new: list(model.predict(new))


def spaced(text: str) -> str:
    """fastText cuts only at spaces, and its tutorial prepares text in this way."""
    return " ".join(re.findall(r"\w+|[^\w\s]", text.lower()))


def fast_text(texts: list[str], labels: list[str], flags: argparse.Namespace) -> Classifier:
    import fasttext

    names = sorted(set(labels))
    examples = zip(texts, labels, strict=True)
    lines = [f"__label__{names.index(label)} {spaced(text)}\n" for text, label in examples]
    random.Random(1).shuffle(lines)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "train.txt"
        path.write_text("".join(lines), encoding="utf-8")
        model = fasttext.train_supervised(
            str(path),
            epoch=flags.epochs,
            lr=flags.rate,
            wordNgrams=flags.ngrams,
            thread=flags.threads,
            verbose=0,
        )

    def predict(new: list[str]) -> list[str]:
        answers, _ = model.predict([spaced(text) for text in new])
        return [names[int(answer[0].removeprefix("__label__"))] for answer in answers]

    return predict


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("classifier", choices=["tfidf", "fasttext"])
    parser.add_argument("train", type=Path, help="a CSV file with the columns text and label")
    parser.add_argument("test", type=Path, help="another, to score")
    parser.add_argument("--c", type=float, default=10, help="TF-IDF: the inverse of the penalty")
    parser.add_argument("--balanced", action="store_true", help="TF-IDF: weigh the labels")
    parser.add_argument("--epochs", type=int, default=25, help="fastText's passes")
    parser.add_argument("--rate", type=float, default=0.5, help="fastText's step size")
    parser.add_argument("--ngrams", type=int, default=2, help="fastText's longest n-gram")
    parser.add_argument("--threads", type=int, default=2)
    flags = parser.parse_args()
    threadpool_limits(flags.threads)
    examples = read(flags.train)
    texts, labels = read(flags.test)

    started = time.perf_counter()
    predict = (tfidf if flags.classifier == "tfidf" else fast_text)(*examples, flags)
    trained = time.perf_counter()
    answers = predict(texts)
    seconds = time.perf_counter() - trained
    result = {
        "accuracy": accuracy_score(labels, answers),
        "macro_f1": f1_score(labels, answers, average="macro"),
        "training_seconds": trained - started,
        "texts_per_second": len(texts) / seconds,
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
