import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import ANIMALS, FIXTURES, toy_sentences

import compsem
from compsem import WordVectors

DISTILLED = FIXTURES / "distilled-v1"


def test_a_file_raw_text_and_tokens_give_the_same_vectors() -> None:
    sentences = toy_sentences(200)
    raw = [sentence.capitalize() for sentence in sentences]
    Path("corpus.txt").write_text("\n".join(raw))
    corpora = ["corpus.txt", Path("corpus.txt"), raw, map(str.split, sentences)]
    first, *others = (WordVectors.train(corpus, epochs=1, workers=1) for corpus in corpora)
    for other in others:
        assert other.index_to_key == first.index_to_key
        np.testing.assert_array_equal(other.vectors, first.vectors)


def test_queries_agree_with_gensim(words: WordVectors) -> None:
    assert {word for word, _ in words.most_similar("Cat", topn=2)} == set(ANIMALS) - {"cat"}
    theirs = words.to_gensim()
    query = {"positive": ["cat", "saw"], "negative": ["fish"], "topn": 3}
    ours, expected = dict(words.most_similar(**query)), dict(theirs.most_similar(**query))
    assert ours == pytest.approx(expected, abs=1e-5)
    assert words.similarity("cat", "saw") == pytest.approx(
        theirs.similarity("cat", "saw"), abs=1e-6
    )
    assert words.similar_by_vector(words["saw"], topn=1)[0][0] == "saw"
    np.testing.assert_array_equal(WordVectors.from_gensim(theirs)[ANIMALS], theirs[ANIMALS])
    assert "cat" in words and "zebra" not in words and len(words) == len(list(words))


@pytest.mark.parametrize("name", ["w.vectors", "w.bin", "w.txt.gz"])
def test_saved_vectors_open_again(words: WordVectors, name: str) -> None:
    words.save(name)
    np.testing.assert_array_equal(WordVectors.load(name).vectors, words.vectors)


def test_errors_are_pythons_own_with_our_messages(words: WordVectors) -> None:
    def broken() -> Iterator[list[str]]:
        yield ["a", "b"]
        raise ZeroDivisionError

    with pytest.raises(KeyError, match="no vector for `zebra`"):
        words.most_similar("zebra")
    with pytest.raises(FileNotFoundError, match="missing.vec"):
        WordVectors.load("missing.vec")
    with pytest.raises(ValueError, match="choose from .*fasttext"):
        WordVectors.train([], model="word3vec")
    with pytest.raises(ValueError, match="fewer than two words"):
        WordVectors.train([["a", "b"]])
    with pytest.raises(ZeroDivisionError):
        WordVectors.train(broken())
    for names, rows in [(["a", "a"], [[1.0]]), (["a"], [[np.nan]]), (["a"], [[1.0], [2.0]])]:
        with pytest.raises(ValueError, match="distinct words"):
            WordVectors(names, rows)
    paragraphs = WordVectors.train(toy_sentences(100), model="dbow", epochs=1)
    with pytest.raises(ValueError, match="only a .vectors file"):
        paragraphs.save("lossy.txt")


@pytest.mark.parametrize("repeats", [0, 1, 200])
def test_each_string_gets_one_row(words: WordVectors, repeats: int) -> None:
    texts = ["cat\ndog", "", "zebra", "\ud800 cat"] * repeats
    vectors = compsem.load_encoder(words).encode(pd.Series(texts, dtype=object))
    assert vectors.shape == (len(texts), 16) and vectors.dtype == np.float32
    expected = [words[["cat", "dog"]].mean(axis=0), np.zeros(16), np.zeros(16), words["cat"]]
    np.testing.assert_allclose(vectors, np.tile(expected, (repeats, 1)), atol=1e-6)


def test_an_encoder_takes_the_options_of_sentence_transformers(words: WordVectors) -> None:
    encoder = compsem.load_encoder(words)
    vector = encoder.encode("the cat", batch_size=8, normalize_embeddings=True, device="cpu")
    assert vector.shape == (encoder.get_sentence_embedding_dimension(),)
    assert np.linalg.norm(vector) == pytest.approx(1)
    assert encoder.similarity(vector, encoder.encode(["the cat", ""]))[0] == pytest.approx([1, 0])
    with pytest.raises(ValueError, match="precision"):
        encoder.encode(["cat"], precision="int8")
    with pytest.raises(TypeError, match="item 1 is of type float"):
        encoder.encode(["cat", float("nan")])
    with pytest.raises(TypeError, match="one column"):
        encoder.encode(pd.DataFrame({"text": ["cat"]}))


def test_a_method_with_statistics_needs_sentences(words: WordVectors) -> None:
    with pytest.raises(ValueError, match="needs `fit`"):
        compsem.load_encoder(words, method="sif")
    sif = compsem.load_encoder(words, method="sif", fit=toy_sentences(50))
    np.testing.assert_array_equal(sif.encode(["the cat"])[0], sif.encode(["the cat", "a saw"])[0])
    assert not np.allclose(sif.encode("the cat"), compsem.load_encoder(words).encode("the cat"))


def test_a_distilled_model_gives_its_stored_vectors() -> None:
    encoder = compsem.load_encoder(next(DISTILLED.glob("*.distilled")))
    vectors = encoder.encode((DISTILLED / "new.txt").read_text().splitlines())
    expected = [
        json.loads(line) for line in (DISTILLED / "expected.jsonl").read_text().splitlines()
    ]
    np.testing.assert_allclose(vectors, expected, atol=1e-4)
