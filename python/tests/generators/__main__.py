"""The command line for long searches."""

import argparse
import os
import sys

from .search import FAMILIES, KINDS, generate, search


def main():
    parser = argparse.ArgumentParser(prog="python -m generators", description=__doc__)
    parser.add_argument("kind", choices=[*KINDS, *FAMILIES], help="'kernels' mixes the kernels")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100, help="the number of programs")
    parser.add_argument("--jobs", type=int, default=1, help="the number of processes")
    parser.add_argument("--show", action="store_true", help="print the programs, and run none")
    parser.add_argument("--refusals", action="store_true", help="print the refused programs too")
    options = parser.parse_args()
    os.environ.setdefault("OFFLOAD_DEVICE", "discrete")
    seeds = range(options.seed, options.seed + options.count)
    if options.show:
        for seed in seeds:
            print(f"# Seed {seed}\n{generate(options.kind, seed)}")
        return
    summary = search(options.kind, seeds, options.jobs, options.refusals)
    print(summary)
    sys.exit(bool(summary.failures) or summary.refuses_too_many)


if __name__ == "__main__":
    main()
