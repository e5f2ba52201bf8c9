"""Checks random programs of stencils against what they print at -O0, errors and all.

In a GPU's form, their launches are chained and their flat indices reshaped. In a CPU's, their
boundary rules split the interior from the edges.
"""

import argparse
import re
import sys
import tempfile
from collections import Counter
from random import Random

from batches import Case, conclude, make_module
from harness import in_parallel, make_parser, on_gpu, run, save
from stencil_programs import Writer, draw

REMARKS = {"reshaped": "runs in the rows and columns", "split": "tests for an edge only near one"}


def check(number: int, options: argparse.Namespace) -> Counter[str]:
    program = draw(Random(f"stencils {options.seed} {number}"))
    text = make_module([Case("case", Writer(program, "case").write(), [])])
    wanted, tally = run(["offload-run", "-O0", "-"], text, options.timeout), Counter[str]()
    if options.spoil:
        text = re.sub(r"memref.store \S+, %mine.*", "", text, count=1)
    # A GPU chains only large arrays, unless it is told that this is a test.
    for flags in ["--emulate-gpu"], [] if on_gpu() else ["--target=cpu"]:
        with tempfile.TemporaryDirectory() as folder:
            command = ["env", f"OFFLOAD_PROFILE={folder}/profile.json", "offload-run", *flags]
            found = run([*command, "--remarks", "-"], text, options.timeout)
        if (wanted.status, found.status) != (0, 0) or found.out != wanted.out:
            errors = re.findall(r".*error.*", wanted.err + found.err)
            path = save(options.failures, f"stencils-{options.seed}-{number}.mlir", text)
            print(
                f"{path}: {' '.join(flags)}: differs from -O0, with status {found.status}",
                *errors[:2],
            )
            return Counter(failures=1)
        tally |= Counter(name for name, remark in REMARKS.items() if remark in found.err)
        # The profile names the kernels that have really run.
        if re.search(r"\+case_\d at ", found.err) and "reduce" in text:
            tally["fused into a total"] = 1
        if "(chained)" in found.err:
            tally["fused" if program.loop in ("none", "apart") else "blocked in time"] = 1
    return tally + Counter({"with an error": "[in-bounds]" in wanted.out})


def main() -> int:
    parser = make_parser(__doc__, count=100)
    parser.add_argument("--spoil", action="store_true", help="plant a fault, which must be found")
    options = parser.parse_args()
    tallies = in_parallel(lambda number: check(number, options), range(options.count), options.jobs)
    tally = sum(tallies, Counter[str]())
    kinds = ["blocked in time", "fused", *REMARKS]
    rare = [kind for kind in kinds if options.count >= 12 and tally[kind] < options.count / 16]
    return conclude(f"{options.count} programs", tally, [f"too few are {kind}" for kind in rare])


if __name__ == "__main__":
    sys.exit(main())
