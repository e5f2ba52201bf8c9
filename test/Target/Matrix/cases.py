"""Every op that a kernel may contain, on every type that it takes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product

SIZED = ["i1", "i8", "i16", "i32", "i64", "i96", "i128"]
INTEGERS = [*SIZED, "index"]
SMALL = [
    *("f4E2M1FN", "f6E2M3FN", "f6E3M2FN", "f8E3M4", "f8E4M3", "f8E4M3FN", "f8E4M3FNUZ"),
    *("f8E4M3B11FNUZ", "f8E5M2", "f8E5M2FNUZ", "f8E8M0FNU"),
]
USUAL = ["f16", "bf16", "f32", "f64", "f80", "f128"]
FLOATS = SMALL + USUAL
NUMBERS = INTEGERS + FLOATS
COMPLEX = [f"complex<{part}>" for part in ["f8E4M3FN", *USUAL]]
# What stands before a vector's element type. None is a scalar.
SHAPES = [None, "", "3x", "2x2x"]
WORKGROUP = "#gpu.address_space<workgroup>"


@dataclass(frozen=True)
class Case:
    """A few lines of a kernel, which define $r, with a result of each type in `results`.

    $0, $1, ... are values of the types in `operands`, and any other $name is the case's own.
    $m is a buffer, if `buffer` says which: "input", "region", "atomic" or "workgroup", and then
    its shape. %t is the thread's id.
    """

    op: str
    variant: str
    types: tuple[str, ...]
    shape: str | None
    text: str
    operands: tuple[str, ...] = ()
    results: tuple[str, ...] = ()
    buffer: tuple[str, str] | None = None

    @property
    def name(self) -> str:
        op = f"{self.op}:{self.variant}" if self.variant else self.op
        return f"{op} {','.join(self.types)} {self.form}"

    @property
    def form(self) -> str:
        return "scalar" if self.shape is None else f"{self.shape.count('x')}-D"


def make(op, types, shape, syntax, operands=(), results=(), *, variant="", buffer=None, before=""):
    bound = f"$r:{len(results)} = " if results else ""
    text = f"{before}\n{bound}{op} {syntax}".strip()
    types = tuple(types.split(","))
    return Case(op, variant, types, shape, text, tuple(operands), tuple(results), buffer)


def shaped(shape: str | None, element: str) -> str:
    return element if shape is None else f"vector<{shape}{element}>"


def bits(element: str) -> int:
    return 64 if element == "index" else int(re.search(r"\d+", element)[0])


def one(element: str) -> str:
    return "1.0" if element in FLOATS else "1"


def values(count: int) -> str:
    return ", ".join(f"${number}" for number in range(count))


# The ops whose operands and result all have one type: dialect, types, operands, names.
UNIFORM = [
    ("arith", INTEGERS, 2, "addi andi ceildivsi ceildivui divsi divui floordivsi maxsi maxui"),
    ("arith", INTEGERS, 2, "minsi minui muli ori remsi remui shli shrsi shrui subi xori"),
    ("arith", FLOATS, 1, "negf"),
    ("arith", FLOATS, 2, "addf divf maximumf maxnumf minimumf minnumf mulf remf subf"),
    ("math", INTEGERS, 1, "absi ctlz ctpop cttz"),
    ("math", INTEGERS, 2, "ipowi"),
    ("math", FLOATS, 1, "absf acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp"),
    ("math", FLOATS, 1, "exp2 expm1 floor log log10 log1p log2 round roundeven rsqrt sin sinh"),
    ("math", FLOATS, 1, "sqrt tan tanh trunc"),
    ("math", FLOATS, 2, "atan2 copysign powf"),
    ("math", FLOATS, 3, "fma"),
]


def elementwise(shape: str | None) -> Iterator[Case]:
    truth = shaped(shape, "i1")
    for dialect, elements, count, names in UNIFORM:
        for name, e in product(names.split(), elements):
            t = shaped(shape, e)
            yield make(f"{dialect}.{name}", e, shape, f"{values(count)} : {t}", [t] * count, [t])
    for e in NUMBERS:
        t = shaped(shape, e)
        literal = one(e) if shape is None else f"dense<{one(e)}>"
        yield make("arith.constant", e, shape, f"{literal} : {t}", [], [t])
        yield make("arith.select", e, shape, f"$0, $1, $2 : {truth}, {t}", [truth, t, t], [t])
    for e in INTEGERS:
        t = shaped(shape, e)
        yield make("arith.cmpi", e, shape, f"slt, $0, $1 : {t}", [t, t], [truth])
        yield make("arith.addui_extended", e, shape, f"$0, $1 : {t}, {truth}", [t, t], [t, truth])
        for op in ("arith.mulsi_extended", "arith.mului_extended"):
            yield make(op, e, shape, f"$0, $1 : {t}", [t, t], [t, t])
    for e in FLOATS:
        t = shaped(shape, e)
        yield make("arith.cmpf", e, shape, f"ult, $0, $1 : {t}", [t, t], [truth])
        yield make("math.clampf", e, shape, f"$0 to [$1, $2] : {t}", [t] * 3, [t])
        yield make("math.sincos", e, shape, f"$0 : {t}", [t], [t, t])
        for name in ("isfinite", "isinf", "isnan", "isnormal"):
            yield make(f"math.{name}", e, shape, f"$0 : {t}", [t], [truth])
        for power in INTEGERS if e == "f32" else ["i32", "i64"]:
            n = shaped(shape, power)
            yield make("math.fpowi", f"{e},{power}", shape, f"$0, $1 : {t}, {n}", [t, n], [t])


def casts(shape: str | None) -> Iterator[Case]:
    def cast(names: str, source: str, target: str, mode: str = "") -> Iterator[Case]:
        a, b = shaped(shape, source), shaped(shape, target)
        for name in names.split():
            syntax = f"$0 {mode} : {a} to {b}"
            yield make(f"arith.{name}", f"{source},{target}", shape, syntax, [a], [b], variant=mode)

    for narrow, wide in combinations(SIZED, 2):
        yield from cast("extsi extui", narrow, wide)
        yield from cast("trunci", wide, narrow)
    for integer in SIZED:
        yield from cast("index_cast index_castui", integer, "index")
        yield from cast("index_cast index_castui", "index", integer)
    for integer, real in [*product(SIZED, USUAL), *product(["i32"], SMALL)]:
        yield from cast("sitofp uitofp", integer, real)
        yield from cast("fptosi fptoui", real, integer)
    for narrow, wide in [*combinations(USUAL, 2), *product(SMALL, ["f32"])]:
        if bits(narrow) < bits(wide):
            yield from cast("extf", narrow, wide)
            yield from cast("truncf", wide, narrow)
    for wide, narrow in ("f64", "f32"), ("f32", "f16"), ("f32", "bf16"):
        for mode in ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"):
            yield from cast("truncf", wide, narrow, mode)
    for real in FLOATS:
        yield from cast("bitcast", real, f"i{bits(real)}")
        yield from cast("bitcast", f"i{bits(real)}", real)
    for narrow, scale in product(["f4E2M1FN", "f16"], ["f8E8M0FNU", "f32"]):
        s = shaped(shape, scale)
        for name, source, target in ("extf", narrow, "f32"), ("truncf", "f32", narrow):
            a, b = shaped(shape, source), shaped(shape, target)
            types, syntax = f"{source},{scale},{target}", f"$0, $1 : {a}, {s} to {b}"
            yield make(f"arith.scaling_{name}", types, shape, syntax, [a, s], [b])


def complex_numbers() -> Iterator[Case]:
    for t in COMPLEX:
        part = t.removeprefix("complex<").removesuffix(">")
        word = f"i{2 * bits(part)}"
        for names, operands, result in [
            ("conj cos exp expm1 log log1p neg rsqrt sign sin sqrt tan tanh", [t], t),
            ("add atan2 div mul pow sub", [t, t], t),
            ("abs angle im re", [t], part),
            ("eq neq", [t, t], "i1"),
            ("create", [part, part], t),
        ]:
            for name in names.split():
                syntax = f"{values(len(operands))} : {t}"
                yield make(f"complex.{name}", part, None, syntax, operands, [result])
        yield make("complex.constant", part, None, f"[1.0 : {part}, 2.0 : {part}] : {t}", [], [t])
        yield make("complex.powi", part, None, f"$0, $1 : {t}, i32", [t, "i32"], [t])
        for a, b, way in (t, word, "from"), (word, t, "to"):
            yield make("complex.bitcast", part, None, f"$0 : {a} to {b}", [a], [b], variant=way)
        yield make("arith.select", t, None, f"$0, $1, $2 : {t}", ["i1", t, t], [t])


def indices() -> Iterator[Case]:
    two = ["index", "index"]
    names = "add and ceildivs ceildivu divs divu floordivs maxs maxu mins minu mul or rems remu"
    for name in f"{names} shl shrs shru sub xor".split():
        yield make(f"index.{name}", "index", None, "$0, $1", two, ["index"])
    yield make("index.cmp", "index", None, "ult($0, $1)", two, ["i1"])
    yield make("index.constant", "index", None, "7", [], ["index"])
    yield make("index.bool.constant", "i1", None, "true", [], ["i1"])
    yield make("index.sizeof", "index", None, "", [], ["index"])
    for op, integer in product(["index.casts", "index.castu"], SIZED):
        for a, b in ("index", integer), (integer, "index"):
            yield make(op, f"{a},{b}", None, f"$0 : {a} to {b}", [a], [b])


def vector_moves(e: str) -> Iterator[Case]:
    """The ops that only rearrange elements."""
    for shape, twice, count in ("2x", "4x", 2), ("2x2x", "2x4x", 4):
        t, wide, flat = shaped(shape, e), shaped(twice, e), shaped(f"{count}x1x", e)
        rank = shape.count("x")
        ones, zeros = str([1] * rank), str([0] * rank)
        sliced = f"offsets = {zeros}, strides = {ones}"
        anywhere = ", ".join(["0"] * (rank - 1) + ["$0"])
        for name, syntax, operands, results in [
            ("broadcast", f"$0 : {e} to {t}", [e], [t]),
            ("deinterleave", f"$0 : {wide} -> {t}", [wide], [t, t]),
            ("interleave", f"$0, $1 : {t} -> {wide}", [t, t], [wide]),
            ("extract", f"$0{ones} : {e} from {t}", [t], [e]),
            ("extract:dynamic", f"$1[{anywhere}] : {e} from {t}", ["index", t], [e]),
            ("insert", f"$0, $1{ones} : {e} into {t}", [e, t], [t]),
            ("insert:dynamic", f"$1, $2[{anywhere}] : {e} into {t}", ["index", e, t], [t]),
            (
                "extract_strided_slice",
                f"$0 {{{sliced}, sizes = {[2] * rank}}} : {wide} to {t}",
                [wide],
                [t],
            ),
            ("insert_strided_slice", f"$0, $1 {{{sliced}}} : {t} into {wide}", [t, wide], [wide]),
            ("from_elements", f"{values(count)} : {t}", [e] * count, [t]),
            ("to_elements", f"$0 : {t}", [t], [e] * count),
            ("shape_cast", f"$0 : {t} to {flat}", [t], [flat]),
            ("shuffle", f"$0, $1 [3, 0] : {t}, {t}", [t, t], [t]),
        ]:
            op, _, variant = name.partition(":")
            yield make(f"vector.{op}", e, shape, syntax, operands, results, variant=variant)
        if e != "index":
            packed = shaped(shape[:-2] + "1x", f"i{2 * bits(e)}")
            yield make("vector.bitcast", e, shape, f"$0 : {t} to {packed}", [t], [packed])
    row, t = shaped("2x", e), shaped("2x2x", e)
    yield make("vector.transpose", e, "2x2x", f"$0, [1, 0] : {t} to {t}", [t], [t])
    syntax = f"$1[$0] : {row} from {t}"
    yield make("vector.extract", e, "2x2x", syntax, ["index", t], [row], variant="row")
    syntax = f"$1, $2[$0] : {row} into {t}"
    yield make("vector.insert", e, "2x2x", syntax, ["index", row, t], [t], variant="row")


def vector_sums(e: str) -> Iterator[Case]:
    row, t = shaped("2x", e), shaped("2x2x", e)
    kinds = "minnumf maxnumf minimumf maximumf"
    kinds = kinds if e in FLOATS else "minui minsi maxui maxsi and or xor"
    for kind in ["add", "mul", *kinds.split()]:
        reduction = f"<{kind}>, $0, $1 : {row} into {e}"
        masked = f"$2 {{ vector.reduction {reduction} }} : vector<2xi1> -> {e}"
        scan = f"<{kind}>, $0, $1 {{inclusive = true, reduction_dim = 1}} : {t}, {row}"
        product_ = f"$0, $1, $2 {{kind = #vector.kind<{kind}>}} : {row}, {row}"
        for name, shape, syntax, operands, results in [
            ("reduction", "2x", reduction, [row, e], [e]),
            ("mask", "2x", masked, [row, e, "vector<2xi1>"], [e]),
            ("multi_reduction", "2x2x", f"<{kind}>, $0, $1 [1] : {t} to {row}", [t, row], [row]),
            ("scan", "2x2x", scan, [t, row], [t, row]),
            ("outerproduct", "2x2x", product_, [row, row, t], [t]),
        ]:
            yield make(f"vector.{name}", e, shape, syntax, operands, results, variant=kind)
    if e in FLOATS:
        for shape, v in ("2x", row), ("2x2x", t):
            yield make("vector.fma", e, shape, f"$0, $1, $2 : {v}", [v] * 3, [v])
    if e == "index":
        return
    for shape, loops, maps, kinds, a, c in [
        ("2x", "k", ["k", "k", ""], '"reduction"', row, e),
        ("2x2x", "i, j, k", ["i, k", "k, j", "i, j"], '"parallel", "parallel", "reduction"', t, t),
    ]:
        maps = ", ".join(f"affine_map<({loops}) -> ({each})>" for each in maps)
        traits = f"{{indexing_maps = [{maps}], iterator_types = [{kinds}]}}"
        syntax = f"{traits} $0, $1, $2 : {a}, {a} into {c}"
        yield make("vector.contract", e, shape, syntax, [a, a, c], [c])


def vector_others() -> Iterator[Case]:
    for shape, rank in ("3x", 1), ("2x2x", 2):
        mask = shaped(shape, "i1")
        yield make("vector.constant_mask", "i1", shape, f"{[1] * rank} : {mask}", [], [mask])
        syntax = f"{values(rank)} : {mask}"
        yield make("vector.create_mask", "i1", shape, syntax, ["index"] * rank, [mask])
    yield make("vector.step", "index", "3x", ": vector<3xindex>", [], ["vector<3xindex>"])
    yield make("vector.vscale", "index", None, "", [], ["index"])
    yield make("vector.print", "f32", None, "$0 : f32", ["f32"])


def vector_accesses(e: str) -> Iterator[Case]:
    m = f"memref<32x4x{e}>"
    for shape, rank in ("2x", 1), ("2x2x", 2):
        t, mask, offsets = (shaped(shape, each) for each in (e, "i1", "i32"))
        at = "$m[%t, %c1]" if rank == 1 else "$m[%c1, %c1]"
        for name, syntax, operands in [
            ("load", f"{at} : {m}, {t}", []),
            ("store", f"$0, {at} : {m}, {t}", [t]),
            ("maskedload", f"{at}, $0, $1 : {m}, {mask}, {t} into {t}", [mask, t]),
            ("maskedstore", f"{at}, $0, $1 : {m}, {mask}, {t}", [mask, t]),
            ("expandload", f"{at}, $0, $1 : {m}, {mask}, {t} into {t}", [mask, t]),
            ("compressstore", f"{at}, $0, $1 : {m}, {mask}, {t}", [mask, t]),
            (
                "gather",
                f"{at}[$0], $1, $2 : {m}, {offsets}, {mask}, {t} into {t}",
                [offsets, mask, t],
            ),
            ("scatter", f"{at}[$0], $1, $2 : {m}, {offsets}, {mask}, {t}", [offsets, mask, t]),
            ("transfer_read", f"$m[%t, %t], $0 : {m}, {t}", [e]),
            ("transfer_write", f"$0, $m[%t, %t] : {t}, {m}", [t]),
        ]:
            reads = name.endswith(("load", "gather", "read"))
            buffer = ("input" if reads else "region", f"32x4x{e}")
            yield make(f"vector.{name}", e, shape, syntax, operands, [t] * reads, buffer=buffer)


def atomics(e: str) -> Iterator[Case]:
    if e == "index":
        return
    kinds = "addf mulf maximumf minimumf maxnumf minnumf"
    kinds = kinds if e in FLOATS else "addi muli maxs maxu mins minu andi ori xori"
    for place in ("atomic", "workgroup", "private"):
        m = f"memref<32x{e}, {WORKGROUP}>" if place == "workgroup" else f"memref<32x{e}>"
        where = {"buffer": (place, f"32x{e}")}
        if place == "private":
            where = {"before": f"$m = memref.alloca() : {m}\nmemref.store $0, $m[%c1] : {m}"}
        for kind in ["assign", *kinds.split()]:
            syntax = f"{kind} $0, $m[%t] : ({e}, {m}) -> {e}"
            variant = f"{place}:{kind}"
            yield make("memref.atomic_rmw", e, None, syntax, [e], [e], variant=variant, **where)
        body = f"^bb0($old: {e}): $new = arith.sub{'f' if e in FLOATS else 'i'} $0, $old : {e}"
        syntax = f"$m[%t] : {m} {{ {body} memref.atomic_yield $new : {e} }}"
        yield make("memref.generic_atomic_rmw", e, None, syntax, [e], [e], variant=place, **where)


def accesses(e: str, shape: str | None) -> Iterator[Case]:
    t = shaped(shape, e)
    m, shared = f"memref<4x{t}>", f"memref<32x{t}, {WORKGROUP}>"
    some = "$i = arith.andi %t, %c1 : index"
    own = f"{some}\n$m = memref.alloca() : {m}\nmemref.store $0, $m[%c1] : {m}"
    where = {"variant": "private", "before": own}
    yield make("memref.load", e, shape, f"$m[$i] : {m}", [t], [t], **where)
    where = {"variant": "workgroup", "buffer": ("workgroup", f"32x{t}")}
    before = f"memref.store $0, $m[%t] : {shared}"
    yield make("memref.load", e, shape, f"$m[%c1] : {shared}", [t], [t], before=before, **where)
    yield make("ub.poison", e, shape, f": {t}", [], [t])


def buffers(e: str) -> Iterator[Case]:
    """The ops that make or measure a buffer. Each case then reads through what it made."""
    m, small = f"memref<32x4x{e}>", f"memref<4x{e}>"
    row = f"memref<4x{e}, strided<[1], offset: ?>>"
    turned = f"memref<4x32x{e}, strided<[1, 4]>>"
    shared = f"memref<?xi8, {WORKGROUP}>"
    for op, syntax, result, at in [
        ("subview", f"$m[%t, 0] [1, 4] [1, 1] : {m} to", row, "%c1"),
        ("cast", f"$m : {m} to", f"memref<?x?x{e}>", "%t, %t"),
        ("transpose", f"$m (i, j) -> (j, i) : {m} to", turned, "%c1, %t"),
        ("collapse_shape", f"$m [[0, 1]] : {m} into", f"memref<128x{e}>", "%t"),
        (
            "expand_shape",
            f"$m [[0], [1, 2]] output_shape [32, 2, 2] : {m} into",
            f"memref<32x2x2x{e}>",
            "%t, %c1, %c1",
        ),
        ("view", "$m[%t][] : memref<256xi8> to", small, "%c1"),
    ]:
        text = f"$v = memref.{op} {syntax} {result}\n$r = memref.load $v[{at}] : {result}"
        buffer = ("input", "256xi8" if op == "view" else f"32x4x{e}")
        yield Case(f"memref.{op}", "", (e,), None, text, (), (e,), buffer)
    text = f"$v = memref.alloca() : {m}\nmemref.copy $m, $v : {m} to {m}\n"
    text += f"$r = memref.load $v[%t, %c1] : {m}"
    yield Case("memref.copy", "", (e,), None, text, (), (e,), ("input", f"32x4x{e}"))
    view = f"memref<32x{e}, {WORKGROUP}>"
    text = f"$b = gpu.dynamic_shared_memory : {shared}\n"
    text += f"$v = memref.view $b[%c0][] : {shared} to {view}\n$r = memref.load $v[%t] : {view}"
    yield Case("gpu.dynamic_shared_memory", "", (e,), None, text, (), (e,))
    text = f"$v = memref.get_global @table_{re.sub('[<>]', '', e)} : memref<32x{e}>\n"
    text += f"$r = memref.load $v[%t] : memref<32x{e}>"
    yield Case("memref.get_global", "", (e,), None, text, (), (e,))


def threads() -> Iterator[Case]:
    for name, axis in product(
        ["thread_id", "block_id", "global_id", "block_dim", "grid_dim"], "xyz"
    ):
        yield make(f"gpu.{name}", "index", None, axis, [], ["index"], variant=axis)
    yield make("gpu.lane_id", "index", None, "", [], ["index"])
    yield make("gpu.barrier", "index", None, "")
    for op, syntax in ("memref.dim", "$m, %c0"), ("memref.rank", "$m"):
        syntax += " : memref<?xf32>"
        yield make(op, "index", None, syntax, [], ["index"], buffer=("input", "?xf32"))
    for e, shape in product([*SIZED, *FLOATS], [None, "3x"]):
        t = shaped(shape, e)
        for mode in ["xor", "up", "down", "idx"] if e in ("i32", "f64") else ["xor"]:
            syntax, operands = f"{mode} $0, $1, $2 : {t}", [t, "i32", "i32"]
            yield make("gpu.shuffle", e, shape, syntax, operands, [t, "i1"], variant=mode)
    for e in NUMBERS:
        code = "%f" if e in FLOATS else "%lld" if bits(e) > 32 else "%d"
        yield make("gpu.printf", e, None, f'"{code}", $0 : {e}', [e])


def generate() -> Iterator[Case]:
    for shape in SHAPES:
        yield from elementwise(shape)
        yield from casts(shape)
    yield from complex_numbers()
    yield from indices()
    for family in (vector_moves, vector_sums, vector_accesses, atomics):
        for e in NUMBERS:
            yield from family(e)
    yield from vector_others()
    for e, shape in [*product(NUMBERS, SHAPES), *product(COMPLEX, [None])]:
        yield from accesses(e, shape)
    for e in NUMBERS + COMPLEX:
        yield from buffers(e)
    yield from threads()
    # No buffer can hold this type, so a kernel can only make it.
    yield Case(
        "arith.truncf", "", ("f32", "tf32"), None, "$r = arith.truncf $0 : f32 to tf32", ("f32",)
    )
