"""Random kernels over i32 buffers, for programs.py."""

from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class Kernel:
    """Its parameters are one i32, then the inputs, then the regions."""

    name: str
    kind: str
    rank: int
    dense: bool
    inputs: int
    outputs: int
    overwrites: bool
    text: str


# These read a buffer elsewhere than at the thread's own element, and so only look fusable.
ELSEWHERE = ("first", "shifted", "transpose", "diagonal")
FUSABLE = ("map", "update", "conditional", *ELSEWHERE)
OTHERS = ("stencil", "reverse", "reduce", "atomic", "tile", "stride", "update", "skipped", "map")


def make_pool(rng: Random) -> list[Kernel]:
    """A few kernels of each rank, of which the first fills any buffer."""
    plans = []
    for rank in (1, 2):
        plans += [("fill", rank), ("map", rank), ("update", rank), ("stencil", rank)]
        plans += [("conditional", rank), ("conditional", rank)]
        plans += [(kind, rank) for kind in rng.sample(ELSEWHERE[: 2 * rank], rank)]
        plans += [(kind, rank) for kind in rng.sample(OTHERS, 4 - 2 * (rank - 1))]
    return [make_kernel(rng, f"{kind}{i}", kind, rank) for i, (kind, rank) in enumerate(plans)]


def make_conditional(rng: Random, o: int, value: str, store: str) -> list[str]:
    """Code that looks as if it replaced output `o`, but may keep or read what was there."""
    bit, other = f"%bit{o}", store.replace(value, "%s")
    second = f"%sign{o} = arith.cmpi slt, {value}, %factor : i32"
    trips = f"%trips{o} = arith.index_castui {bit} : i1 to index"
    old = f"%old{o} = memref.load %mine{o}[] : memref<i32>"
    keep = f"%kept{o} = scf.if {bit} -> i32 {{ {old} scf.yield %old{o} : i32 }}"
    forms = [
        [f"scf.if {bit} {{ {store} }}"],
        [f"scf.if {bit} {{ }} else {{ {store} }}"],
        [second, f"scf.if {bit} {{ {store} }} else {{ scf.if %sign{o} {{ {other} }} }}"],
        [second, f"scf.if {bit} {{ scf.if %sign{o} {{ {other} }} }} else {{ {store} }}"],
        [trips, f"scf.for %k = %c0 to %trips{o} step %c1 {{ {store} }}"],
        [keep, f"else {{ scf.yield {value} : i32 }}", store.replace(value, f"%kept{o}")],
    ]
    return rng.choice(forms)


def make_kernel(rng: Random, name: str, kind: str, rank: int) -> Kernel:
    dense = kind != "fill" and rng.random() < 0.3
    inputs = {"fill": 0, "map": rng.randint(1, 2), "update": rng.randint(0, 2)}.get(kind, 1)
    outputs = 2 if kind in FUSABLE and rng.random() < 0.25 else 1
    combiner = rng.choice(["addi", "maxs", "minu", "xori"])
    layout = "" if dense else f", strided<[{', '.join('?' * rank)}], offset: ?>"
    buffer = f"{'?x' * rank}i32{layout}"
    memref, view, at = f"memref<{buffer}>", "memref<i32>", ""
    if kind == "reduce":
        region = f"1xi32, strided<[?], offset: ?>, #offload.reduce<{combiner}>"
        view, at = "memref<1xi32>", "%c0"
    elif kind == "atomic":
        region, view = f"{buffer}, #offload.atomic", memref
    elif kind == "tile":
        extents, pitch = "x".join("2" * rank), "x".join(rng.choice("23") for _ in range(rank))
        region = f"{buffer}, #offload.tile<{extents}, pitch = {pitch}>"
        view = f"memref<{'?x' * rank}i32, strided<[{', '.join('?' * rank)}], offset: ?>>"
        at = ", ".join(["%c0"] * rank)
    elif kind == "stride":
        region = f"{buffer}, #offload.stride<{', '.join('4' * rank)}>"
    else:
        region = f"{buffer}, #offload.linear"
    region = f"!offload.region<{region}>"

    ids = [f"%i0_{d}" for d in range(rank)]
    body = ["%h0 = arith.addi %s, %factor : i32"]

    def mix(value: str) -> None:
        count = sum(line.startswith("%h") for line in body)
        operation = rng.choice(["addi", "xori", "subi"])
        body.append(f"%m{count} = arith.muli %h{count - 1}, %factor : i32")
        body.append(f"%h{count} = arith.{operation} %m{count}, {value} : i32")

    for d, index in enumerate(ids):
        if kind == "fill" or rng.random() < 0.3:
            body.append(f"%id{d} = arith.index_cast {index} : index to i32")
            mix(f"%id{d}")
    if kind == "reverse":
        body.append(f"%size = memref.dim %in0, %c0 : {memref}")
        body.append("%last = arith.subi %size, %c1 : index")
        body.append(f"%mirror = arith.subi %last, {ids[0]} : index")
        ids[0] = "%mirror"
    elif kind == "shifted":
        body.append(f"%part = arith.shrui {ids[-1]}, %c1 : index")
    elsewhere = {"first": ["%c0", *ids[1:]], "shifted": [*ids[:-1], "%part"]}
    elsewhere |= {"transpose": ids[::-1], "diagonal": [ids[0]] * rank}
    position = ", ".join(elsewhere.get(kind, ids))
    for i in range(inputs):
        body.append(f"%x{i} = memref.load %in{i}[{position}] : {memref}")
        mix(f"%x{i}")
    if kind == "stencil":
        offset = ", ".join(str(rng.choice([-2, -1, 1, 3])) for _ in ids)
        rule = rng.choice(["clamp", "wrap", "constant(%s)"])
        body.append(f"%near = offload.neighbor %in0[{position}] offset [{offset}] {rule}")
        body.append(f"    : {memref}")
        mix("%near")
    for o in range(outputs):
        if kind == "update":
            body.append(f"%old{o} = memref.load %mine{o}[] : {view}")
        mix(f"%old{o}" if kind == "update" else "%s")
        value = body[-1].split()[0]
        store = f"memref.store {value}, %mine{o}[{at}] : {view}"
        if kind == "conditional":
            body.append(f"%bit{o} = arith.trunci {value} : i32 to i1")
            body += make_conditional(rng, o, value, store)
        elif kind == "atomic":
            body.append(f"%bins = memref.dim %mine0, %c0 : {view}")
            body.append(f"%key = arith.index_castui {value} : i32 to index")
            body.append("%bin = arith.remui %key, %bins : index")
            target = ", ".join(["%bin", *ids[1:]])
            body.append(f"%was = memref.atomic_rmw addi {value}, %mine0[{target}]")
            body.append(f"    : (i32, {view}) -> i32")
        else:
            body.append(store)

    parameters = ["%s: i32"] + [f"%in{i}: {memref}" for i in range(inputs)]
    parameters += [f"%out{o}: {region}" for o in range(outputs)]
    bindings = ", ".join(
        f"%mine{o} = %out{o}[{', '.join(f'%i{o}_{d}' for d in range(rank))}] : {region} as {view}"
        for o in range(outputs)
    )
    lines = [
        f"offload.kernel private @{name}({', '.join(parameters)}) {{",
        "  %c0 = arith.constant 0 : index",
        "  %c1 = arith.constant 1 : index",
        f"  %factor = arith.constant {rng.randrange(3, 9999, 2)} : i32",
        *["  %odd = arith.trunci %s : i32 to i1", "  scf.if %odd {"] * (kind == "skipped"),
        f"  offload.view {bindings} {{",
        *(f"    {line}" for line in body),
        "  }" * (1 + (kind == "skipped")),
        "  offload.return",
        "}\n",
    ]
    overwrites = kind in ("fill", "map", "stencil", "reverse")
    return Kernel(name, kind, rank, dense, inputs, outputs, overwrites, "\n".join(lines))
