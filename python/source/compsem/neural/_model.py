"""A fitted model, which pickles and survives a fork."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .. import _snapshot
from .._work import Call
from ._libtorch import native, torch


@contextmanager
def sharing_torch(call: Call) -> Iterator[Call]:
    """A native call, after which PyTorch has the number of threads that it had."""
    threads = torch.get_num_threads()
    try:
        with call:
            yield call
    finally:
        torch.set_num_threads(threads)


class Model:
    """A native model lives on a thread, which neither a pickle nor a forked child has.

    So its files are kept in memory beside it, and each process opens them when it first needs to.
    """

    def __init__(self, handle: Any, device: str, threads: int | None) -> None:
        self.task, self.encoder, self.labels, self.texts = handle.describe(Call())
        self._files = _snapshot.take(lambda folder: handle.save(folder, Call()))
        self._device = device
        self._threads = threads
        self._handles = {os.getpid(): handle}

    def handle(self) -> Any:
        """This process's native model. Call it within `sharing_torch`."""
        if os.getpid() not in self._handles:
            self._handles[os.getpid()] = _snapshot.restore(self._files, self._load)
        return self._handles[os.getpid()]

    def _load(self, folder: os.PathLike[str]) -> Any:
        return native.Model.load(folder, self._device, Call(threads=self._threads))

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "_handles": {}}
