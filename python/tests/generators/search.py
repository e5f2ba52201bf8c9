"""Checks many seeds in other processes, so that a crash or a hang is a finding like any other."""

import multiprocessing
import os
import random
import sys
import tempfile
import time
import traceback
from collections import Counter
from dataclasses import dataclass, field
from multiprocessing.connection import wait

from . import (
    arithmetic,
    blocks,
    chunks,
    dense,
    expressions,
    hosts,
    indices,
    names,
    places,
    products,
)
from .programs import Verdict, check

FAMILIES = {
    "indices": indices.generate,
    "arithmetic": arithmetic.generate,
    "blocks": blocks.generate,
    "dense": dense.generate,
    "rows": expressions.rows,
    "chunks": chunks.generate,
    "places": places.generate,
    "hosts": hosts.generate,
    "wholes": expressions.wholes,
    "names": names.generate,
    "products": products.generate,
}
KINDS = {
    "kernels": ["indices", "arithmetic", "indices", "blocks", "indices"] * 2 + ["dense", "rows"]
}
PATIENCE = 300
"""The seconds after which a program is taken to hang."""


def generate(kind, seed):
    families = KINDS.get(kind, [kind])
    return FAMILIES[families[seed % len(families)]](random.Random(seed))


@dataclass
class Summary:
    counts: Counter = field(default_factory=Counter)
    failures: list = field(default_factory=list)
    """The seeds."""
    seconds: float = 0

    @property
    def refuses_too_many(self):
        return self.counts["refused"] > 1 + 0.05 * self.counts["programs"]

    def __str__(self):
        count = self.counts
        return (
            f"{count['programs']} programs in {self.seconds:.0f} s: {count['ran']} ran, "
            f"{count['faulted']} reported a fault in some call, {count['refused']} were refused "
            f"though valid, {count['failed']} failed{f' {self.failures}' * bool(self.failures)}. "
            f"Calls that agreed: {count['results']} on results, {count['faults']} on a fault."
        )


def _work(connection, kind, cache):
    os.environ["OFFLOAD_CACHE_DIR"] = cache
    while (seed := connection.recv()) is not None:
        try:
            verdict = check(generate(kind, seed))
        except Exception:
            verdict = Verdict("failed", traceback.format_exc())
        connection.send(verdict)


class _Worker:
    def __init__(self, kind, cache):
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_work, args=(theirs, kind, cache), daemon=True)
        self.process.start()
        theirs.close()

    def begin(self, seed):
        self.seed, self.deadline = seed, time.monotonic() + PATIENCE
        self.connection.send(seed)

    def verdict(self):
        """None if it is still at work."""
        try:
            if self.connection.poll():
                return self.connection.recv()
        except (EOFError, ConnectionError):
            self.process.join()
            return Verdict("failed", f"the process ended with status {self.process.exitcode}")
        if time.monotonic() < self.deadline:
            return None
        self.stop()
        return Verdict("failed", f"no answer in {PATIENCE} s")

    def stop(self):
        self.process.kill()
        self.process.join()


def _report(kind, seed, verdict):
    try:
        program = generate(kind, seed)
    except Exception:
        program = "(The generator itself failed.)"
    print(f"\n# Seed {seed} of '{kind}' {verdict.outcome}\n{program}\n{verdict.text}", flush=True)


def search(kind, seeds, jobs=1, show_refusals=True):
    summary, waiting, busy = Summary(), list(reversed(seeds)), []
    start = shown = time.monotonic()
    with tempfile.TemporaryDirectory() as cache:
        try:
            while waiting or busy:
                while waiting and len(busy) < jobs:
                    busy.append(_Worker(kind, cache))
                    busy[-1].begin(waiting.pop())
                wait([worker.connection for worker in busy], 1)
                for worker in list(busy):
                    if not (verdict := worker.verdict()):
                        continue
                    summary.counts.update(["programs", verdict.outcome])
                    summary.counts.update(results=verdict.results, faults=verdict.faults)
                    failed = verdict.outcome == "failed"
                    summary.failures += [worker.seed] * failed
                    if failed or (show_refusals and verdict.outcome == "refused"):
                        _report(kind, worker.seed, verdict)
                    # A program that failed may have damaged its process.
                    if waiting and not failed:
                        worker.begin(waiting.pop())
                    else:
                        worker.stop()
                        busy.remove(worker)
                summary.seconds = time.monotonic() - start
                if time.monotonic() > shown + 15:
                    shown = time.monotonic()
                    print(f"[{len(waiting)} to go] {summary}", file=sys.stderr, flush=True)
        finally:
            for worker in busy:
                worker.stop()
    return summary
