#!/usr/bin/env python3
"""Runs clang-tidy on the project's sources, skipping those that passed before.

A result is keyed by the preprocessed source, the configuration and the tool's version.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
LLVM = Path((BUILD / "llvm-prefix.txt").read_text().strip())
TIDY = LLVM / "bin/clang-tidy"
SCOPE = ROOT / "utils/TidyScope.cpp"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "offload-tidy"


def without_outputs(command: str) -> list[str]:
    """The compiler's arguments, less its output and the precompiled header."""
    kept: list[str] = []
    words = iter(shlex.split(command))
    for word in words:
        if word in ("-o", "-Xclang"):
            next(words)
        elif word != "-c":
            kept.append(word)
    return kept


def build_scope(salt: bytes) -> list[str]:
    """The options that load the plugin, without which the same result takes longer."""
    if not (LLVM / "include/clang/Frontend").exists():
        print("clang-tidy: without Clang's headers (libclang-22-dev), this is slow", flush=True)
        return []
    plugin = CACHE / f"{hashlib.sha256(salt).hexdigest()}.so"
    if not plugin.exists():
        flags = ["-std=c++17", "-shared", "-fPIC", "-isystem", str(LLVM / "include")]
        subprocess.run([LLVM / "bin/clang++", *flags, SCOPE, "-o", plugin], check=True)
    return [f"--load={plugin}"]


def check(entry: dict[str, str], salt: bytes, options: list[str]) -> bool:
    command = without_outputs(entry["command"])
    # Comments stay, since they can silence a check.
    source = subprocess.run([*command, "-E", "-C", "-P"], capture_output=True, check=False).stdout
    stamp = CACHE / hashlib.sha256(salt + source.replace(bytes(ROOT), b"")).hexdigest()
    if source and stamp.exists():
        return True
    flags = [word for word in shlex.split(entry["command"])[1:] if word != entry["file"]]
    run = [str(TIDY), "--quiet", *options, entry["file"], "--", *flags]
    result = subprocess.run(run, capture_output=True, text=True, check=False)
    if result.returncode:
        print(result.stdout or result.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main(patterns: list[str]) -> int:
    CACHE.mkdir(parents=True, exist_ok=True)
    salt = (ROOT / ".clang-tidy").read_bytes() + TIDY.resolve().read_bytes()[-65536:]
    options = build_scope(salt := salt + SCOPE.read_bytes())
    entries = [
        entry
        for entry in json.loads((BUILD / "compile_commands.json").read_text())
        if BUILD not in Path(entry["file"]).parents
        and (not patterns or any(pattern in entry["file"] for pattern in patterns))
    ]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda entry: check(entry, salt, options), entries))
    print(f"clang-tidy: {passed.count(False)} of {len(passed)} files have warnings")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
