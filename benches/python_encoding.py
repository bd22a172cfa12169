"""A distilled model's speed from Python, beside that of `encoding.rs` in the same run."""

import argparse
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import compsem

ROUNDS = 7
SINGLE_SENTENCES = 5000
TIME_IMPORT = "import time; t = time.perf_counter(); import compsem; print(time.perf_counter() - t)"


def seconds(function: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    result = function(*arguments)
    elapsed = time.perf_counter() - started
    # Neither program is timed while it frees its vectors.
    del result
    return elapsed


def printed_number(command: list[str]) -> float:
    return float(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a file from `compsem distil`")
    parser.add_argument("sentences", type=Path, help="a sentence on each line")
    parser.add_argument(
        "--rust", default="cargo bench --quiet --bench encoding --", help="how to run encoding.rs"
    )
    arguments = parser.parse_args()
    paths = [str(path.absolute()) for path in (arguments.model, arguments.sentences)]
    encoder = compsem.load_encoder(arguments.model)
    sentences = arguments.sentences.read_text(encoding="utf-8").removesuffix("\n").split("\n")
    encoder.encode(sentences)

    in_rust = []
    in_python = []
    for _ in range(ROUNDS):
        in_rust.append(printed_number([*shlex.split(arguments.rust), *paths]))
        in_python.append(len(sentences) / seconds(encoder.encode, sentences))
    rust = statistics.median(in_rust)
    python = statistics.median(in_python)
    single = statistics.median(
        seconds(encoder.encode, [one]) for one in sentences[:SINGLE_SENTENCES]
    )
    imports = [printed_number([sys.executable, "-c", TIME_IMPORT]) for _ in range(ROUNDS)]
    print(f"Rust: {rust:,.0f} sentences/s")
    print(f"Python: {python:,.0f} sentences/s, which is {python / rust:.0%} of that")
    print(f"one sentence from Python: {1000 * single:.3f} ms")
    print(f"import compsem: {statistics.median(imports):.3f} s")


if __name__ == "__main__":
    main()
