#!/usr/bin/env python3
"""Makes a whole program, in upstream dialects only, of a kernel in kernels/.

    programs.py NAME [small|large] [SIZE=VALUE...] > program.mlir

A kernel file defines @kernel, and may use ${SIZE} anywhere. Its first comments say:

    // small: N=40 T=5    The sizes for tests. `large` has those for benchmarks.
    // shapes: A=NxN      The shape of each argument whose type is dynamic.
    // dominant: A        The square matrices that need a large diagonal.

An `index` argument gets the size of its name. The program prints the seconds that each call of
@kernel took, and then what every array holds.
"""

import argparse
import math
import re
from dataclasses import dataclass
from pathlib import Path
from string import Template

HERE = Path(__file__).resolve().parent
NAMES = sorted(path.name.removesuffix(".mlir.in") for path in HERE.glob("kernels/*.mlir.in"))


@dataclass(frozen=True)
class Array:
    name: str
    type: str
    element: str
    shape: tuple[int, ...]

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def bytes(self) -> int:
        return self.size * int(self.element[1:]) // 8


class Program:
    def __init__(self, name: str, scale: str = "small", **sizes: int) -> None:
        self.name = name
        self.template = (HERE / "kernels" / f"{name}.mlir.in").read_text()
        self.sizes = {key: int(value) for key, value in self.settings(scale).items()}
        if unknown := sizes.keys() - self.sizes.keys():
            raise ValueError(f"{name} has the sizes {list(self.sizes)}, and no {min(unknown)}")
        self.sizes |= sizes
        self.kernel = Template(self.template).substitute(self.sizes)
        aliases = dict(re.findall(r"^(!\w+) = (.*)", self.kernel, re.MULTILINE))
        signature = self.kernel.split("@kernel(")[1].split(")")[0]
        self.arguments: dict[str, str] = {
            key: aliases.get(type, type) for key, type in re.findall(r"%(\w+): ([^,]+)", signature)
        }
        self.arrays = [
            self.array(key, type) for key, type in self.arguments.items() if "memref" in type
        ]
        self.element = self.arrays[0].element

    def settings(self, key: str) -> dict[str, str]:
        line = re.search(rf"^// {key}: (.*)", self.template, re.MULTILINE)
        return dict(re.findall(r"(\w+)=?(\w*)", line[1])) if line else {}

    def array(self, name: str, type: str) -> Array:
        *extents, element = type.removeprefix("memref<").removesuffix(">").split("x")
        if "?" in extents:
            extents = [str(self.sizes[key]) for key in self.settings("shapes")[name].split("x")]
        return Array(name, type, element, tuple(map(int, extents)))

    def source(self, calls: int = 1, digest: int | None = None) -> str:
        """Calls @kernel on fresh data `calls` times. `digest` limits the lines for an array."""
        flat = f"memref<?x{self.element}>"
        setup, fill, show = [], [], []
        factors = iter([1.5, 1.25])
        for name, type in self.arguments.items():
            if "memref" not in type:
                value = self.sizes[name] if type == "index" else next(factors)
                setup.append(f"%{name} = arith.constant {value} : {type}")
        for seed, array in enumerate(self.arrays):
            x = f"%{array.name}"
            static = f"memref<{'x'.join(map(str, array.shape))}x{array.element}>"
            dominant = array.name in self.settings("dominant")
            period, boost = (array.shape[0] + 1, array.shape[0]) if dominant else (array.size, 0)
            setup += [
                f"{x}.all = memref.alloc() : {static}",
                f"{x} = memref.cast {x}.all : {static} to {array.type}",
                f"{x}.size = arith.constant {array.size} : index",
                f"{x}.flat = memref.reinterpret_cast {x}.all to offset: [0], sizes: [{x}.size],"
                f" strides: [1] : {static} to {flat}",
                f"{x}.seed = arith.constant {seed * 7919 + 1} : i32",
                f"{x}.period = arith.constant {period} : index",
                f"{x}.boost = arith.constant {boost}.0 : {array.element}",
                f"{x}.run = arith.constant {-(-array.size // (digest or array.size))} : index",
            ]
            fill.append(
                f"func.call @fill({x}.flat, {x}.seed, {x}.period, {x}.boost)"
                f" : ({flat}, i32, index, {array.element}) -> ()"
            )
            show.append(f"call @digest({x}.flat, {x}.run) : ({flat}, index) -> ()")
        values = ", ".join(f"%{name}" for name in self.arguments)
        timed = [
            "%start = func.call @seconds() : () -> f64",
            f"func.call @kernel({values}) : ({', '.join(self.arguments.values())}) -> ()",
            "%end = func.call @seconds() : () -> f64",
            "%took = arith.subf %end, %start : f64",
            "func.call @print(%took) : (f64) -> ()",
        ]
        body = [
            *setup,
            "%calls.0 = arith.constant 0 : index",
            "%calls.1 = arith.constant 1 : index",
            f"%calls = arith.constant {calls} : index",
            "scf.for %call = %calls.0 to %calls step %calls.1 {",
            *(f"  {line}" for line in fill + timed),
            "}",
            *show,
            "return",
        ]
        support = Template((HERE / "support.mlir.in").read_text()).substitute(
            T=self.element, WIDEN="arith.bitcast" if self.element == "f64" else "arith.extf"
        )
        main = "func.func @main() {\n" + "".join(f"  {line}\n" for line in body) + "}\n"
        return f"{self.kernel}\n{support}\n{main}"


def difference(element: str, actual: list[float], expected: list[float]) -> str:
    """Describes the first difference that the order of a sum cannot explain, if there is one."""
    if len(actual) != len(expected) or not expected:
        return f"{len(actual)} values, expected {len(expected)}"
    tolerance = 1e-10 if element == "f64" else 2e-4
    for index, (a, b) in enumerate(zip(actual, expected, strict=True)):
        if not (math.isfinite(b) and abs(a - b) <= tolerance * max(abs(b), 1e-2)):
            return f"value {index} is {a!r}, expected {b!r}"
    return ""


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("name", choices=NAMES, metavar="NAME", help=", ".join(NAMES))
    parser.add_argument("settings", nargs="*", help="small, large or SIZE=VALUE")
    options = parser.parse_args()
    scale = "large" if "large" in options.settings else "small"
    pairs = [word.partition("=") for word in options.settings if word not in ("small", "large")]
    try:
        program = Program(options.name, scale, **{key: int(value) for key, _, value in pairs})
    except ValueError as error:
        parser.error(str(error))
    print(program.source(digest=8), end="")


if __name__ == "__main__":
    main()
