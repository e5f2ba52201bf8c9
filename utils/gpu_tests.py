#!/usr/bin/env python3
"""Builds the integration tests on one machine, to run on another that has a GPU and no LLVM.

    utils/gpu_tests.py build DIR [--target=sm_90] [--omptarget]
    python3 DIR/gpu_tests.py run DIR

--under="compute-sanitizer --error-exitcode=9 --log-file=log" runs them under that tool. It also
fails the tests that never start CUDA, and those that go out of bounds or of memory on purpose.

Programs built with --omptarget need libomptarget, libomp and libLLVM on LD_LIBRARY_PATH. The
tests named nvcc-* need nvcc and cuBLAS where they run.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
ARCHIVE = "tests.tar.xz"
MANIFEST = "tests.jsonl"
DRIVERS = {"check": "run.py", "compare": "Auto/Inputs/compare.py"}
DEVICES = ROOT / "test" / "Integration" / "Devices"

Test = dict[str, Any]


def find_commands() -> dict[str, list[str]]:
    """Names each %check and %compare that needs no file made by an earlier RUN line."""
    commands: dict[str, list[str]] = {}
    folder = ROOT / "test" / "Integration"
    for test in sorted([*folder.rglob("*.mlir"), *folder.rglob("*.test")]):
        for driver, line in re.findall(r"RUN: %(check|compare) (.*)", test.read_text()):
            words = [
                word.replace("%s", str(test)).replace("%root", str(ROOT))
                for word in shlex.split(line)
            ]
            if not any("%" in word for word in words):
                name = ("auto-" if test.parent.name == "Auto" else "") + Path(words[0]).stem
                name = f"{name}-{len(commands)}" if name in commands else name
                commands[name] = [str(folder / DRIVERS[driver]), *words]
    return commands


def make_test(name: str, stdout: list[str], stderr: str = "", **rest: Any) -> Test:
    test = {"name": name, "program": name, "stdin": "", "status": 0, "environment": {}}
    return test | {"stdout": stdout, "stderr": stderr} | rest


class Exporter:
    """Compiles tests into a folder. Each public method returns their descriptions."""

    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.folder = folder
        self.target: str = options.target
        self.runtimes = ["stream", "omptarget"] if options.omptarget else ["stream"]
        tools = (options.build or ROOT / "build").resolve()
        llvm = Path((tools / "llvm-prefix.txt").read_text().strip())
        os.environ["PATH"] = os.pathsep.join([f"{tools}/bin", f"{llvm}/bin", os.environ["PATH"]])
        # One shared runtime is smaller than a copy in every program.
        runtime = tools / "lib" / "liboffload_runtime.so"
        self.link = ["--link=-s", f"--link={runtime}"]
        libraries = list(runtime.parent.glob(f"{runtime.name}*"))
        # libomptarget brings its own libomp, and a second one would end the program.
        for library in libraries + ([] if options.omptarget else [llvm / "lib" / "libomp.so.5"]):
            shutil.copy(library, folder)

    def _compile(self, source: Path, output: str, *flags: str) -> None:
        command = ["offload-compile", source.name, "-o", str(self.folder / output), *flags]
        subprocess.run(command, cwd=source.parent, check=True)

    def cases(self, name: str, words: list[str]) -> list[Test]:
        features = "gpu,omptarget" if "omptarget" in self.runtimes else "gpu"
        command = [sys.executable, *words, "on=gpu", f"--features={features}", *self.link]
        command += [f"--gpu-target={self.target}", f"--export={self.folder / name}"]
        return list(map(json.loads, subprocess.check_output(command, text=True).splitlines()))

    def images(self) -> list[Test]:
        """Which image runs when OFFLOAD_DEVICE is not set. The GPU is from sm_80 to sm_90."""
        choices = [
            ("stream", f"sm_80,{self.target},gfx90a,cpu", "gpu"),
            ("stream", "sm_80", "gpu"),
            ("stream", "gfx90a,cpu", "cpu"),
            ("stream", "sm_100,cpu", "cpu"),
            ("stream", "sm_100", None),
            ("omptarget", f"sm_80,{self.target},gfx90a,cpu", "gpu"),
            ("omptarget", "gfx90a,cpu", "cpu"),
            ("omptarget", "sm_100", None),
        ]
        tests = []
        for runtime, targets, device in choices:
            if runtime not in self.runtimes:
                continue
            name = f"images-{runtime}-{targets}"
            # `cpu` would be tuned for this machine's processor.
            portable = ",".join(dict.fromkeys(targets.replace("cpu", "x86-64").split(",")))
            flags = ["--emit=exe", f"--target={portable}", f"--runtime={runtime}"]
            self._compile(DEVICES / "where.mlir", name, *flags, *self.link)
            if device:
                tests.append(make_test(name, [device]))
            else:
                # libomptarget may print lines of its own first.
                error = r"(?:.*\n)*where.mlir:\d+:\d+: error: .*\bimage.*\n"
                tests.append(make_test(name, [], error, status=1))
        return tests

    def external(self) -> list[Test]:
        """Calls CUDA and cuBLAS from a library that the GPU's machine compiles."""
        folder = ROOT / "test" / "Target"
        source = folder / "external-on-gpu.mlir"
        shutil.copy(folder / "Inputs" / "external.cu", self.folder)
        tests = []
        for runtime in self.runtimes:
            name = f"nvcc-{runtime}"
            flags = ["--emit=exe", f"--target={self.target}", f"--runtime={runtime}"]
            # The real library takes the place of this one, which only names the function.
            empty = self.folder / "libexternal.so"
            subprocess.run(
                ["clang", "-xc", "-", "-shared", f"-Wl,-soname,{empty.name}", "-o", empty],
                input=b"void addThenScale(void) { __builtin_trap(); }",
                check=True,
            )
            self._compile(source, name, *flags, f"--link={empty}", *self.link)
            empty.unlink()
            prepare = "nvcc -arch=native -Xcompiler=-fPIC -shared external.cu -lcublas"
            checks = re.findall(r"// CHECK: (.*)", source.read_text())
            test = make_test(name, checks, prepare=f"{prepare} -o {empty.name}")
            tests.append(test | {"environment": {"OFFLOAD_DEVICE": "cuda"}})
        return tests

    def threads(self) -> list[Test]:
        inputs = DEVICES / "Inputs"
        self._compile(inputs / "work.mlir", "work.h")
        self._compile(inputs / "work.mlir", "libwork.so", f"--target={self.target}", "--link=-s")
        tests = []
        for name, stdout in [
            ("eight-threads", ["128 of 128 are right"]),
            ("million", ["the sum is right", "memory is steady"]),
        ]:
            command = ["clang", "-s", f"{inputs / name}.c", "-I.", f"-I{ROOT}/include", "-L."]
            command += ["-lwork", "-loffload_runtime", "-pthread", "-o", name]
            subprocess.run(command, cwd=self.folder, check=True)
            tests.append(make_test(name, stdout, environment={"OFFLOAD_DEVICE": "cuda"}))
        return tests


def build(options: argparse.Namespace, folder: Path) -> int:
    exporter = Exporter(options, folder)
    commands = find_commands()
    others = {"images": exporter.images, "nvcc": exporter.external, "threads": exporter.threads}

    def export(name: str) -> list[Test] | None:
        try:
            return exporter.cases(name, commands[name]) if name in commands else others[name]()
        except subprocess.CalledProcessError as error:
            print(f"FAIL: {name}: {error}", flush=True)
            return None

    with ThreadPoolExecutor(options.jobs) as pool:
        names = [name for name in [*others, *commands] if re.search(options.filter, name)]
        results = list(pool.map(export, names))
    tests = [test for result in results for test in result or []]
    (folder / MANIFEST).write_text("".join(f"{json.dumps(test)}\n" for test in tests))
    options.folder.mkdir(parents=True, exist_ok=True)
    with tarfile.open(options.folder / ARCHIVE, "w:xz") as archive:
        archive.add(folder, ".")
    shutil.copy(__file__, options.folder)
    print(f"{len(tests)} tests built, {results.count(None)} files failed to compile")
    return int(None in results)


def run_one(folder: Path, test: Test, under: list[str]) -> bool:
    try:
        result = subprocess.run(
            [*under, folder.resolve() / test["program"]],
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


def run(options: argparse.Namespace, folder: Path) -> int:
    subprocess.run(["tar", "-xf", options.folder / ARCHIVE, "-C", folder], check=True)
    tests = [json.loads(line) for line in (folder / MANIFEST).read_text().splitlines()]
    tests = [test for test in tests if re.search(options.filter, test["name"])]
    paths = [str(folder), os.environ.get("LD_LIBRARY_PATH")]
    os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, paths))
    os.environ.pop("OFFLOAD_DEVICE", None)
    # If one of these fails, so do the tests that need what it makes.
    for command in {test["prepare"] for test in tests if "prepare" in test}:
        subprocess.run(command, shell=True, cwd=folder, check=False)
    with ThreadPoolExecutor(options.jobs) as pool:
        passed = sum(pool.map(lambda test: run_one(folder, test, options.under), tests))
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
    parser.add_argument("--under", type=shlex.split, default=[], help="a tool to run them with")
    parser.add_argument("-j", "--jobs", type=int, default=min(os.cpu_count() or 1, 8))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        return (build if options.action == "build" else run)(options, Path(folder))


if __name__ == "__main__":
    sys.exit(main())
