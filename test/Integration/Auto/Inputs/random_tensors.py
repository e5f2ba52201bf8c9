"""Prints cases for compare.py: random graphs of linalg ops on tensors.

    random_tensors.py SEED COUNT

Every element is a small integer, so that sums are exact in any order.
"""

import math
import random
import sys
from dataclasses import dataclass

SIZES = [1, 2, 3, 5, 16, 24, 40, 72]
MAX_ELEMENTS = 30_000


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: tuple[int, ...]
    # No element is larger.
    bound: int = 8


class Graph:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.lines: list[str] = []
        # The compiler does not know these sizes.
        self.hidden = set(rng.sample(SIZES[1:], rng.choice([0, 0, 1, 3])))

    def value(self, text: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def spell(self, shape, kind="tensor", element="f32") -> str:
        sizes = "".join("?x" if size in self.hidden else f"{size}x" for size in shape)
        return f"{kind}<{sizes}{element}>"

    def size(self, size: int) -> str:
        return f"%n{size}" if size in self.hidden else str(size)

    def typed(self, *tensors: Tensor) -> str:
        types = ", ".join(self.spell(each.shape) for each in tensors)
        return f"{', '.join(each.name for each in tensors)} : {types}"

    def view(self, shape) -> tuple[str, str]:
        """A new buffer of numbers, flat and in this shape."""
        count = self.value(f"arith.constant {math.prod(shape)} : index")
        flat = self.value(f"call @floats({count}) : (index) -> !floats")
        strides = [str(math.prod(shape[dim + 1 :])) for dim in range(len(shape))]
        for dim in range(len(shape)):
            if self.hidden & set(shape[dim + 1 :]):
                strides[dim] = self.value(f"arith.constant {strides[dim]} : index")
                strides[dim] = self.value(f"call @opaque({strides[dim]}) : (index) -> index")
        layout = f"sizes: [{', '.join(map(self.size, shape))}], strides: [{', '.join(strides)}]"
        types = f"!floats to {self.spell(shape, 'memref')}"
        return flat, self.value(
            f"memref.reinterpret_cast {flat} to offset: [0], {layout} : {types}"
        )

    def given(self, *shape: int) -> Tensor:
        types = f"{self.spell(shape, 'memref')} to {self.spell(shape)}"
        buffer = self.view(shape)[1]
        return Tensor(self.value(f"bufferization.to_tensor {buffer} restrict : {types}"), shape)

    def show(self, tensor: Tensor) -> None:
        flat, buffer = self.view(tensor.shape)
        types = f"({self.spell(tensor.shape)}, {self.spell(tensor.shape, 'memref')}) -> ()"
        operands = f"{tensor.name} in writable {buffer}"
        self.lines += [
            f"bufferization.materialize_in_destination {operands} : {types}",
            f"call @show_floats({flat}) : (!floats) -> ()",
        ]

    def empty(self, shape) -> Tensor:
        sizes = ", ".join(f"%n{size}" for size in shape if size in self.hidden)
        return Tensor(self.value(f"tensor.empty({sizes}) : {self.spell(shape)}"), tuple(shape))

    def filled(self, shape, number: int) -> Tensor:
        scalar, empty = self.value(f"arith.constant {number}.0 : f32"), self.empty(shape)
        text = f"ins({scalar} : f32) outs({self.typed(empty)}) -> {self.spell(shape)}"
        return Tensor(self.value(f"linalg.fill {text}"), empty.shape)

    def generic(self, inputs, output, rank, body, bound, reduced=()) -> Tensor:
        """`inputs` and `output` pair a tensor with its indices. `body` gives %r of %a0, %a1..."""
        loops = ", ".join(f"d{dim}" for dim in range(rank))
        operands = [*inputs, output]
        maps = ", ".join(f"affine_map<({loops}) -> ({', '.join(at)})>" for _, at in operands)
        kinds = ", ".join('"reduction"' if dim in reduced else '"parallel"' for dim in range(rank))
        arguments = ", ".join(f"%a{number}: f32" for number in range(len(operands)))
        name = self.value(
            f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} "
            f"ins({self.typed(*(each for each, _ in inputs))}) outs({self.typed(output[0])}) "
            f"{{ ^bb0({arguments}): {body} linalg.yield %r : f32 }} "
            f"-> {self.spell(output[0].shape)}"
        )
        return Tensor(name, output[0].shape, bound)

    def map(self, inputs, shape, body, bound) -> Tensor:
        first = inputs[0][0]
        output = first if first.shape == shape and self.rng.random() < 0.2 else self.empty(shape)
        return self.generic(inputs, (output, own(shape)), len(shape), body, bound)

    def shrink(self, x: Tensor) -> Tensor:
        body = "%m = arith.constant 7.0 : f32 %q = arith.remf %a0, %m : f32 "
        body += "%r = arith.addf %q, %m : f32"
        return self.map([(x, own(x.shape))], x.shape, body, 14)

    def combine(self, x: Tensor, other: Tensor, at) -> Tensor:
        op = self.rng.choice(["addf", "subf", "maximumf"])
        body = f"%r = arith.{op} %a0, %a1 : f32"
        return self.map([(x, own(x.shape)), (other, at)], x.shape, body, x.bound + other.bound)

    def bias(self, x: Tensor) -> Tensor:
        dim = self.rng.randrange(len(x.shape))
        ones = self.rng.choice([0, len(x.shape) - 1 - dim])
        return self.combine(x, self.given(x.shape[dim], *[1] * ones), [f"d{dim}", *["0"] * ones])

    def mask(self, x: Tensor) -> Tensor:
        """Combines it with a computed tensor that has size 1 in some dimensions."""
        shape = [self.rng.choice([1, size]) for size in x.shape]
        at = [f"d{dim}" if size > 1 else "0" for dim, size in enumerate(shape)]
        return self.normalize(self.combine(x, self.shrink(self.given(*shape)), at))

    def square(self, x: Tensor) -> Tensor:
        body = "%i = linalg.index 0 : index %j = arith.index_cast %i : index to i32 "
        body += "%f = arith.sitofp %j : i32 to f32 %s = arith.mulf %a0, %a1 : f32 "
        body += "%r = arith.addf %s, %f : f32"
        return self.map([(x, own(x.shape))] * 2, x.shape, body, x.bound**2 + x.shape[0])

    def transpose(self, x: Tensor, order=None) -> Tensor:
        order = order or self.rng.sample(range(len(x.shape)), len(x.shape))
        empty = self.empty([x.shape[dim] for dim in order])
        text = f"ins({self.typed(x)}) outs({self.typed(empty)}) permutation = {order}"
        return Tensor(self.value(f"linalg.transpose {text}"), empty.shape, x.bound)

    def regroup(self, x: Tensor, shape, groups) -> Tensor:
        types = f"{self.spell(x.shape)} into {self.spell(shape)}"
        text = f"collapse_shape {x.name} {groups} : {types}"
        if len(shape) > len(x.shape):
            sizes = ", ".join(map(self.size, shape))
            text = f"expand_shape {x.name} {groups} output_shape [{sizes}] : {types}"
        return Tensor(self.value(f"tensor.{text}"), tuple(shape), x.bound)

    def normalize(self, x: Tensor) -> Tensor:
        """Reduces a dimension, mostly the last, and combines each element with its total."""
        rank = len(x.shape)
        dim = self.rng.choice([rank - 1] * 4 + [0])
        keeps = self.rng.random() < 0.5
        shape = [*x.shape[:dim], *[1] * keeps, *x.shape[dim + 1 :]]
        at = [*own(x.shape)[:dim], *["0"] * keeps, *own(x.shape)[dim + 1 :]]
        body = f"%r = arith.{self.rng.choice(['addf', 'maximumf'])} %a0, %a1 : f32"
        first = self.filled(shape, -3) if self.rng.random() < 0.8 else self.given(*shape)
        bound = x.bound * x.shape[dim] + 8
        total = self.generic([(x, own(x.shape))], (first, at), rank, body, bound, [dim])
        if self.rng.random() < 0.5:
            total = self.shrink(total)
        if not keeps and dim == rank - 1 and self.rng.random() < 0.5:
            groups = [[each] for each in range(rank - 2)] + [[rank - 2, rank - 1]]
            total, at = self.regroup(total, [*shape, 1], groups), [*at, "0"]
        return self.combine(x, total, at)

    def repeat(self, x: Tensor) -> Tensor:
        """Carries two tensors round a loop, whose branches may pass either on."""
        rng, type = self.rng, self.spell(x.shape)
        other, name = rng.choice([x, self.given(*x.shape)]), f"%loop{len(self.lines)}"
        zero, one, end = (
            self.value(f"arith.constant {n} : index") for n in (0, 1, rng.randint(0, 3))
        )
        end = self.value(f"func.call @opaque({end}) : (index) -> index")
        count, first, second = (f"{name}.{part}" for part in ("i", "a", "b"))
        both, is_while = f"{first} = {x.name}, {second} = {other.name}", rng.random() < 0.5
        if is_while:
            types = f"{type}, {type}, index"
            self.lines.append(
                f"{name}:3 = scf.while ({both}, {count} = {zero}) : ({types}) -> ({types}) {{"
            )
            more = self.value(f"arith.cmpi slt, {count}, {end} : index")
            self.lines.append(
                f"scf.condition({more}) {first}, {second}, {count} : {types}\n}} do {{"
            )
            self.lines.append(f"^bb0({first}: {type}, {second}: {type}, {count}: index):")
        else:
            head = f"{count} = {zero} to {end} step {one} iter_args({both})"
            self.lines.append(f"{name}:2 = scf.for {head} -> ({type}, {type}) {{")
        known = [Tensor(each, x.shape, max(x.bound, 14)) for each in (first, second, x.name)]
        is_first, branch = self.value(f"arith.cmpi eq, {count}, {zero} : index"), f"{name}.c"
        for opening in f"{branch} = scf.if {is_first} -> {type} {{", "} else {":
            self.lines.append(opening)
            given = rng.choice(known)
            self.lines.append(
                f"scf.yield {self.typed(rng.choice([self.shrink, lambda t: t])(given))}"
            )
        self.lines.append("}")
        known.append(Tensor(branch, x.shape, known[0].bound))
        known.append(self.shrink(self.combine(known[-1], rng.choice(known), own(x.shape))))
        names, types = self.typed(*rng.choices(known, k=2)).split(" : ")
        if is_while:
            names += ", " + self.value(f"arith.addi {count}, {one} : index")
        self.lines.append(f"scf.yield {names} : {types}{', index' * is_while}\n}}")
        results = [Tensor(f"{name}#{number}", x.shape, known[0].bound) for number in (0, 1)]
        return self.combine(*results, own(x.shape)) if rng.random() < 0.5 else results[0]

    def start(self, shape) -> Tensor:
        """What a contraction adds to."""
        choice, dim = self.rng.random(), self.rng.randrange(len(shape))
        if choice < 0.7:
            return self.filled(shape, 0) if choice < 0.5 else self.given(*shape)
        others = [each for each in range(len(shape)) if each != dim]
        text = f"ins({self.typed(self.given(shape[dim]))}) outs({self.typed(self.empty(shape))})"
        return Tensor(self.value(f"linalg.broadcast {text} dimensions = {others}"), tuple(shape))

    def contract(self, name: str, x: Tensor, weights: Tensor, shape, terms: int) -> Tensor:
        text = f"ins({self.typed(x, weights)}) outs({self.typed(self.start(shape))})"
        result = self.value(f"linalg.{name} {text} -> {self.spell(shape)}")
        return Tensor(result, tuple(shape), x.bound * weights.bound * terms + 8)

    def multiply(self, x: Tensor) -> Tensor:
        joined = x.shape[0] * x.shape[1]
        if len(x.shape) == 4 or (len(x.shape) == 3 and self.rng.random() < 0.4):
            if self.hidden & {joined, *x.shape[:2]}:
                return x
            groups = [[0, 1], *([dim] for dim in range(2, len(x.shape)))]
            result = self.multiply(self.regroup(x, [joined, *x.shape[2:]], groups))
            return self.regroup(result, [*x.shape[:2], *result.shape[1:]], groups)
        *batch, rows, terms = x.shape
        columns = self.rng.choice(SIZES[3:])
        weights = self.given(*batch, terms, columns)
        if self.rng.random() < 0.4:
            order = [*range(len(batch)), len(batch) + 1, len(batch)]
            weights = self.transpose(self.given(*batch, columns, terms), order)
        elif batch and self.rng.random() < 0.5:
            shared = self.given(terms, columns), ["d1", "d2"]
            weights = self.map([shared], weights.shape, "%r = arith.negf %a0 : f32", 8)
        name = "batch_matmul" if batch else "matmul"
        return self.contract(name, x, weights, [*batch, rows, columns], terms)

    def scramble(self, x: Tensor) -> Tensor:
        """Sums over its last dimension, into an output with its dimensions in any order."""
        rank, columns = len(x.shape), self.rng.choice(SIZES[5:])
        if rank != 3:
            return self.multiply(x)
        order = self.rng.sample([0, 1, 3], 3)
        first = self.start([[*x.shape, columns][dim] for dim in order])
        weights = self.given(x.shape[2], x.shape[0], columns), ["d2", "d0", "d3"]
        body = "%p = arith.mulf %a0, %a1 : f32 %r = arith.addf %a2, %p : f32"
        output, bound = (first, [f"d{dim}" for dim in order]), x.bound * 8 * x.shape[2] + 8
        return self.generic([(x, own(x.shape)), weights], output, 4, body, bound, [2])

    def convolve(self, x: Tensor) -> Tensor:
        if len(x.shape) != 4:
            return self.multiply(x)
        is_last = self.rng.random() < 0.5
        channels, plane = (x.shape[3], x.shape[1:3]) if is_last else (x.shape[1], x.shape[2:])
        window, stride = (
            [min(size, self.rng.choice([1, 3])) for size in plane],
            self.rng.randint(1, 2),
        )
        plane = [(size - taken) // stride + 1 for size, taken in zip(plane, window, strict=True)]
        count, name = self.rng.choice([5, 24]), "nhwc_hwcf" if is_last else "nchw_fchw"
        weights = self.given(
            *([*window, channels, count] if is_last else [count, channels, *window])
        )
        shape = [x.shape[0], *([*plane, count] if is_last else [count, *plane])]
        name = f"conv_2d_{name} {{strides = dense<{stride}> : tensor<2xi64>}}"
        return self.contract(name, x, weights, shape, channels * math.prod(window))

    def grow(self) -> list[Tensor]:
        rng = self.rng
        shape = [rng.choice(SIZES[:4]) for _ in range(rng.randint(0, 2))]
        made = [self.given(*shape, rng.choice(SIZES[3:]), rng.choice(SIZES[3:]))]
        steps = [
            self.repeat,
            self.bias,
            self.mask,
            self.square,
            self.transpose,
            self.normalize,
            self.normalize,
        ]
        for _ in range(rng.randint(2, 7)):
            x = made[-1] if made[-1].bound < 2000 else self.shrink(made[-1])
            alike = [each for each in made[:-1] if each.shape == x.shape]
            if alike and rng.random() < 0.2:
                made.append(self.combine(x, rng.choice(alike), own(x.shape)))
            elif math.prod(x.shape) < MAX_ELEMENTS:
                made.append(rng.choice([*steps, self.scramble, self.convolve, self.convolve])(x))
        return [made[-1], *rng.sample(made, rng.random() < 0.3)]


def own(shape) -> list[str]:
    return [f"d{dim}" for dim in range(len(shape))]


def make_case(rng: random.Random, name: str) -> list[str]:
    graph = Graph(rng)
    for size in sorted(graph.hidden):
        known = graph.value(f"arith.constant {size} : index")
        graph.lines.append(f"%n{size} = call @opaque({known}) : (index) -> index")
    for tensor in graph.grow():
        graph.show(tensor)
    return [f"// CASE: {name} launches=?", f"func.func @{name}() {{", *graph.lines, "return }"]


if __name__ == "__main__":
    seed, count = map(int, sys.argv[1:])
    print(f"// Seed {seed}")
    for number in range(count):
        print(*make_case(random.Random(f"{seed} {number}"), f"case{number}"), sep="\n")
