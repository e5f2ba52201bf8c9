"""A process that runs functions, so that a crash or a hang costs only the one call."""

import multiprocessing
import os
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, ParamSpec, TypeVar, cast

from mlir_offload import CompileError

P = ParamSpec("P")
R = TypeVar("R")


class Failure(Exception):
    pass


def serve(connection: Connection, device: str) -> None:
    os.environ["OFFLOAD_DEVICE"] = device
    # OpenMP's idle threads would otherwise spin for 200 ms, into the next column's runs.
    os.environ.setdefault("KMP_BLOCKTIME", "1")
    while True:
        function, args, kwargs = connection.recv()
        try:
            connection.send(("returned", function(*args, **kwargs)))
        except CompileError as error:
            connection.send(("refused", str(error)))
        except Exception:
            connection.send(("broken", traceback.format_exc(limit=-3)))


class Worker:
    def __init__(self, device: str, timeout: float) -> None:
        self._device, self._timeout = device, timeout
        self._process: multiprocessing.process.BaseProcess | None = None

    def call(self, function: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        """Raises Failure. The next call has a new process if this one may be damaged."""
        if self._process is None:
            context = multiprocessing.get_context("spawn")
            self._connection, theirs = context.Pipe()
            self._process = context.Process(target=serve, args=(theirs, self._device), daemon=True)
            self._process.start()
            theirs.close()
        answer: tuple[str, Any] = "broken", f"no answer in {self._timeout:g} s"
        try:
            self._connection.send((function, args, kwargs))
            if self._connection.poll(self._timeout):
                answer = self._connection.recv()
        except (EOFError, ConnectionError):
            self._process.join()
            answer = "broken", f"the process ended with status {self._process.exitcode}"
        outcome, value = answer
        if outcome == "broken":
            self.close()
        if outcome != "returned":
            raise Failure(value)
        return cast(R, value)

    def close(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.join()
            self._process = None
