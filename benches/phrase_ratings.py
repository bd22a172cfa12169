"""How well `compsem explain` agrees with the Sentiment Treebank's ratings of phrases.

A phrase counts if the model's tree and the treebank both have it, and it is neither one word nor
the whole sentence. The sums add up the log-odds of the phrase's words, each taken alone.
"""

import argparse
import gzip
import json
import math
import re
from pathlib import Path
from typing import Any

from scipy.stats import spearmanr

NEGATIONS = {"not", "n't", "no", "never", "nothing", "neither", "nor", "without", "hardly"}
Span = tuple[int, int]


def ratings(tree: str) -> dict[Span, int]:
    found = {}
    open_nodes = []
    words = 0
    for rating, word in re.findall(r"\((\d) ([^()]*)|\)", tree):
        if rating:
            open_nodes.append((words, int(rating)))
            words += bool(word)
        else:
            start, value = open_nodes.pop()
            found[start, words] = value
    return found


def log_odds(text: dict[str, Any]) -> dict[Span, float]:
    def of_phrase(phrase: dict[str, Any]) -> float:
        shares = phrase["probabilities"]
        return math.log(shares["positive"] + 1e-12) - math.log(shares["negative"] + 1e-12)

    return {(phrase["span"][0], phrase["span"][1]): of_phrase(phrase) for phrase in text["phrases"]}


def read_texts(path: Path) -> list[Any]:
    return [json.loads(line)["texts"][0] for line in path.read_text(encoding="utf-8").splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", type=Path, help="the treebank's trees, gzipped")
    parser.add_argument("model", type=Path, help="`compsem explain --json` of those trees")
    parser.add_argument("linear", type=Path, help="the same from a linear model of words")
    flags = parser.parse_args()
    with gzip.open(flags.treebank, "rt", encoding="utf-8") as trees:
        sentences = list(zip(trees, read_texts(flags.model), read_texts(flags.linear), strict=True))

    groups: dict[str, list[list[float]]] = {"all": [], "negated": [], "other": []}
    for tree, text, linear_text in sentences:
        scores = log_odds(text)
        linear = log_odds(linear_text)
        for (start, end), rating in ratings(tree).items():
            if (start, end) not in scores or not 1 < end - start < len(text["tokens"]):
                continue
            words = [(word, word + 1) for word in range(start, end)]
            sums = [sum(source[word] for word in words) for source in (scores, linear)]
            is_negated = any(token.lower() in NEGATIONS for token in text["tokens"][start:end])
            for group in ("all", "negated" if is_negated else "other"):
                groups[group].append([rating, scores[start, end], *sums])

    for group, rows in groups.items():
        gold, *systems = zip(*rows, strict=True)
        result: dict[str, Any] = {"phrases": group, "count": len(rows)}
        for name, values in zip(["explain", "own_sum", "linear_sum"], systems, strict=True):
            result[name] = round(spearmanr(gold, values).statistic, 3)
        print(json.dumps(result))


if __name__ == "__main__":
    main()
