"""Checks that upstream's general passes, run before our pipeline, change no test's output.

    general_passes.py [--all] [--seed=N] [--filter=PATTERN] [--only=TRIAL]

A trial runs one pass, or all of them together, on the input of an integration test. The result must
print what the test expects, and report the same errors at the same lines. It may launch and copy
more or less. Each test gets the passes together, and a seeded share of the single passes, or --all
of them. A trial is skipped if it leaves the IR as it was, or as an earlier trial did.
"""

import argparse
import random
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE.parent), str(HERE.parent / "Auto" / "Inputs"), str(HERE.parents[2] / "utils")]

import compare  # noqa: E402
import gpu_tests  # noqa: E402
import run  # noqa: E402

# The trials step round the bugs of MLIR 22 that ../upstream-bugs.test pins.
WRONG_PATTERNS = ",".join(
    f"(anonymous namespace)::{cast}Of{cast}" for cast in ("IndexCast", "IndexCastUI")
)
CANONICALIZE = f"canonicalize{{disable-patterns='{WRONG_PATTERNS}'}}"
PASSES = {
    "inline": f"inline{{default-pipeline={CANONICALIZE}}}",
    "sccp": "sccp",
    "canonicalize": CANONICALIZE,
    "cse": "cse",
    "licm": "loop-invariant-code-motion",
    "symbol-dce": "symbol-dce",
    "remove-dead-values": "symbol-dce,remove-dead-values",
}
TRIALS = PASSES | {"together": ",".join(PASSES.values())}
SHARE = 0.05
UNDEFINED = {"auto-tensor-shapes", "auto-unused-destination", "extreme-values"}
"""Tests of ops that upstream takes to be valid, dead or poison, and folds."""


class AlreadyPassedError(Exception):
    pass


def transform(source: Path, passes: str) -> str:
    if "scf.reduce(" in source.read_text():
        passes = passes.removesuffix(",remove-dead-values")
    command = ["offload-opt", source.name, "--mlir-print-debuginfo", "--mlir-print-local-scope"]
    command.append(f"--pass-pipeline=builtin.module({passes})")
    result = subprocess.run(command, cwd=source.parent, capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(f"FAILED: {' '.join(command)}\n{result.stderr[:2000]}")
    return result.stdout


def try_passes(command: list[str], passes: str, passed: set[str]) -> str:
    """Returns the outcome, and adds IR that gives the right output to `passed`."""
    texts = []

    def build(source: Path, flags: list[str], program: Path) -> None:
        if not passed:
            passed.add(transform(source, ""))
        texts.append(transform(source, passes))
        if texts[-1] in passed:
            raise AlreadyPassedError
        changed = source.with_suffix(".changed.mlir")
        changed.write_text(texts[-1])
        run.build(changed, flags, program)

    driver = {"run": run, "compare": compare}[Path(command[0]).stem]
    try:
        # The passes come before any choice of device, so one device is enough.
        if driver.main([*command[1:], "on=discrete", "--any-stats"], build):
            return "failed"
    except AlreadyPassedError:
        return "skipped"
    except SystemExit as error:
        print(error)
        return "failed"
    passed.update(texts)
    return "passed" if texts else "skipped"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--all", action="store_true", help="run every trial on every test")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--filter", default="", help="a pattern that tests' names must contain")
    parser.add_argument("--only", choices=TRIALS, action="append", help="run just this trial")
    options = parser.parse_args()
    outcomes = []
    for name, command in gpu_tests.find_commands().items():
        if name in UNDEFINED or not re.search(options.filter, name):
            continue
        chance = random.Random(f"{options.seed} {name}")
        trials = [t for t in TRIALS if options.all or t not in PASSES or chance.random() < SHARE]
        passed: set[str] = set()
        for trial in options.only or trials:
            outcomes.append(try_passes(command, TRIALS[trial], passed))
            print(f"{outcomes[-1]}: {name} after {trial}", flush=True)
    print(", ".join(f"{outcomes.count(kind)} {kind}" for kind in ("passed", "failed", "skipped")))
    return int("failed" in outcomes or "passed" not in outcomes)


if __name__ == "__main__":
    sys.exit(main())
