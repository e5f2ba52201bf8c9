"""Prints random affine nests as cases for compare.py. Their arguments often share memory.

random_nests.py SEED COUNT
"""

import itertools
import random
import sys

# Induction variables stay below 11, so every subscript is inside a 24 x 24 window.
WINDOW = "memref<24x24xi32, strided<[?, 1], offset: ?>>"
BUFFERS = ["%a", "%b", "%c"]


class Nest:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.names = (f"%v{number}" for number in itertools.count())
        self.lines: list[str] = []

    def subscript(self, iv: str, ivs: list[str]) -> str:
        other, k = self.rng.choice(ivs), self.rng.randrange(1, 4)
        unusual = [f"{iv} * 2 + {k}", f"12 - {iv}", f"{iv} + {other}", f"{iv} floordiv 2", f"{k}"]
        unusual += [f"{iv} mod {k + 1}", f"{iv} + 10", f"{iv} + symbol(%n)", f"{iv} - {other} + 9"]
        return self.rng.choice([iv] * 10 + [f"{iv} + {k}"] * 3 + unusual)

    def element(self, buffer: str, ivs: list[str]) -> str:
        pair = self.rng.sample(ivs, 2) if len(ivs) > 1 else [ivs[0], self.rng.choice([*ivs, "1"])]
        if self.rng.random() < 0.8:
            pair.sort(key=[*ivs, "1"].index)
        return f"{buffer}[{', '.join(self.subscript(iv, ivs) for iv in pair)}] : {WINDOW}"

    def define(self, op: str) -> str:
        name = next(self.names)
        self.lines.append(f"{name} = {op}")
        return name

    def statement(self, ivs: list[str]) -> None:
        output = self.rng.choices(BUFFERS, [6, 2, 0])[0]
        target = self.element(output, ivs)
        value = self.define(f"arith.index_cast {self.rng.choice(ivs)} : index to i32")
        for _ in range(self.rng.randrange(3)):
            source = self.element(self.rng.choices(BUFFERS, [1, 2, 4])[0], ivs)
            loaded = self.define(f"affine.load {source}")
            op = self.rng.choice(["addi", "xori"])
            value = self.define(f"arith.{op} {value}, {loaded} : i32")
        if self.rng.random() < 0.5:
            old = self.define(f"affine.load {target}")
            # Half of the updates depend on their order.
            if self.rng.random() < 0.5:
                old = self.define(f"arith.muli {old}, %three : i32")
            value = self.define(f"arith.addi {old}, {value} : i32")
        guarded = self.rng.random() < 0.15
        if guarded:
            condition = self.rng.choice(["i - 3 >= 0", "i mod 2 == 0", "i - 4 == 0"])
            self.lines.append(f"affine.if affine_set<(i) : ({condition})>({ivs[-1]}) {{")
        self.lines.append(f"affine.store {value}, {target}" + " }" * guarded)

    def loop(self, ivs: list[str], depth: int) -> None:
        outer = [f"affine_map<(i) -> (i + 1)>({iv})" for iv in ivs]
        first = self.rng.choice(["0", "0", "0", "1", "3", *outer])
        end = self.rng.choice(["10", "7", "%n", "%n", *outer])
        iv = next(self.names)
        step = self.rng.choice([1, 1, 1, 1, 2, 3])
        self.lines.append(f"affine.for {iv} = {first} to {end} step {step} {{")
        for part in self.rng.sample(range(2), self.rng.choice([1, 1, 2])):
            if depth > 1 and (part or self.rng.random() < 0.7):
                self.loop([*ivs, iv], depth - 1)
            else:
                self.statement([*ivs, iv])
        self.lines.append("}")


def make_case(rng: random.Random, name: str) -> list[str]:
    nest = Nest(rng)
    for _ in range(rng.choice([1, 1, 2])):
        nest.loop([], rng.choice([1, 2, 2, 3]))
    corners = [(0, 0), (0, 24), (24, 0)]
    if rng.random() < 0.25:
        corners[rng.randrange(1, 3)] = rng.choice([(0, 0), (0, 1), (1, 0), (5, 5)])
    windows = [
        f"{buffer}.row = arith.constant {row} : index\n"
        f"{buffer} = memref.subview %all[{buffer}.row, {column}] [24, 24] [1, 1]"
        f" : !grid to {WINDOW}"
        for buffer, (row, column) in zip(BUFFERS, corners, strict=True)
    ]
    return [
        f"func.func @{name}_nest({', '.join(f'{b}: {WINDOW}' for b in BUFFERS)}, %n: index) {{",
        "%three = arith.constant 3 : i32",
        *nest.lines,
        "return }",
        f"// CASE: {name} launches=?",
        f"func.func @{name}() {{",
        "%size = arith.constant 48 : index",
        f"%known = arith.constant {rng.choice([0, 1, 5, 9, 10, 10])} : index",
        "%n = call @opaque(%known) : (index) -> index",
        "%all = call @grid(%size, %size) : (index, index) -> !grid",
        *windows,
        f"call @{name}_nest(%a, %b, %c, %n) : ({WINDOW}, {WINDOW}, {WINDOW}, index) -> ()",
        "call @show_grid(%all) : (!grid) -> ()",
        "return }",
    ]


if __name__ == "__main__":
    seed, count = map(int, sys.argv[1:])
    print(f"// Seed {seed}")
    for number in range(count):
        print(*make_case(random.Random(f"{seed} {number}"), f"case{number}"), sep="\n")
