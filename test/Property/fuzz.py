"""Feeds mutated copies of the project's .mlir files to offload-compile and offload-opt.

A tool must succeed, or else end with status 1, an error message and no output file.
"""

import argparse
import re
import shlex
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from harness import Outcome, in_parallel, make_parser, run, save

ROOT = Path(__file__).resolve().parents[2]
LONGEST_SOURCE = 8000

# In the order of the pipeline.
PASSES = [
    "offload-prepare-kernels",
    "offload-check-kernels",
    "offload-fuse-launches",
    "offload-plan-launches",
    "offload-lower-views",
    "offload-hoist-checks",
    "offload-tune-kernels",
    "offload-place-transfers",
    "offload-batch-launches",
    "offload-expand-launches",
    "convert-offload-to-gpu=targets=sm_80",
    "convert-offload-to-cpu",
    "offload-pack-scalars",
    "offload-convert-devices-to-llvm",
    "offload-compile-images",
    "convert-offload-to-llvm",
    "offload-export-functions",
    "offload-check-lowered",
]
NUMBERS = [0, 1, 2, 3, -1, 7, 64, 1025, 65536, 2**31 - 1, 2**31, 2**32, 2**63 - 1, -(2**63)]
TYPES = ["i1", "i7", "i8", "i32", "si32", "i64", "i128", "index", "f16", "bf16", "f32", "f64"]
TYPES += ["f8E5M2", "complex<f32>", "vector<3xf32>"]
STRATEGIES = [
    *("linear", "atomic", "unsafe", "stride<4>", "stride<1, 64>"),
    *("reduce<addf>", "reduce<maxs>", "reduce<assign>", "indexed<list = 0>", "indexed<list = 9>"),
    *("tile<4>", "tile<1x*>", "tile<*>"),
    "tile<2x2, pitch = 1x3>",
    "affine<(t, b) -> (b * 64 + 63 - t)>",
    "affine<(t, b) -> (t mod 0)>",
    "affine<(t, b) -> (t floordiv -2, b)>",
]
KEYWORDS = [
    ["offload.to", "offload.from", "offload.update to", "offload.to uninit"],
    ["memref.alloca", "memref.alloc"],
    ["threads", "grid", "block", "shared_bytes", "device"],
    ["clamp", "wrap"],
    ["gpu.thread_id", "gpu.block_id", "gpu.global_id", "gpu.block_dim", "gpu.grid_dim"],
    ["offload.kernel", "offload.kernel private", "func.func", "func.func private"],
    ["arith.addi", "arith.subi", "arith.muli", "arith.divsi", "arith.remui", "arith.shli"],
    ["scf.yield", "offload.yield", "affine.yield", "offload.return"],
]
CLAUSES = ["partial", "resident", "threads(%c0)", "grid(%c1)", "block(%c1, %c1)", "device(%c0)"]
STATEMENTS = [
    "gpu.barrier",
    "offload.sync",
    "offload.batch",
    "offload.reclaim",
    "%fuzz = offload.device_count",
    "%fuzz = offload.thread_count 0",
    "%fuzz = gpu.thread_id z",
    "%fuzz = memref.alloca() : memref<4xf32>",
    'gpu.printf "%d"',
    "func.call @main() : () -> ()",
]
LAYOUTS = ["strided<[0]>", "strided<[-1], offset: ?>", "strided<[?, ?], offset: ?>", "3"]


def substitute(rng: Random, text: str, pattern: str, choices: Sequence[object]) -> str:
    """Replaces one match, or every match with its spelling, which more often still verifies."""
    matches = list(re.finditer(pattern, text))
    if not matches or not choices:
        return text
    chosen, new = rng.choice(matches), str(rng.choice(choices))
    if rng.random() < 0.5:
        return re.sub(pattern, lambda m: new if m[0] == chosen[0] else m[0], text)
    return text[: chosen.start()] + new + text[chosen.end() :]


def edit_lines(rng: Random, text: str) -> str:
    lines = text.splitlines() or [""]
    at = rng.randrange(len(lines))
    near = min(len(lines) - 1, at + rng.randint(1, 6))
    match rng.choice(["delete", "duplicate", "swap", "insert"]):
        case "delete":
            del lines[at]
        case "duplicate":
            lines.insert(near, lines[at])
        case "swap":
            lines[at], lines[near] = lines[near], lines[at]
        case "insert":
            lines.insert(at, rng.choice(STATEMENTS))
    return "\n".join(lines)


def change_operand(rng: Random, text: str) -> str:
    uses = list(re.finditer(r"%\w+\b(?! =|:)", text))
    if not uses:
        return text
    at = rng.randrange(len(uses))
    other = rng.choice(uses[max(0, at - 8) : at + 1])
    return text[: uses[at].start()] + other[0] + text[uses[at].end() :]


def change_keyword(rng: Random, text: str) -> str:
    words = rng.choice(KEYWORDS)
    return substitute(rng, text, rf"\b({'|'.join(map(re.escape, words))})\b", words)


def replacing(pattern: str, choices: Sequence[object]) -> Callable[[Random, str], str]:
    return lambda rng, text: substitute(rng, text, pattern, choices)


MUTATIONS: list[tuple[float, Callable[[Random, str], str]]] = [
    (0.3, lambda rng, text: text[: rng.randint(0, len(text))]),
    (4, edit_lines),
    (3, change_operand),
    (2, change_keyword),
    (4, replacing(r"(?<![\w.%#@^])\d+(?![\d.])", NUMBERS)),
    (2, replacing(r"(?:\b|(?<=[\d?]x))(i32|i64|f32|f64|index)\b", TYPES)),
    (2, replacing(r"(?<=#offload\.)\w+(<(->|[^<>])*>)?", STRATEGIES)),
    (1, replacing(r"\?x", ["", "?x?x", "0x", "1x", "4294967296x"])),
    (1, replacing(r"(?<=x[if]\d\d)>", [f", {layout}>" for layout in LAYOUTS])),
    (1, replacing(r"(?<=\)) (?=: (memref|[if]\d))", [f" {clause} " for clause in CLAUSES])),
    (1, lambda rng, text: substitute(rng, text, r"@\w+", re.findall(r"@\w+", text))),
]


def mutate(rng: Random, source: str) -> str:
    weights, mutations = zip(*MUTATIONS, strict=True)
    for mutation in rng.choices(mutations, weights, k=rng.choice([1, 1, 1, 2, 3])):
        source = mutation(rng, source)
    return source


def read_corpus() -> list[str]:
    corpus = []
    for folder in ("examples", "benchmarks", "test"):
        for path in sorted((ROOT / folder).rglob("*.mlir")):
            for part in path.read_text(encoding="utf-8", errors="replace").split("// -----"):
                code = re.sub(r"^\s*(//.*)?\n", "", part, flags=re.M)
                if "offload." in code and len(code) < LONGEST_SOURCE:
                    corpus.append(code)
    return corpus


def choose_command(rng: Random, targets: Sequence[str]) -> list[str]:
    if rng.random() < 0.5:
        runtime = rng.choice(["stream", "omptarget"])
        extra = rng.choice([[], [], [], ["-g"], ["--sanitize"], ["--emit=header"]])
        flags = [f"--target={rng.choice(targets)}", f"--runtime={runtime}", *extra]
        return ["offload-compile", rng.choice(["-O0", "-O3"]), *flags]
    passes = PASSES[: rng.randint(1, len(PASSES))]
    for _ in range(rng.randint(0, 2)):
        if passes and rng.random() < 0.4:
            del passes[rng.randrange(len(passes))]
        else:
            passes.insert(rng.randint(0, len(passes)), rng.choice(PASSES))
    if rng.random() < 0.1:
        rng.shuffle(passes)
    return ["offload-opt", *(f"--{name}" for name in passes)]


def find_fault(outcome: Outcome, left_output: bool) -> str | None:
    """Describes a fault so that cases with one cause have one description."""
    if outcome.status is None:
        return "timeout"
    if outcome.status == 0:
        return None
    if outcome.status == 1 and not re.search("Sanitizer:|Stack dump|LLVM ERROR", outcome.err):
        if left_output:
            return "an output file after an error"
        return None if "error" in outcome.err else "status 1 without an error message"
    frames = re.findall(r"^ *#\d+ 0x\w+ (?:in )?([^(\n]\S*?)[( \n]", outcome.err, re.M)
    noise = r"llvm::sys::|SignalHandler|__|abort|raise|pthread_kill|gsignal|llvm::report_fatal"
    frames = [frame for frame in frames if not re.match(noise, frame)]
    cause = re.search(r"LLVM ERROR: .{0,24}|Sanitizer: [\w-]+|Assertion .*", outcome.err)
    return f"{cause[0] if cause else f'status {outcome.status}'} in {' < '.join(frames[:3])}"


@dataclass(frozen=True)
class Trial:
    number: int
    source: str
    command: list[str]
    accepted: bool
    fault: str | None


def attempt(number: int, corpus: Sequence[str], options: argparse.Namespace) -> Trial:
    rng = Random(f"{options.seed} {number}")
    # Most mutants stop at the parser, so look a while for one that reaches the passes.
    for _ in range(rng.choice([1, 6, 6])):
        source = mutate(rng, rng.choice(corpus))
        parsed = run(["offload-opt", "-"], source, options.timeout)
        if fault := find_fault(parsed, left_output=False):
            return Trial(number, source, ["offload-opt"], False, fault)
        if parsed.status == 0:
            break
    command = choose_command(rng, options.targets)
    with tempfile.TemporaryDirectory() as folder:
        outcome = run([*command, "-", "-o", str(Path(folder, "out.o"))], source, options.timeout)
        fault = find_fault(outcome, any(Path(folder).iterdir()))
    return Trial(number, source, command, outcome.status == 0, fault)


def main() -> int:
    parser = make_parser(__doc__, count=300)
    parser.add_argument("--targets", nargs="+", default=["cpu", "sm_80"])
    parser.set_defaults(timeout=30)
    options = parser.parse_args()
    corpus = read_corpus()
    accepted = 0
    faults: dict[str, list[Trial]] = defaultdict(list)
    numbers = range(options.count)
    for trial in in_parallel(lambda n: attempt(n, corpus, options), numbers, options.jobs):
        accepted += trial.accepted
        if not trial.fault:
            continue
        faults[trial.fault].append(trial)
        if len(faults[trial.fault]) == 1:
            path = save(options.failures, f"fuzz-{options.seed}-{trial.number}.mlir", trial.source)
            command = shlex.join([*trial.command, str(path), "-o", "out.o"])
            print(f"{trial.fault}\n  {command}", flush=True)
    failures = sum(map(len, faults.values()))
    print(f"{options.count} inputs, {accepted} accepted: {failures} failures, {len(faults)} kinds")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
