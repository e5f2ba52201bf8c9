"""Indices that take an id apart, mask it or stride from it, against enumerated accesses."""

import random
from collections import Counter, defaultdict

import numpy as np
import pytest

import mlir_offload as mo

SIZE = 4096
OPS = {
    "addi": lambda a, b: a + b,
    "subi": lambda a, b: a - b,
    "muli": lambda a, b: a * b,
    "xori": lambda a, b: a ^ b,
    "andi": lambda a, b: a & b,
    "minui": lambda a, b: min(a, b, key=lambda x: x % 2**64),
    "minsi": min,
    "maxsi": max,
    "floordivsi": lambda a, b: a // b,
    "divsi": lambda a, b: abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1),
    "remsi": lambda a, b: abs(a) % abs(b) * (-1 if a < 0 else 1),
    "cmpi sgt,": lambda a, b: a > b,
    "cmpi sge,": lambda a, b: a >= b,
    "cmpi eq,": lambda a, b: a == b,
    "cmpi ne,": lambda a, b: a != b,
}


def evaluate(expression, names):
    if isinstance(expression, tuple):
        return OPS[expression[0]](*(evaluate(each, names) for each in expression[1:]))
    return names.get(expression, expression)


def add(first, *rest):
    return ("addi", first, add(*rest)) if rest else first


def digits(rng):
    def near(usual):
        return usual if rng.random() < 0.85 else rng.choice(["p", "q", 3, ("addi", "p", 1)])

    t = "t" if rng.random() < 0.85 else ("subi", "t", rng.choice(["q", 2]))
    divide = rng.choice(["divsi", "floordivsi"])
    low, rest = ("remsi", t, near("p")), (divide, t, near("p"))
    if rng.random() < 0.5:
        first = add(("muli", rest, ("muli", near("p"), rng.choice([1, 2, 2, 3]))), low)
        return None, None, [first, add(first, near("p"))][: rng.choice([1, 2])]
    top = rng.choice([(divide, rest, near("q")), (divide, t, ("muli", "p", near("q")))])
    parts = [low, ("muli", ("remsi", rest, near("q")), 8), ("muli", top, 64)]
    return None, None, [add(*rng.sample(parts, rng.choice([3, 3, 3, 2])))]


def partners(rng):
    partner = ("xori", "t", rng.choice(["p", "p", "p", 5, ("addi", "p", "t")]))
    other = rng.choice([partner, partner, partner, ("xori", "t", "q"), add(partner, 1)])
    test = (rng.choice(["cmpi sgt,", "cmpi sgt,", "cmpi sge,", "cmpi ne,"]), partner, "t")
    return None, rng.choice([test, test, None]), [other, "t"][: rng.choice([1, 2, 2])]


def carries(rng):
    test = ("cmpi eq,", ("andi", "t", rng.choice(["p", "p", "p", "q"])), rng.choice([0, 0, 0, "p"]))
    other = (
        rng.choice(["addi", "addi", "subi"]),
        "t",
        rng.choice(["p", "p", "q", ("muli", "p", 2)]),
    )
    return None, test, ["t", other]


def strides(rng):
    first = rng.choice(["t", "t", add("t", "q"), ("muli", "t", 2), ("subi", "q", "t")])
    step = rng.choice(["p", ("muli", "p", 4), 32])
    return (first, 100, step), None, ["k", add("k", rng.choice([0, 1, "p"]))][: rng.choice([1, 2])]


def stretches(rng):
    first = ("muli", "t", "p")
    if rng.random() < 0.3:
        return (0, "t", 1), None, [add(first, ("minui", "k", rng.choice(["q", ("subi", "p", 1)])))]
    end = add(first, rng.choice(["p", "p", "q", ("addi", "p", 1)]))
    return (first, (rng.choice(["minsi", "minsi", "maxsi"]), end, 50), 1), None, ["k"]


def write(loop, guard, indices):
    lines = []

    def emit(expression):
        if isinstance(expression, str):
            return f"%{expression}"
        if isinstance(expression, int):
            text = f"constant {expression}"
        else:
            text = f"{expression[0]} {', '.join(map(emit, expression[1:]))}"
        lines.append(f"%v{len(lines)} = arith.{text} : index")
        return f"%v{len(lines) - 1}"

    if loop:
        lines.append("scf.for %k = {} to {} step {} {{".format(*map(emit, loop)))
    if guard:
        lines.append(f"scf.if {emit(guard)} {{")
    for index in indices:
        lines.append(f"memref.store %t, %all[{emit(add(index, SIZE // 2))}] : !all")
    body = "\n".join(lines) + "}" * (bool(loop) + bool(guard))
    return f"""
        !all = memref<?xindex>
        !out = !offload.region<?xindex, #offload.disjoint>
        offload.kernel private @k(%p: index, %q: index, %out: !out) {{
          offload.view %all = %out[%t] : !out as !all {{ {body} }}
          offload.return
        }}
        func.func @f(%p: index, %q: index, %n: index, %out: !all) {{
          offload.launch @k(%p, %q, %out) threads(%n) : index, index, !all
          return
        }}"""


def find_owners(loop, guard, indices, names, threads):
    owners = defaultdict(set)
    for t in range(threads):
        own = names | {"t": t}
        for k in range(*(evaluate(each, own) for each in loop)) if loop else [0]:
            if not guard or evaluate(guard, own):
                for index in indices:
                    owners[evaluate(index, own | {"k": k}) + SIZE // 2].add(t)
    return owners


@pytest.mark.parametrize("family", [digits, partners, carries, strides, stretches])
def test_no_launch_that_runs_has_a_race(family):
    rng, tally = random.Random(family.__name__), Counter()
    for _ in range(16):
        kernel = family(rng)
        try:
            run = mo.compile(write(*kernel), opt_level=0, cache=False).f
        except mo.CompileError as error:
            assert "[one-owner]" in str(error)
            run = None
        for _ in range(40):
            names = {name: rng.choice([-3, -1, 1, 2, 2, 3, 4, 4, 5, 7, 8]) for name in "pq"}
            threads, out = rng.choice([1, 2, 3, 4, 5, 8, 9, 16, 33]), np.full(SIZE, -1)
            try:
                owners = find_owners(*kernel, names, threads)
            except (ZeroDivisionError, ValueError):
                continue
            races = any(len(each) > 1 for each in owners.values())
            tally["racy"] += races
            if not run:
                continue
            try:
                run(*names.values(), threads, out)
            except (mo.ArgumentError, mo.KernelFault):
                continue
            assert not races, (kernel, names, threads)
            assert {at: {out[at]} for at in np.flatnonzero(out >= 0)} == owners
            tally["ran"] += threads > 3
    assert tally["ran"] > 30 and tally["racy"] > 30
