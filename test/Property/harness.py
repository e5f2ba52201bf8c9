"""What the seeded tests share: their flags, running a tool, and keeping failures."""

import argparse
import os
import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Outcome:
    """How a tool ended. The status is None if it ran out of time."""

    status: int | None
    out: str
    err: str


def make_parser(description: str | None, count: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=count, help="how many cases")
    parser.add_argument("--jobs", type=int, default=1, help="how many tools run at once")
    parser.add_argument("--timeout", type=float, default=120, help="seconds for one tool")
    parser.add_argument(
        "--failures", type=Path, default=Path("failures"), help="where failing cases are saved"
    )
    return parser


def on_gpu() -> bool:
    """Whether OFFLOAD_DEVICE names a GPU, on which the cases then run."""
    return os.environ.get("OFFLOAD_DEVICE", "").startswith("cuda")


def run(command: Sequence[str], source: str, timeout: float) -> Outcome:
    """Runs a tool with `source` as its input, on a device with memory of its own."""
    environment = os.environ | {"KMP_BLOCKTIME": "0"}
    if not on_gpu():
        environment["OFFLOAD_DEVICE"] = "discrete"
    try:
        done = subprocess.run(
            command,
            input=source,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=environment,
            timeout=timeout,
            check=False,
        )
    except subprocess.TimeoutExpired as late:
        printed = (late.stdout or b"").decode(errors="replace")
        return Outcome(None, printed, f"no end after {timeout} s")
    return Outcome(done.returncode, done.stdout, done.stderr)


def in_parallel(function: Callable[[T], R], items: Iterable[T], jobs: int) -> Iterator[R]:
    with ThreadPoolExecutor(jobs) as pool:
        yield from pool.map(function, items)


def save(folder: Path, name: str, text: str) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / name
    path.write_text(text, encoding="utf-8")
    return path
