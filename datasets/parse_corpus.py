"""Parse text with spaCy into the CoNLL-U that `compsem compose train` reads.

Each line of input is a paragraph. WikiExtractor's `<doc>` tags and WikiText's titles start documents.
"""

import argparse
import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO

import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span

# The parser's memory grows with a paragraph, so a longer one is cut at spaces.
MAX_CHARACTERS = 20_000
PIECE = re.compile(rf"\S.{{0,{MAX_CHARACTERS}}}(?!\S)|\S{{{MAX_CHARACTERS}}}")
WIKITEXT_HEADING = re.compile(r"(=(?: =)*) .* \1")
WIKITEXT_JOIN = re.compile(r" @([-,.])@ ")


def paragraphs(lines: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Each paragraph, and whether it starts a document."""
    starts_document = True
    for raw in lines:
        line = " ".join(raw.split())
        if heading := WIKITEXT_HEADING.fullmatch(line):
            starts_document |= heading[1] == "="
        elif line.startswith("<doc ") or line == "</doc>":
            starts_document = True
        else:
            for piece in PIECE.findall(WIKITEXT_JOIN.sub(r"\1", line)):
                yield piece, starts_document
                starts_document = False


def conllu(sentence: Span) -> str:
    """One sentence's rows, and the blank line that ends it."""
    rows = []
    for number, word in enumerate(sentence, 1):
        is_root = word.head == word
        head = 0 if is_root else word.head.i - sentence.start + 1
        relation = "root" if is_root else word.dep_
        cells = [word.text, word.lemma_, word.pos_, word.tag_, str(word.morph), str(head), relation]
        rows.append("\t".join([str(number), *(cell or "_" for cell in cells), "_", "_\n"]))
    return "".join(rows) + "\n"


def first_words(texts: Iterable[tuple[str, bool]], limit: int) -> Iterator[tuple[str, bool]]:
    """The first paragraphs that hold `limit` words between spaces."""
    for text in texts:
        yield text
        limit -= len(text[0].split())
        if limit <= 0:
            return


def parse(nlp: Language, lines: Iterable[str], output: TextIO, limit: int, processes: int) -> int:
    """Writes the first paragraphs that hold `limit` words. Returns their number of tokens."""
    tokens = 0
    # The input is cut, not the output: spaCy's workers never end if their results are left unread.
    texts = first_words(paragraphs(lines), limit)
    for paragraph, is_first in nlp.pipe(texts, as_tuples=True, batch_size=64, n_process=processes):
        if is_first:
            output.write("# newdoc\n")
        output.writelines(conllu(sentence) for sentence in paragraph.sents)
        tokens += len(paragraph)
    return tokens


def parse_sentences(nlp: Language, lines: Iterable[str], output: TextIO, processes: int) -> int:
    """Writes each line that is not blank as one sentence. Returns their number of tokens."""

    def whole(words: list[str]) -> Doc:
        sentence = nlp.make_doc(" ".join(words))
        for word in sentence[1:]:
            word.is_sent_start = False
        return sentence

    tokens = 0
    sentences = (whole(words) for line in lines if (words := line.split()))
    for sentence in nlp.pipe(sentences, batch_size=256, n_process=processes):
        output.write(conllu(sentence[:]))
        tokens += len(sentence)
    return tokens


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="a UTF-8 file")
    parser.add_argument("out", type=Path, help="the CoNLL-U file to write")
    parser.add_argument("--model", default="en_core_web_sm", help="a spaCy pipeline with a parser")
    extent = parser.add_mutually_exclusive_group()
    extent.add_argument("--limit", type=int, default=sys.maxsize, help="stop after so many words")
    extent.add_argument("--sentences", action="store_true", help="each line is one sentence")
    parser.add_argument("--processes", type=int, default=1, help="how many to parse with")
    arguments = parser.parse_args()
    if arguments.out.resolve() == arguments.text.resolve():
        parser.error("the output would overwrite the text")

    partial = arguments.out.with_name(f".{arguments.out.name}.{os.getpid()}")
    try:
        with (
            arguments.text.open(encoding="utf-8-sig") as text,
            partial.open("w", encoding="utf-8", newline="\n") as output,
        ):
            nlp = spacy.load(arguments.model, exclude=["ner"])
            if arguments.sentences:
                tokens = parse_sentences(nlp, text, output, arguments.processes)
            else:
                tokens = parse(nlp, text, output, arguments.limit, arguments.processes)
        partial.replace(arguments.out)
    except UnicodeDecodeError:
        sys.exit(f"error: {arguments.text} is not UTF-8")
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")
    finally:
        partial.unlink(missing_ok=True)
    print(f"parsed {tokens} tokens", file=sys.stderr)


if __name__ == "__main__":
    main()
