"""Checks random schedules of random products against sums in Python.

On the CPU the matrix units are emulated, and each schedule is proved again. Every third product
runs under the sanitizer.
"""

import argparse
import re
import sys
from collections import Counter
from random import Random

from batches import conclude
from harness import in_parallel, make_parser, on_gpu, run, save
from product_programs import Writer, draw, find_digest

UNITS = ["lanes", "mma", "wgmma"]


def check(number: int, options: argparse.Namespace) -> Counter[str]:
    program = draw(Random(f"products {options.seed} {number}"))
    text = Writer(program).write()
    if options.spoil:
        text = re.sub(r"(%k\d = )%c0", r"\1%c1", text)
    flag = (
        f"--target={options.target}"
        if on_gpu()
        else "--emulate-gpu"
        if number % 3
        else "--sanitize"
    )
    found = run(["offload-run", flag, "-"], text, options.timeout)
    if found.status != 0 or found.out.split() != [str(find_digest(program))]:
        path = save(options.failures, f"products-{options.seed}-{number}.mlir", text)
        errors = re.findall(r"error: .*", found.err)[:2]
        print(f"{path}: {flag}: not the sums, with status {found.status}", *errors)
        return Counter(failures=1)
    return Counter(f"on {unit}" for unit in UNITS if f"= {unit}," in program.steps)


def main() -> int:
    parser = make_parser(__doc__, count=100)
    parser.add_argument("--spoil", action="store_true", help="plant a fault, which must be found")
    parser.add_argument(
        "--target", default="sm_90a", help="the GPU's architecture, if one runs them"
    )
    options = parser.parse_args()
    tallies = in_parallel(lambda number: check(number, options), range(options.count), options.jobs)
    tally = sum(tallies, Counter[str]())
    rare = [unit for unit in UNITS if options.count >= 12 and not tally[f"on {unit}"]]
    return conclude(f"{options.count} products", tally, [f"none ran on {unit}" for unit in rare])


if __name__ == "__main__":
    sys.exit(main())
