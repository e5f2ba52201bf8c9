"""Compiles every case for a target. Each must compile, or be refused as refused.txt says."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from cases import SMALL, Case, generate
from kernels import write_module

TARGETS = ["cpu", "sm_70", "sm_90", "sm_120", "gfx90a", "gfx1100"]
CASES_IN_A_MODULE = 240
# The back ends take more than linear time in the length of a kernel.
CASES_IN_A_KERNEL = 12


def is_sampled(case: Case, target: str) -> bool:
    """Every target gets the scalars, and vectors of i1, i32 and f32; and a share of the rest."""
    turn = zlib.crc32(case.name.encode()) + TARGETS.index(target)
    if set(case.types) & set(SMALL) - {"f8E4M3FN"} or case.form == "0-D":
        return turn % 24 == 0
    common = set(case.types) <= {"i1", "i32", "f32"}
    return case.form == "scalar" or common or turn % len(TARGETS) == 0


class Refusals:
    def __init__(self, target: str) -> None:
        self.rules: list[tuple[list[list[str]], str]] = []
        message = ""
        for line in Path(__file__).with_name("refused.txt").read_text().splitlines():
            if line.startswith("error: "):
                message = line.removeprefix("error: ")
            elif line.startswith("  "):
                excepted, fields = re.match(r" +(except )?(.*)", line).groups()
                targets, *rest = (field.split() for field in fields.split("|"))
                if any(fnmatchcase(target, pattern) for pattern in targets):
                    self.rules.append((rest, "" if excepted else message))

    def expected(self, case: Case) -> str:
        """The message that the case should get, or "" if it should compile."""
        names = [case.op, f"{case.op}:{case.variant}"]
        types = [*case.types, ",".join(case.types)]
        for patterns, message in reversed(self.rules):
            if all(
                any(fnmatchcase(word, pattern) for word in words for pattern in field)
                for words, field in zip([names, types, [case.form]], patterns, strict=False)
            ):
                return message
        return ""


class Compiler:
    def __init__(self, target: str, folder: Path) -> None:
        self.target, self.folder = target, folder
        self.ptxas_target = find_ptxas_target(target) if target.startswith("sm_") else target

    def run(self, source: str) -> subprocess.CompletedProcess[str]:
        def call(*command: str) -> subprocess.CompletedProcess[str]:
            quick = os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"}
            options = {"capture_output": True, "text": True, "errors": "replace"}
            return subprocess.run(command, cwd=self.folder, env=quick, check=False, **options)

        (self.folder / "in.mlir").write_text(source)
        flags = [f"--target={self.target}"]
        flags += ["--runtime=omptarget"] if self.target.startswith("gfx") else []
        if self.ptxas_target == self.target:
            return call("offload-compile", "in.mlir", "-o", "out.o", *flags)
        result = call("offload-compile", "in.mlir", "-o", "out.o", *flags, "--save-temps")
        if result.returncode:
            return result
        return call(find_ptxas(), f"-arch={self.ptxas_target}", f"in.{self.target}.ptx")

    def judge(self, cases: Sequence[Case], together: int) -> Iterator[tuple[Case, str]]:
        """Gives each case's message: "" if it compiles, and the whole output if none is its own."""
        while cases:
            lines = write_module(cases, together)
            result = self.run("".join(f"{text}\n" for text, _ in lines))
            if result.returncode == 0:
                yield from ((case, "") for case in cases)
                return
            errors = re.findall(r"^in\.mlir:([1-9]\d*):\d+: error: (.*)", result.stderr, re.M)
            located = {lines[int(line) - 1][1]: message for line, message in reversed(errors)}
            located.pop(None, None)
            if result.returncode != 1 or not located:
                break
            yield from located.items()
            cases = [case for case in cases if case not in located]
        if len(cases) == 1:
            yield cases[0], f"status {result.returncode}, and {result.stderr[:400]!r}"
        elif cases:
            step = -(-len(cases) // 4)
            for start in range(0, len(cases), step):
                yield from self.judge(cases[start : start + step], together)


def find_ptxas() -> str:
    root = os.environ.get("CUDA_PATH") or os.environ.get("CUDA_HOME")
    return f"{root}/bin/ptxas" if root else shutil.which("ptxas") or "/usr/local/cuda/bin/ptxas"


def find_ptxas_target(target: str) -> str:
    """A ptxas that has dropped a target still assembles its PTX for a later one."""
    known = re.findall(r"'sm_(\d+)'", subprocess.check_output([find_ptxas(), "--help"], text=True))
    later = [number for number in map(int, known) if number >= int(target.removeprefix("sm_"))]
    return f"sm_{min(later)}" if later else target


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument(
        "--all", action="store_true", help="every case, not only the target's share"
    )
    parser.add_argument("--filter", default="", help="a pattern that names must contain")
    parser.add_argument("--failures", type=Path, help="a folder for a module of each failure")
    options = parser.parse_args()
    cases = [
        case
        for case in generate()
        if re.search(options.filter, case.name)
        and (options.all or is_sampled(case, options.target))
    ]
    refusals = Refusals(options.target)
    expected = {case: refusals.expected(case) for case in cases}
    # An error stops the later stages, so only cases that get the same one can share a module.
    groups: dict[str, list[Case]] = {}
    for case in cases:
        groups.setdefault(expected[case], []).append(case)

    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        compiler = Compiler(options.target, Path(folder))
        for wanted, group in groups.items():
            for start in range(0, len(group), CASES_IN_A_MODULE):
                batch = group[start : start + CASES_IN_A_MODULE]
                # The rules about a kernel's body report only its first error.
                for case, message in compiler.judge(batch, 1 if wanted else CASES_IN_A_KERNEL):
                    if fnmatchcase(message, wanted):
                        continue
                    failures += 1
                    print(f"FAILED: {case.name} | {message or 'compiles'}", flush=True)
                    if options.failures:
                        options.failures.mkdir(parents=True, exist_ok=True)
                        file = options.failures / (re.sub(r"\W+", "_", case.name) + ".mlir")
                        file.write_text("".join(f"{text}\n" for text, _ in write_module([case], 1)))
    refused = sum(map(bool, expected.values()))
    print(f"{len(cases) - refused} to compile, {refused} to refuse: {failures} failures")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
