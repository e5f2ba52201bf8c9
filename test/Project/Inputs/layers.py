"""layers.py LIB checks that each folder of LIB includes only itself and the folders before it."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ORDER = [
    "ABI",
    "Dialect",
    "Analysis",
    "Safety",
    "Target",
    "Import",
    "Arrays",
    "Host",
    "Schedule",
    "Conversion",
    "Driver",
    "CAPI",
]
ALLOWED = {layer: set(ORDER[: index + 1]) for index, layer in enumerate(ORDER)}
ALLOWED["CAPI"].add("Runtime")
ALLOWED["Runtime"] = {"ABI", "Runtime"}
# Installed headers keep their paths, whichever folder implements them. The declarations of passes
# need only the dialect.
INSTALLED = {
    "offload-c/": "CAPI",
    "offload/Pipelines/": "Driver",
    "offload/Runtime/": "Runtime",
    "offload/": "Dialect",
}


def layer_of(header: str, file: Path) -> str | None:
    """Returns the layer of a header that `file` includes, if the header is in one."""
    for prefix, layer in INSTALLED.items():
        if header.startswith(prefix):
            return layer
    if header.startswith("."):
        header = os.path.normpath(file.parent / header)
    folder = header.partition("/")[0]
    return folder if folder in ALLOWED else None


def check(root: Path) -> Iterator[str]:
    files = [path for path in root.glob("*/**/*") if path.suffix in (".h", ".c", ".cpp")]
    if not files:
        yield f"{root}: error: there are no sources here"
    for file in sorted(path.relative_to(root) for path in files):
        own = file.parts[0]
        if own not in ALLOWED:
            yield f"{file}: error: {own} has no place in the order"
            continue
        for number, line in enumerate((root / file).read_text().splitlines(), 1):
            if not (match := re.match(r'\s*#\s*include\s*["<](.*?)[">]', line)):
                continue
            header = match[1]
            is_llvm = own in ("ABI", "Runtime") and re.match(r"(llvm|mlir)(-c)?/", header)
            if is_llvm or layer_of(header, file) not in {None, *ALLOWED[own]}:
                yield f"{file}:{number}: error: {own} may not include {header}"


if __name__ == "__main__":
    sys.exit("\n".join(check(Path(sys.argv[1]))) or 0)
