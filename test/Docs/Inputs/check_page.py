#!/usr/bin/env python3
"""Runs the examples of a Markdown page, and compares their output with the page's.

A code block whose first line is `// NAME.EXT` is saved as that file. In a `console` block,
each line that starts with `$ ` is a command, and the lines after it are its output. A command
must exit with status 1 if it prints "error:", and otherwise with 0. Commands run on the
`discrete` device, in a scratch folder that links to build/, examples/ and include/.
"""

import argparse
import difflib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"// ([\w-]+\.\w+)\n")
# A line that ends in a backslash continues on the next.
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)$", re.MULTILINE)


class Session:
    """Replays the blocks of one page, in order."""

    def __init__(self, folder: Path, build: Path) -> None:
        self.folder = folder
        self.problems: list[str] = []
        self.unused: set[str] = set()
        llvm = Path((build / "llvm-prefix.txt").read_text().strip())
        path = os.pathsep.join([str(build / "bin"), str(llvm / "bin"), os.environ["PATH"]])
        self.environment = {**os.environ, "PATH": path, "OFFLOAD_DEVICE": "discrete"}
        (folder / "build").symlink_to(build)
        for name in ("examples", "include"):
            (folder / name).symlink_to(ROOT / name)

    def run(self, command: str) -> str:
        self.unused -= set(command.split())
        result = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            check=False,
        )
        if result.returncode != int("error:" in result.stdout):
            self.problems.append(f"`{command}` exited with status {result.returncode}")
        return "".join(line.rstrip() + "\n" for line in result.stdout.splitlines())

    def replay(self, block: re.Match[str]) -> str:
        """Returns the block as it should read."""
        language, body = block.groups()
        if language == "console":
            steps = (f"$ {command}\n{self.run(command)}" for command in COMMAND.findall(body))
            return f"```console\n{''.join(steps)}```"
        if name := FILE_NAME.match(body):
            (self.folder / name[1]).write_text(body, encoding="utf-8")
            self.unused.add(name[1])
        elif re.search(r"\bmain\(", body):
            self.problems.append(f"this program has no file name, so it is not run:\n{body}")
        return block[0]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("page", type=Path)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--update", action="store_true", help="write the output into the page")
    args = parser.parse_args()

    shown = args.page.read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder:
        session = Session(Path(folder), args.build.resolve())
        real = BLOCK.sub(session.replay, shown)
    problems = session.problems + [f"no command uses {name}" for name in sorted(session.unused)]
    if args.update:
        args.page.write_text(real, encoding="utf-8")
    elif real != shown:
        diff = difflib.unified_diff(shown.splitlines(True), real.splitlines(True), "shown", "real")
        problems.append("the output differs; if it is right, run with --update\n" + "".join(diff))
    for problem in problems:
        print(f"{args.page}: error: {problem}", file=sys.stderr)
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
