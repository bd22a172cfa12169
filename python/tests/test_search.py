from pathlib import Path

import numpy as np
import pytest

import compsem


def count_letters(texts: list[str]) -> list[list[int]]:
    return [[text.count(letter) for letter in "abcdefghijklmnopqrstuvwxyz"] for text in texts]


def test_search_keeps_rows_through_repeats_and_empty_texts(words: compsem.WordVectors) -> None:
    texts = ["", "a man uses every saw", "the owl eats", "the owl eats"]
    hits = compsem.Index(compsem.load_encoder(words), texts).search("cat eats", topn=2)
    assert [(hit.row, hit.text) for hit in hits] == [(2, texts[2]), (3, texts[3])]
    assert compsem.Index(count_letters, ["banana", "cocoon"]).search("oo")[0].row == 1
    with pytest.raises(ValueError, match="shape"):
        compsem.Index(lambda texts: np.ones(3), texts)


def test_a_dictionary_takes_pairs_or_a_file() -> None:
    definitions = {"zoo": "zzz zzz", "bee": "bbb bbb", "zap": "zzz"}
    Path("d.tsv").write_text("word\tdefinition\n" + "\n".join(map("\t".join, definitions.items())))
    for source in [definitions, list(definitions.items()), "d.tsv", Path("d.tsv")]:
        dictionary = compsem.Dictionary(count_letters, source)
        assert dictionary.lookup("b", topn=1)[0][::2] == ("bee", "bbb bbb")
        assert [answer.word for answer in dictionary.lookup("z", pattern="?o*")] == ["zoo"]
    with pytest.raises(ValueError, match="only WordNet"):
        dictionary.lookup("z", pos="noun")


def test_the_harness_scores_any_function() -> None:
    # The cosine of letters falls with each `b`, and so does the rating on test but not on dev.
    for split, ratings in [("dev", range(6)), ("test", range(5, -1, -1))]:
        rows = (
            f"main-news\tMSRpar\t2012\t0\t{score}.0\ta\ta{'b' * at}\n"
            for at, score in enumerate(ratings)
        )
        Path(f"mirror/sts-{split}").mkdir(parents=True)
        Path(f"mirror/sts-{split}/sts-{split}.csv").write_text("".join(rows))
    score = compsem.evaluate(count_letters, "sts")["sts"]
    assert (score.value, score.dev, score.items) == pytest.approx((1, -1, 6))
    with pytest.raises(ValueError, match="choose from sts"):
        compsem.evaluate(count_letters, ["glue"])
    with pytest.raises(ZeroDivisionError):
        compsem.evaluate(lambda texts: 1 / 0, "roles")
