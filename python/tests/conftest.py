"""What the tests share. They run against the installed packages."""

import random
from pathlib import Path

import pytest

import compsem

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests/fixtures"
ANIMALS = ["cat", "dog", "owl"]
FOODS = ["fish", "bread", "cheese"]
TOOLS = ["hammer", "saw", "drill"]


def toy_sentences(count: int) -> list[str]:
    """Animals eat foods, and people use tools."""
    pick = random.Random(1).choice
    pairs = (
        (
            f"the {pick(ANIMALS)} eats some {pick(FOODS)}",
            f"a {pick(['man', 'woman'])} uses every {pick(TOOLS)}",
        )
        for _ in range(count // 2)
    )
    return [sentence for pair in pairs for sentence in pair]


@pytest.fixture(autouse=True)
def own_folders(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("COMPSEM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("COMPSEM_MIRROR", str(tmp_path / "mirror"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def words() -> compsem.WordVectors:
    corpus = (sentence.split() for sentence in toy_sentences(2000))
    return compsem.WordVectors.train(corpus, vector_size=16, epochs=10, sample=0, workers=1)


@pytest.fixture(scope="session")
def grammar() -> compsem.Grammar:
    return compsem.Grammar.train(toy_sentences(200), phrases=16, members=2, epochs=4, workers=1)
