"""The estimators. `COMPSEM` names the command that they are compared with."""

import gc
import json
import os
import pickle
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import torch
from conftest import FIXTURES, ROOT, toy_sentences
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from test_process import assert_interruptible, in_a_fork

import compsem
from compsem.neural import TextClassifier, TextRegressor

COMMAND = os.path.abspath(os.environ.get("COMPSEM", ROOT / "target/debug/compsem"))
TEXTS = toy_sentences(80)
LABELS = ["meal", "Work"] * 40
SMALL = {"dim": 8, "word_dim": 8, "epochs": 3, "learning_rate": 0.03, "n_jobs": 1}


def run(*arguments: object) -> list[dict]:
    command = [COMMAND, *map(str, arguments), "--json", "--threads", "1"]
    # The last bits depend on the build of libtorch, so the command gets PyTorch's too.
    environment = {**os.environ, "LD_LIBRARY_PATH": os.path.join(torch.__path__[0], "lib")}
    output = subprocess.check_output(command, env=environment, text=True)
    return [json.loads(line) for line in output.splitlines()]


def test_they_work_with_scikit_learns_tools_beside_torch() -> None:
    weight = torch.ones(3, requires_grad=True)
    threads = torch.get_num_threads()
    model = TextClassifier(**SMALL)
    assert clone(model).get_params() == model.get_params()
    with torch.no_grad():
        assert cross_val_score(model, pd.Series(TEXTS), LABELS, cv=2).min() == 1
    pipeline = make_pipeline(FunctionTransformer(np.char.upper), model)
    grid = {"textclassifier__encoder": ["bow", "lstm"]}
    search = GridSearchCV(pipeline, grid, cv=2, scoring="roc_auc", n_jobs=2, error_score="raise")
    assert search.fit(TEXTS, LABELS).best_score_ == 1
    assert make_pipeline(model, LogisticRegression()).fit(TEXTS, LABELS).score(TEXTS, LABELS) == 1
    (weight * weight).sum().backward()
    assert weight.grad.tolist() == [2, 2, 2] and torch.get_num_threads() == threads


@pytest.mark.parametrize(
    ("table", "settings"),
    [
        ({"text": TEXTS, "label": LABELS}, {}),
        ({"text": TEXTS, "label": [10, 2, 2, 2, 2, 2, 2, 2] * 10}, {"encoder": "lstm"}),
        ({"text": [f"{text.capitalize()}. " * 12 for text in TEXTS], "label": LABELS}, {}),
        ({"text": TEXTS, "label": LABELS}, {"pretrained": FIXTURES / "tiny-bert", "dropout": 0.1}),
        ({"sentence1": TEXTS, "sentence2": TEXTS[::-1], "score": [0.5, 3] * 40}, {"dim": 8}),
    ],
    ids=["plain", "rare labels", "documents", "pretrained", "scored pairs"],
)
def test_they_give_the_command_lines_numbers(table: dict, settings: dict) -> None:
    data = pd.DataFrame(table)
    data.to_csv("data.csv", index=False)
    flags = [f"--{name}={value}" for name, value in settings.items()]
    run("train", "--train", "data.csv", "--out", "theirs", "--epochs", 2, "--seed", 7, *flags)
    kind = TextRegressor if "score" in table else TextClassifier
    X, y = data.iloc[:, :-1], data.iloc[:, -1]
    model = kind(epochs=2, random_state=7, n_jobs=1, **settings).fit(X, y)
    model.save("ours")
    answers = run("predict", "theirs", "data.csv")
    assert run("predict", "ours", "data.csv") == answers
    for one in [model, kind.load("theirs")]:
        if kind is TextRegressor:
            assert one.predict(X) == pytest.approx([row["score"] for row in answers], abs=1e-5)
        else:
            assert list(one.classes_) == sorted(set(y))
            expected = [[row["probabilities"][str(c)] for c in one.classes_] for row in answers]
            np.testing.assert_allclose(one.predict_proba(X), expected, atol=1e-5)


def test_every_encoder_fits(grammar: compsem.Grammar) -> None:
    with pytest.raises(ValueError) as refusal:
        TextClassifier("none").fit(TEXTS, LABELS)
    encoders = str(refusal.value).rpartition("choose from ")[2].split(", ")
    assert "cky" in encoders and len(encoders) > 15
    trees = grammar.parse_all(TEXTS[:8])
    pairs = list(zip(trees, trees[::-1], strict=True))
    for encoder in set(encoders) - {"adnet", "bert", "multi-hop", "one-hop"}:
        model = TextClassifier(encoder, **SMALL).fit(pairs, LABELS[:8])
        assert model.predict_proba(pairs).shape == (8, 2), encoder


def test_a_bert_is_fine_tuned_and_pickled() -> None:
    settings = {"pretrained": FIXTURES / "tiny-bert", "learning_rate": 0.01, "n_jobs": 1}
    texts, labels = ["the cat sat", "she is a man"] * 20, ["cat", "man"] * 20
    model = TextClassifier("bert", epochs=8, batch_size=4, dropout=0, **settings).fit(texts, labels)
    assert model.score(texts, labels) == 1
    copy = pickle.loads(pickle.dumps(model))
    np.testing.assert_allclose(copy.predict_proba(texts), model.predict_proba(texts), atol=1e-5)
    with pytest.raises(ValueError, match="its own sizes"):
        TextRegressor("bert", dim=8, **settings).fit(texts, range(40))


def test_a_model_shows_its_vectors_trees_and_reasons(words: compsem.WordVectors) -> None:
    settings = {**SMALL, "word_dim": None, "class_weight": {True: 2}}
    model = TextClassifier(vectors=words, **settings).fit(TEXTS, [True, False] * 40)
    assert model.predict(["the cat eats", "a man uses"]).tolist() == [True, False]
    assert model.transform([("a cat", "a saw")]).shape == (1, 16)
    assert model.parse(["the cat eats"])[0].spans[-1] == (0, 3)
    explanation = model.explain("the <b> cat eats")
    assert explanation.phrases[-1].label == "True" and explanation.phrases[0].effect is not None
    assert "<svg" in explanation._repr_html_() and "<b>" not in explanation._repr_html_()


def test_a_fitted_model_pickles_forks_and_serves_threads() -> None:
    for encoder in ["cky", "lstm"]:
        model = TextClassifier(encoder, **{**SMALL, "n_jobs": 2}).fit(TEXTS, LABELS)

        def ask(model: TextClassifier = model) -> list:
            return model.predict_proba(TEXTS).tolist()

        assert ask(pickle.loads(pickle.dumps(model))) == in_a_fork(ask) == ask()
        assert in_a_fork(lambda model=model: ask(clone(model).fit(TEXTS, LABELS))) == ask()
        with ThreadPoolExecutor(2) as threads:
            assert list(threads.map(ask, [model] * 2)) == [ask()] * 2


def test_the_threads_of_a_dropped_model_do_not_end() -> None:
    """If one ended during a fork, the child could hang on a lock of MKL's."""
    before = set(os.listdir("/proc/self/task"))
    model = TextClassifier("lstm", **{**SMALL, "n_jobs": 2}).fit(TEXTS, LABELS)
    started = set(os.listdir("/proc/self/task")) - before
    del model
    gc.collect()
    time.sleep(0.5)
    assert started <= set(os.listdir("/proc/self/task"))


def test_fitting_stops_on_ctrl_c() -> None:
    model = "TextClassifier(epochs=10**6, holdout=0, progress=True)"
    assert_interruptible(f"from compsem.neural import *; {model}.fit({TEXTS}, {LABELS})")


def test_bad_input_is_refused() -> None:
    model = TextClassifier(**SMALL)
    with pytest.raises(NotFittedError):
        model.predict(TEXTS)
    with pytest.raises(ValueError, match="letter case"):
        model.fit(TEXTS[:2], ["yes", "Yes"])
    with pytest.raises(ValueError, match="inconsistent numbers"):
        model.fit(TEXTS, LABELS[1:])
    with pytest.raises(ValueError, match="needs parses"):
        TextClassifier("supervised").fit(TEXTS, LABELS)
    model.fit(TEXTS, LABELS).save("model")
    for bad, problem in [
        (["a cat", ""], "item 1: the text is empty"),
        (["cat " * 5000], "item 0: .* the limit is"),
        ([("a cat", "a dog")], "takes single texts"),
    ]:
        with pytest.raises(ValueError, match=problem):
            model.predict(bad)
    with pytest.raises(TypeError, match="item 1 is of type"):
        model.predict(pd.Series(["a cat", None]))
    with pytest.raises(ValueError, match="gives labels"):
        TextRegressor.load("model")
    with pytest.raises(FileNotFoundError):
        TextClassifier.load("missing")
