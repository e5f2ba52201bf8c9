#!/usr/bin/env python3
"""Builds the integration tests on one machine, to run on another that has a GPU and no LLVM.

    utils/gpu_tests.py build DIR [--target=sm_90] [--omptarget]
    python3 DIR/gpu_tests.py run DIR

Programs built with --omptarget need libomptarget, libomp and libLLVM on LD_LIBRARY_PATH.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

MANIFEST = "tests.jsonl"


def find_commands(root: Path) -> dict[str, list[str]]:
    """Names the arguments of each %check that needs no file made by an earlier RUN line."""
    commands: dict[str, list[str]] = {}
    folder = root / "test" / "Integration"
    for test in sorted([*folder.rglob("*.mlir"), *folder.rglob("*.test")]):
        for line in re.findall(r"RUN: %check (.*)", test.read_text()):
            words = [
                word.replace("%s", str(test)).replace("%root", str(root))
                for word in shlex.split(line)
            ]
            if not any("%" in word for word in words):
                name = Path(words[0]).stem
                commands[f"{name}-{len(commands)}" if name in commands else name] = words
    return commands


def build(options: argparse.Namespace) -> int:
    root = Path(__file__).resolve().parent.parent
    tools = (options.build or root / "build").resolve()
    llvm = Path((tools / "llvm-prefix.txt").read_text().strip())
    path = os.pathsep.join([str(tools / "bin"), str(llvm / "bin"), os.environ["PATH"]])
    environment = os.environ | {"PATH": path}
    folder: Path = options.folder
    folder.mkdir(parents=True, exist_ok=True)

    def export(name: str, words: list[str]) -> subprocess.CompletedProcess[str]:
        command = [
            sys.executable,
            str(root / "test" / "Integration" / "run.py"),
            "--features=gpu,omptarget" if options.omptarget else "--features=gpu",
            f"--gpu-target={options.target}",
            f"--export={folder / name}",
            *words,
            "on=gpu",
            "--link=-s",
        ]
        return subprocess.run(
            command, env=environment, stdout=subprocess.PIPE, text=True, check=False
        )

    commands = {n: w for n, w in find_commands(root).items() if re.search(options.filter, n)}
    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(export, commands, commands.values()))
    manifest = "".join(result.stdout for result in results)
    (folder / MANIFEST).write_text(manifest)
    shutil.copy(__file__, folder)
    failures = sum(result.returncode != 0 for result in results)
    print(f"{len(manifest.splitlines())} tests built, {failures} files failed to compile")
    return int(failures != 0)


def run_one(folder: Path, test: dict[str, Any]) -> bool:
    try:
        result = subprocess.run(
            [folder.resolve() / test["program"]],
            input=test["stdin"],
            env=os.environ | test["environment"],
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        print(f"FAIL: {test['name']}: {error}", flush=True)
        return False
    problems = []
    if result.returncode != test["status"]:
        problems.append(f"status {result.returncode}, expected {test['status']}")
    if result.stdout.splitlines() != test["stdout"]:
        problems.append(f"stdout {result.stdout.splitlines()}, expected {test['stdout']}")
    if not re.fullmatch(test["stderr"], result.stderr):
        problems.append(f"stderr {result.stderr!r}, expected /{test['stderr']}/")
    if problems:
        print("\n  ".join([f"FAIL: {test['name']}", *problems]), flush=True)
    return not problems


def run(options: argparse.Namespace) -> int:
    tests = [json.loads(line) for line in (options.folder / MANIFEST).read_text().splitlines()]
    tests = [test for test in tests if re.search(options.filter, test["name"])]
    with ThreadPoolExecutor(options.jobs) as pool:
        passed = sum(pool.map(lambda test: run_one(options.folder, test), tests))
    print(f"{passed} passed, {len(tests) - passed} failed")
    return int(passed != len(tests) or not tests)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("action", choices=["build", "run"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--build", type=Path, help="the build folder, by default build/")
    parser.add_argument("--target", default="sm_90", help="the GPU's architecture")
    parser.add_argument("--omptarget", action="store_true", help="build for libomptarget too")
    parser.add_argument("--filter", default="", help="a pattern that names must contain")
    parser.add_argument("-j", "--jobs", type=int, default=min(os.cpu_count() or 1, 8))
    options = parser.parse_args()
    return build(options) if options.action == "build" else run(options)


if __name__ == "__main__":
    sys.exit(main())
