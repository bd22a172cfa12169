"""Pickles, forks, threads, Ctrl-C and imports."""

import multiprocessing
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import FIXTURES, toy_sentences

import compsem

DEADLINE_SECONDS = 120
"""Only a hang takes this long."""


def python(program: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-c", program]
    return subprocess.run(
        command, capture_output=True, text=True, check=False, timeout=DEADLINE_SECONDS
    )


def in_a_fork(question: Callable[[], object]) -> object:
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(question()), daemon=True)
    child.start()
    assert receiver.poll(DEADLINE_SECONDS), "the child hangs"
    return receiver.recv()


def test_objects_pickle_fork_and_serve_threads(
    words: compsem.WordVectors, grammar: compsem.Grammar
) -> None:
    texts = toy_sentences(600)
    sif = compsem.load_encoder(words, method="sif", fit=texts)
    distilled = compsem.load_encoder(next((FIXTURES / "distilled-v1").glob("*.distilled")))
    questions = [
        (words, lambda words: words.most_similar("cat")),
        (sif, lambda encoder: encoder.encode(texts).tolist()),
        (distilled, lambda encoder: encoder.encode(texts[:200]).tolist()),
        (grammar, lambda grammar: grammar.parse_all(texts[:5])),
        (compsem.Index(sif, texts), lambda index: index.search("cat")),
        (compsem.Dictionary(sif, {"cat": "eats fish"}), lambda words: words.lookup("bread")),
    ]
    for subject, ask in questions:
        expected = ask(subject)
        assert ask(pickle.loads(pickle.dumps(subject))) == expected
        assert in_a_fork(lambda: ask(subject)) == expected  # noqa: B023 (it is called at once)
        with ThreadPoolExecutor(3) as threads:
            assert list(threads.map(ask, [subject] * 3)) == [expected] * 3


@pytest.mark.parametrize(
    "endless",
    [
        "compsem.WordVectors.train(text * 500, epochs=1_000_000, progress=True)",
        "compsem.Grammar.train(text, epochs=100_000, progress=True)",
    ],
)
def test_training_shows_progress_and_stops_on_ctrl_c(endless: str) -> None:
    assert_interruptible(f"import compsem; text = {toy_sentences(100)}; {endless}")


def assert_interruptible(program: str) -> None:
    restored = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    with subprocess.Popen(
        [sys.executable, "-c", restored + program], stderr=subprocess.PIPE
    ) as child:
        try:
            assert child.stderr.read(10) == b"\rtraining:"
            child.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in child.communicate(timeout=DEADLINE_SECONDS)[1]
        finally:
            child.kill()


def test_other_threads_run_during_training() -> None:
    result = python(f"""
import _thread, compsem, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.5, _thread.interrupt_main).start()
compsem.Grammar.train({toy_sentences(100)}, epochs=100_000)
""")
    assert "KeyboardInterrupt" in result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_light_package_loads_no_libtorch() -> None:
    maps = python("import compsem; print(open('/proc/self/maps').read())").stdout
    assert "compsem/_native" in maps and "libtorch" not in maps and "libc10" not in maps


@pytest.mark.parametrize(
    ("torch", "problem"),
    [("None", "needs PyTorch"), ("types.SimpleNamespace(__version__='2.12.1')", "this is 2.12.1")],
)
def test_a_missing_or_wrong_torch_gets_advice(torch: str, problem: str) -> None:
    result = python(f"import sys, types; sys.modules['torch'] = {torch}; import compsem.neural")
    last_line = result.stderr.splitlines()[-1]
    assert result.returncode == 1 and last_line.startswith("ImportError")
    assert problem in last_line and "pip install" in last_line
