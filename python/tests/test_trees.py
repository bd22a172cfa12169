from pathlib import Path
from xml.etree import ElementTree

import nltk
import pytest

import compsem
from compsem import Grammar, Tree

GOLD = """\
(ROOT (S (NP-SBJ (DT The) (NN cat)) (, ,) (VP (VBZ eats) (NP (JJ raw) (NN fish))) (. .)))
(ROOT (S (NP (NNS Dogs)) (VP (VBP bark) (-NONE- *))))
"""


def test_text_tokens_and_trees_parse_alike(grammar: Grammar) -> None:
    tree = grammar.parse("The cat eats some fish.")
    assert tree.tokens == ["The", "cat", "eats", "some", "fish", "."]
    assert tree.spans[-1] == (0, 6) and all(0 < weight <= 1 for weight in tree.weights)
    assert grammar.parse_all([tree.tokens, tree, tree.to_nltk()]) == [tree] * 3
    assert Tree.from_brackets(str(tree)) == tree
    grammar.save("toy.grammar")
    assert Grammar.load("toy.grammar").parse(tree).weights == pytest.approx(tree.weights)


def test_bad_sentences_are_refused_by_their_place(grammar: Grammar) -> None:
    with pytest.raises(ValueError, match="item 1"):
        grammar.parse_all(["a cat", ""])
    with pytest.raises(TypeError, match="item 0 is of type NoneType"):
        grammar.parse_all([None])
    with pytest.raises(TypeError, match="not one string"):
        Grammar.train("corpus.txt")
    with pytest.raises(ValueError, match="need a sentence"):
        Grammar.train([])
    with pytest.raises(ValueError):
        str(Tree(["a", "b", "c"], [(0, 2), (1, 3)]))


def test_tokens_stay_text_in_a_picture() -> None:
    picture = ElementTree.fromstring(Tree(["<script>", "&"], [(0, 2)])._repr_svg_())
    assert {"<script>", "&"} <= set(picture.itertext())


def test_nltk_trees_keep_their_labels_and_lose_their_traces() -> None:
    first, second = map(nltk.Tree.fromstring, GOLD.splitlines())
    assert Tree.from_nltk(first).to_nltk() == first
    assert Tree.from_nltk(second).tokens == ["Dogs", "bark"]
    assert Tree(["word"], []).to_nltk() == nltk.Tree("X", ["word"])


def test_scores_leave_out_punctuation_and_the_root() -> None:
    Path("gold.mrg").write_text(GOLD)
    whole = ["( ( ( The ( cat ( , eats ) ) ) ( raw fish ) ) . )", "( Dogs bark )"]
    bare = ["( ( the ( cat eats ) ) ( raw fish ) )", "( dogs bark )"]
    for gold in [
        compsem.read_trees("gold.mrg"),
        list(map(nltk.Tree.fromstring, GOLD.splitlines())),
    ]:
        for predicted in [whole, bare]:
            scores = compsem.score_trees(map(Tree.from_brackets, predicted), gold)
            assert scores["sentence_f1"] == pytest.approx(2 / 3)
            assert scores["corpus_f1"] == pytest.approx(1 / 3)
        with pytest.raises(ValueError, match="item 0: .*different sentences"):
            compsem.score_trees(gold[::-1], gold)
