"""How a long call runs: its threads, and its line of progress."""

import sys
import time
from typing import Self

QUIET_SECONDS = 1.0
"""A call that ends sooner than this shows no progress."""


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Call:
    """A context for one native call. With `progress=None` it shows in a terminal or a notebook."""

    def __init__(
        self, name: str = "", progress: bool | None = False, threads: int | None = None
    ) -> None:
        if threads is not None and not 1 <= threads <= 1024:
            raise ValueError(f"the number of threads must be from 1 to 1024, not {threads}")
        self.threads = threads
        self._name = name
        self._progress = progress
        self._started = time.monotonic()
        self._line = ""

    def report(self, done: int, total: int) -> None:
        seconds = time.monotonic() - self._started
        is_wanted = _is_watched() if self._progress is None else self._progress
        line = f"{self._name}: {done / max(total, 1):.0%} after {seconds:.0f} s"
        if is_wanted and seconds >= QUIET_SECONDS and line != self._line:
            self._show(line)

    def _show(self, line: str) -> None:
        print("\r" + line.ljust(len(self._line)), end="", file=sys.stderr, flush=True)
        self._line = line

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._line:
            self._show("")
            print(end="\r", file=sys.stderr, flush=True)
