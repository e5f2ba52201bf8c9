"""Checks that under --auto, on every device, a program prints what stock MLIR prints for it.

    compare.py FILE [on=MODE,...] [flags for offload-compile]

FILE is a list of cases in upstream dialects, which may use prelude.mlir. The modes and the
options are those of ../../run.py. Every safe nest is offloaded, unless a flag sets a threshold
or is --default-threshold.

    // CASE: name launches=N    Runs @name, which must launch N kernels, some if N is `+`, or any
                                number if it is `?`. Launches are counted at -O2, which fuses none.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE.parents[1]), str(HERE.parents[3] / "benchmarks" / "polybench")]

import run  # noqa: E402
import stock  # noqa: E402

run.MODES["O2"] = run.Mode("discrete", ("-O2",))


class Case(run.Case):
    launches = ""

    def settings(self, mode: str) -> tuple[dict[str, str], str]:
        environment = {"OFFLOAD_DEVICE": run.MODES[mode].device, "OFFLOAD_STATS": "1"}
        # The C library then overwrites what is freed, so that a late read shows.
        environment["MALLOC_PERTURB_"] = "165"
        if self.launches in ("0", "?"):
            count = "0" if self.launches == "0" else r"\d+"
            return environment, rf"(offload: \S+ launches={count} .*\n)?"
        count = self.launches if mode == "O2" and self.launches != "+" else r"[1-9]\d*"
        return environment, rf"offload: \S+ launches={count} .*\n"


def assemble(text: str, main: list[str]) -> str:
    """Adds the prelude and a @main. Keeps the line numbers."""
    prelude = (HERE / "prelude.mlir").read_text().splitlines()
    aliases = " ".join(line for line in prelude if line.startswith("!"))
    rest = [line for line in prelude if not line.startswith("!")]
    return "\n".join([f"{aliases} {text}", *rest, "func.func @main() {", *main, "return }", ""])


def read_cases(text: str) -> list[Case]:
    found = re.findall(r"^// CASE: (\w+) launches=(\d+|[+?])$", text, re.MULTILINE)
    if not found or len(found) != text.count("CASE:"):
        sys.exit("expected lines of the form `// CASE: name launches=N`")
    calls = [f'call @{name}() : () -> () vector.print str "end\\n"' for name, _ in found]
    outputs = stock.run(assemble(text, calls)).split("end\n")[:-1]
    cases = []
    for (name, launches), output in zip(found, outputs, strict=True):
        if not output:
            sys.exit(f"@{name} prints nothing")
        cases.append(Case(name, set(), {}, output.splitlines()))
        cases[-1].launches = launches
    return cases


def main(words: list[str], build: run.Builder = run.build) -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("file", type=Path)
    parser.add_argument("--features", default="")
    parser.add_argument("--gpu-target", default="sm_70")
    parser.add_argument("--export", type=Path)
    parser.add_argument("--any-stats", action="store_true")
    options, rest = parser.parse_known_args(words)
    flags = ["--auto", *(word for word in rest if word.startswith("-"))]
    if "--default-threshold" in flags:
        flags.remove("--default-threshold")
    elif not any(flag.startswith("--auto-threshold") for flag in flags):
        flags.append("--auto-threshold=0")
    features = set(options.features.split(","))
    usable = {name for name, mode in run.MODES.items() if features.issuperset(mode.needs)}
    modes = run.Case("", usable, {}).refine("", [w for w in rest if w.startswith("on=")]).modes

    text = options.file.read_text()
    cases = read_cases(text)
    for case in cases if options.any_stats else []:
        case.launches = "?"
    choose = ["%byte = call @getchar() : () -> i32"]
    choose += ["%choice = arith.index_cast %byte : i32 to index", "scf.index_switch %choice"]
    for number, case in enumerate(cases):
        choose += [f"case {number} {{ func.call @{case.name}() : () -> () scf.yield }}"]

    passed = True
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, options.file.name)
        source.write_text(assemble(text, [*choose, "default { scf.yield }"]))
        programs: dict[tuple[str, ...], Path] = {}
        for name in sorted(modes):
            mode = run.MODES[name]
            target = options.gpu_target if mode.device == "cuda" else "cpu"
            key = (f"--target={target}", *mode.flags, *flags)
            if key not in programs:
                programs[key] = Path(f"{options.export or source}.{name}").resolve()
                build(source, list(key), programs[key])
            for number, case in enumerate(cases):
                if options.export:
                    print(run.describe(programs[key], number, case, name))
                else:
                    passed &= run.check(programs[key], number, case, name)
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
