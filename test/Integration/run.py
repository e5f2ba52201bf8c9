"""Compiles a program in several ways, runs it on every device, and checks what it prints.

    run.py FILE [on=MODE,...] [NAME=VALUE] [flags for offload-compile]

A file is one program with a @main, or a list of cases, which may use Inputs/prelude.mlir.
These comments say what to expect:

    // CASE: name [on=MODE,...] [NAME=VALUE]
                      Starts a case, which runs @name in a process of its own. `on` picks
                      among MODES and GROUPS, and NAME=VALUE goes into the environment.
    // CHECK: text    The next line of output, in full. There must be no other output.
    // ERROR: text    The run ends with status 1 and one error, located at the next line of
                      code. `...` stands for any text, and `@-2` for the line two above that.
    // STATS: text    Part of the OFFLOAD_STATS line, when optimised for the stream runtime.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Mode:
    device: str
    flags: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()


MODES = {
    "discrete": Mode("discrete"),
    "cpu": Mode("cpu"),
    "O0": Mode("discrete", ("-O0",)),
    "emulated": Mode("discrete", ("--emulate-gpu",)),
    "omptarget": Mode("discrete", ("--runtime=omptarget",), ("omptarget",)),
    "cuda": Mode("cuda", (), ("gpu",)),
    "cuda-omptarget": Mode("cuda", ("--runtime=omptarget",), ("gpu", "omptarget")),
}
GROUPS = {
    "stream": {name for name in MODES if "omptarget" not in name},
    "gpu": {name for name in MODES if "cuda" in name},
    "host": {name for name in MODES if "cuda" not in name},
    "own-memory": set(MODES) - {"cpu"},
}


@dataclass
class Case:
    name: str
    modes: set[str]
    environment: dict[str, str]
    checks: list[str] = field(default_factory=list)
    error: str = ""
    stats: str = ""

    def refine(self, name: str, words: list[str]) -> "Case":
        """Returns a new case with these settings and those of `words`."""
        case = Case(name, set(self.modes), dict(self.environment))
        for key, value in (word.split("=", 1) for word in words):
            if key != "on":
                case.environment[key] = value
                continue
            groups = {name: {name} for name in MODES} | GROUPS
            case.modes &= {mode for group in value.split(",") for mode in groups[group]}
        return case

    def settings(self, mode: str) -> tuple[dict[str, str], str]:
        """Returns the environment of a run, and a pattern for all of its stderr."""
        environment = {"OFFLOAD_DEVICE": MODES[mode].device} | self.environment
        if self.stats and mode in ("discrete", "cuda"):
            pattern = rf"offload: .*\b{re.escape(self.stats)}\b.*\n"
            return environment | {"OFFLOAD_STATS": "1"}, pattern
        if "memory" in self.error and "omptarget" in mode:
            # libomptarget prints a line of its own when it cannot allocate.
            return environment, r'(?:"PluginInterface" error: .*\n)?' + self.error
        return environment, self.error


def error_pattern(file: str, line: int, text: str) -> str:
    text = re.sub(r"@([-+]\d+)", lambda match: f"{file}:{line + int(match[1])}:", text)
    message = ".*".join(re.escape(part.strip()) for part in text.split("..."))
    return rf"{re.escape(file)}:{line}:\d+: error: .*{message}.*\n"


def parse(path: Path, defaults: Case) -> list[Case]:
    lines = path.read_text().splitlines()
    cases = [defaults]
    for index, line in enumerate(lines):
        match = re.match(r"\s*// (CASE|CHECK|CHECK-NEXT|ERROR|STATS): +(.*)", line)
        if not match:
            continue
        kind, text = match.groups()
        if kind == "CASE":
            name, *words = text.split()
            cases.append(defaults.refine(name, words))
        elif kind == "ERROR":
            code = next(i for i in range(index, len(lines)) if lines[i].lstrip()[:2] != "//")
            cases[-1].error = error_pattern(path.name, code + 1, text)
        elif kind == "STATS":
            cases[-1].stats = text
        else:
            cases[-1].checks.append(text)
    cases = cases[1:] or cases
    for case in cases:
        if not (case.checks or case.error or case.stats):
            sys.exit(f"{path}: @{case.name} expects nothing")
    return cases


def assemble(path: Path, cases: list[Case]) -> str:
    """Adds the prelude, and a @main that reads which case to run. Keeps the line numbers."""
    if cases[0].name == "main":
        return path.read_text()
    prelude = (Path(__file__).parent / "Inputs" / "prelude.mlir").read_text().splitlines()
    aliases = " ".join(line for line in prelude if line.startswith("!"))
    lines = [f"{aliases} {path.read_text()}"]
    lines += [line for line in prelude if not line.startswith("!")]
    lines += [
        "func.func private @getchar() -> i32",
        "func.func @main() {",
        "%byte = call @getchar() : () -> i32",
        "%choice = arith.index_cast %byte : i32 to index",
        "scf.index_switch %choice",
    ]
    for number, case in enumerate(cases):
        lines += [f"case {number} {{", f"func.call @{case.name}() : () -> ()", "scf.yield }"]
    return "\n".join([*lines, "default { scf.yield }", "return }", ""])


Builder = Callable[[Path, list[str], Path], None]


def build(source: Path, flags: list[str], program: Path) -> None:
    command = ["offload-compile", source.name, "--emit=exe", "-o", str(program), *flags]
    if subprocess.run(command, cwd=source.parent, check=False).returncode:
        sys.exit(f"FAILED: {' '.join(command)}")


def check(program: Path, number: int, case: Case, mode: str) -> bool:
    environment, pattern = case.settings(mode)
    result = subprocess.run(
        [program],
        input=chr(number),
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    problem = ""
    if result.returncode != bool(case.error) or not re.fullmatch(pattern, result.stderr):
        problem = f"expected status {int(bool(case.error))} and stderr /{pattern}/\n"
    elif result.stdout.splitlines() != case.checks:
        problem = "expected stdout:\n" + "".join(f"{line}\n" for line in case.checks)
    if problem:
        print(f"FAILED: @{case.name} on {mode}: {problem}got status {result.returncode}:")
        print(result.stdout + result.stderr)
    return not problem


def describe(program: Path, number: int, case: Case, mode: str) -> str:
    """Returns what utils/gpu_tests.py needs to make the same check on another machine."""
    environment, pattern = case.settings(mode)
    return json.dumps(
        {
            "name": f"{program.name} @{case.name}",
            "program": program.name,
            "stdin": chr(number),
            "environment": environment,
            "status": int(bool(case.error)),
            "stdout": case.checks,
            "stderr": pattern,
        }
    )


def main(words: list[str], build: Builder = build) -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("file", type=Path)
    parser.add_argument("--features", default="", help="what the machine has: gpu,omptarget")
    parser.add_argument("--gpu-target", default="sm_70", help="the architecture for a GPU")
    parser.add_argument("--export", type=Path, help="only compile, to this path plus the mode")
    parser.add_argument("--any-stats", action="store_true", help="ignore STATS")
    options, rest = parser.parse_known_args(words)
    flags = [word for word in rest if word.startswith("-")]
    features = set(options.features.split(","))
    usable = {name for name, mode in MODES.items() if features.issuperset(mode.needs)}
    defaults = Case("main", usable, {}).refine("main", [w for w in rest if w not in flags])
    cases = parse(options.file, defaults)
    for case in cases if options.any_stats else []:
        case.stats = ""

    passed = True
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, options.file.name)
        source.write_text(assemble(options.file, cases))
        programs: dict[tuple[str, ...], Path] = {}
        for name, mode in MODES.items():
            target = options.gpu_target if mode.device == "cuda" else "cpu"
            key = (f"--target={target}", *mode.flags, *flags)
            for number, case in enumerate(cases):
                if name not in case.modes:
                    continue
                if key not in programs:
                    programs[key] = Path(f"{options.export or source}.{name}").resolve()
                    build(source, list(key), programs[key])
                if options.export:
                    print(describe(programs[key], number, case, name))
                else:
                    passed &= check(programs[key], number, case, name)
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
