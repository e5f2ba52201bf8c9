"""names.py [FROZEN...] prints the public names of the tools on the PATH and of their libraries.

Given files of its earlier output, it fails with those of their names that are gone.
"""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path


def output(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def find_names() -> Iterator[str]:
    folder = Path(shutil.which("offload-opt")).parent.parent / "lib"
    for library in ("liboffload_runtime.so", "libOffloadCAPI.so"):
        for symbol in output("llvm-nm", "-DUj", folder / library).split():
            if re.match(r"offload|mlir\w*[Oo]ffload", symbol):
                yield f"{library} {symbol}"
    for tool in ("offload-compile", "offload-run"):
        for flag in re.findall(r"^ +([-=][\w-]+)", output(tool, "--help"), re.MULTILINE):
            yield f"{tool} {flag}"
    # Upstream has passes with "offload" in their names too.
    upstream = output("mlir-opt", "--help")
    passes = r"^ {6}(--[\w-]+) .*\n((?: {8,}\S.*\n)*)"
    for name, options in re.findall(passes, output("offload-opt", "--help"), re.MULTILINE):
        if f" {name} " not in upstream:
            yield f"offload-opt {name}"
            for option in re.findall(r"^ {8}-+([\w-]+)", options, re.MULTILINE):
                yield f"offload-opt {name}={option}"


names = set(find_names())
if len(sys.argv) == 1:
    print(*sorted(names), sep="\n")
frozen = [line for file in sys.argv[1:] for line in Path(file).read_text().splitlines()]
sys.exit("\n".join(f"error: '{name}' is gone" for name in frozen if name not in names) or 0)
