"""Other people's sentence encoders, each through its own library with its default settings."""

import argparse
import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

# A function from sentences to their vectors, and the bytes of its weights.
Encoder = tuple[Callable[[list[str]], Any], int]


def wordllama() -> Encoder:
    import wordllama

    # The wheel holds the weights and the tokeniser.
    folder = Path(wordllama.__file__).parent
    model = wordllama.WordLlama.load(cache_dir=folder, disable_download=True)
    return model.embed, sum(file.stat().st_size for file in folder.glob("weights/*.safetensors"))


def transformer(name: str) -> Encoder:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(name, device="cpu")
    return model.encode, sum(weights.nbytes for weights in model.parameters())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("encoder", help="wordllama, or a sentence transformer's name or folder")
    parser.add_argument("sentences", type=Path, help="a sentence on each line")
    parser.add_argument("--out", type=Path, help="a .npy file for the vectors")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    # The libraries read these when they are imported.
    for variable in ["OMP_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"]:
        os.environ[variable] = str(arguments.threads)
    import numpy

    name = arguments.encoder
    encode, size = wordllama() if name == "wordllama" else transformer(name)
    sentences = arguments.sentences.read_text(encoding="utf-8").removesuffix("\n").split("\n")
    encode(["This warms the model up."])
    started = time.perf_counter()
    vectors = encode(sentences)
    seconds = time.perf_counter() - started
    if arguments.out:
        numpy.save(arguments.out, vectors)
    print(json.dumps({"bytes": size, "sentences_per_second": len(sentences) / seconds}))


if __name__ == "__main__":
    main()
