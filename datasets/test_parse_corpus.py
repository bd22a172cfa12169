"""Tests that need spaCy but none of its models."""

import io
import unittest

import spacy
from spacy.tokens import Doc

from parse_corpus import MAX_CHARACTERS, conllu, paragraphs, parse, parse_sentences


class ParseCorpus(unittest.TestCase):
    def test_markup_starts_documents_and_is_not_text(self) -> None:
        lines = [" = A = \n", " a @-@ b \t1 @.@ 5\r\n", " = = B = = ", "", "c", "<doc id=1>", "d"]
        self.assertEqual(list(paragraphs(lines)), [("a-b 1.5", True), ("c", False), ("d", True)])

    def test_a_long_paragraph_is_cut_between_words(self) -> None:
        words = [f"w{number}" for number in range(MAX_CHARACTERS)]
        pieces = [piece for piece, _ in paragraphs([" ".join(words)])]
        self.assertGreater(len(pieces), 1)
        self.assertEqual(" ".join(pieces).split(), words)

    def test_heads_count_from_the_start_of_their_sentence(self) -> None:
        words, relations = ["Go", "Cats", "purr"], ["ROOT", "nsubj", "ROOT"]
        parsed = Doc(spacy.blank("en").vocab, words, heads=[0, 2, 2], deps=relations)
        expected = "1 Cats _ _ _ _ 2 nsubj _ _\n2 purr _ _ _ _ 0 root _ _\n\n"
        self.assertEqual(conllu(list(parsed.sents)[1]), expected.replace(" ", "\t"))

    def test_parsing_stops_at_the_limit(self) -> None:
        nlp, output = spacy.blank("en"), io.StringIO()
        nlp.add_pipe("sentencizer")
        self.assertEqual(parse(nlp, ["a b", "c d", "e f"], output, limit=3, processes=2), 4)
        self.assertEqual(output.getvalue().count("# newdoc"), 1)

    def test_a_line_can_be_kept_as_one_sentence(self) -> None:
        nlp, output = spacy.blank("en"), io.StringIO()
        nlp.add_pipe("sentencizer")
        self.assertEqual(parse_sentences(nlp, ["Go. Now.", " ", "= a ="], output, processes=1), 7)
        sentences = output.getvalue().strip().split("\n\n")
        self.assertEqual([len(sentence.split("\n")) for sentence in sentences], [4, 3])
