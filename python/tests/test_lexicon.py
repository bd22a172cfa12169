import pickle

import numpy as np
import pytest
from conftest import ANIMALS, FOODS
from spacy.tokens import Doc
from spacy.vocab import Vocab

import compsem


def clauses(*pairs: tuple[str, str]) -> Doc:
    """A document with a parsed sentence `subject eat object` for each pair."""
    words = [word for subject, target in pairs for word in (subject, "eat", target, "\n")]
    return Doc(
        Vocab(),
        words=words,
        lemmas=words,
        pos=["NOUN", "VERB", "NOUN", "SPACE"] * len(pairs),
        deps=["nsubj", "ROOT", "dobj", "dep"] * len(pairs),
        heads=[4 * at + 1 for at in range(len(pairs)) for _ in range(4)],
    )


def test_a_lexicon_learns_from_spacys_documents_and_composes_them() -> None:
    corpus = [clauses((animal, food)) for animal in ANIMALS for food in FOODS] * 30
    lexicon = compsem.Lexicon.train(corpus, vector_size=8, workers=1)
    assert lexicon.matrix("eat", "verb-object").shape == (8, 8)
    assert "cat" in lexicon.words and lexicon.nearest_nouns(lexicon.words["cat"])[0][0] == "cat"

    both = clauses(("cat", "fish"), ("fish", "cat"))
    whole, first, second, empty = lexicon.encode([both, *both.sents, Doc(Vocab())])
    np.testing.assert_allclose(whole, first + second, atol=1e-5)
    assert not np.allclose(first, second) and not empty.any()

    copy = pickle.loads(pickle.dumps(lexicon))
    np.testing.assert_array_equal(copy.compose("cat eat fish"), lexicon.compose("cat eat fish"))
    with pytest.raises(TypeError, match="through a parser"):
        lexicon.encode([Doc(Vocab(), words=["cat"])])
    with pytest.raises(ValueError, match="zebra"):
        lexicon.compose("zebra eat fish")
