"""Does jobs in another process, and starts a new one after a crash or a hang."""

import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection
from typing import TypeAlias, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")
# Gives a result for each job, in order. It may stop early, to ask for a new process.
Work: TypeAlias = Callable[[Sequence[Job]], Iterator[Result]]


def serve(work: Work[Job, Result], jobs: Sequence[Job], pipe: Connection) -> None:
    for result in work(jobs):
        pipe.send(result)
    # A device that has failed may never shut down.
    os._exit(0)


def supervise(
    work: Work[Job, Result], jobs: Sequence[Job], seconds: float
) -> Iterator[Result | str]:
    """Gives each job's result, or else says how it ended. A process has a minute more to start."""
    context, done = multiprocessing.get_context("spawn"), 0
    while (first := done) < len(jobs):
        ours, theirs = context.Pipe(duplex=False)
        process = context.Process(target=serve, args=(work, jobs[first:], theirs))
        process.start()
        theirs.close()
        try:
            while done < len(jobs) and ours.poll(seconds + 60 * (done == first)):
                yield ours.recv()
                done += 1
            problem = f"no end after {seconds} s" * (done < len(jobs))
        except EOFError:
            process.join()
            stopped = process.exitcode == 0 and done > first
            problem = "" if stopped else f"the process ended with status {process.exitcode}"
        finally:
            process.kill()
            process.join()
        if problem:
            yield problem
            done += 1
