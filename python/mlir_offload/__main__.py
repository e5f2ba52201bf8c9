"""`python -m mlir_offload info`."""

import argparse
import sys

from ._info import report

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m mlir_offload")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("info", help="list devices, toolkits and the cache, and try a kernel")
    parser.parse_args()
    sys.exit(0 if report() else 1)
