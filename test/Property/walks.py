"""Host loops that read and write part of a buffer, for programs.py.

Only the elements that such a loop can touch are brought back from a device, so its indices are
a loop's counter, or something that could be mistaken for one.
"""

from collections.abc import Sequence
from random import Random

from fragments import SUM, Fragments, mix
from machine import Buffer, OutOfBounds, Unspecified
from model import Assign, Body, Const, Expr, For, If, Load, Store, Thread, Var, While, binary, test

# The compiler cannot see that it is 0.
ZERO = Var("zero")


def make_walk(rng: Random, buffer: Var, shape: Sequence[int], vectors: bool, writes: bool) -> Body:
    """Gives a loop that stays inside the buffer whatever it holds, and mixes what it reads."""
    while True:
        body, memory = attempt(rng, buffer, shape, vectors, writes), Buffer.dense(shape)
        try:
            Thread({buffer.name: memory, ZERO.name: 0, SUM.name: 0}, on_host=True).finish(body)
        except (OutOfBounds, Unspecified):
            continue
        if memory.memory.log:
            return body


def attempt(rng: Random, buffer: Var, shape: Sequence[int], vectors: bool, writes: bool) -> Body:
    def number(value: int) -> Expr:
        return ZERO + value if rng.random() < 0.3 else Const(value)

    dim, k, j, at = rng.randrange(len(shape)), Var("k"), Var("j"), Var("at")
    size, others = shape[dim], [number(rng.randrange(size)) for size in shape]
    lanes = rng.choice([1, 2, 4]) if vectors and dim == len(shape) - 1 else 1
    reads = not writes or rng.random() < 0.5

    def indices(index: Expr) -> tuple[Expr, ...]:
        return (*others[:dim], index, *others[dim + 1 :])

    def access(index: Expr, lanes: int = lanes) -> Body:
        read = mix(Load(buffer, indices(index), lanes) if reads else 1)
        return (read, Store(buffer, indices(index), SUM, lanes))[: 1 + writes]

    start = rng.randrange(size)
    first, end = number(start), number(start + rng.randint(1, 6))

    def loop(*body: object) -> For:
        kind = rng.choice(["signed", "signed", "signed", "unsigned"])
        return For(k, first, end, Const(rng.choice([1, 1, 2])), body, kind)

    advance = Assign(at, rng.choice([at + 3, at - 1, at + k, k + 5, number(rng.randrange(size))]))
    chase = Assign(at, binary("remui", k + Load(buffer, indices(at)), size))
    moved = rng.choice([k + 1, k - 1, k + ZERO + 2, k * 2, number(size - 1) - k])
    inner = rng.choice([(k, k + 3), (Const(0), k), (k - 2, end), (first, k + 2)])
    forms = [
        (loop(*access(k)),),
        (loop(*access(k)),),
        (loop(*access(moved)),),
        (loop(*access(k), *access(moved)),),
        (loop(*access(first)),),
        access(first),
        (Assign(at, first), loop(*access(at), advance)),
        (Assign(at, first), loop(*access(at), advance)),
        (Assign(at, first), loop(advance), *access(at)),
        (Assign(at, first), loop(*access(at, 1), chase)),
        (loop(For(j, *inner, Const(1), access(j))),),
        (loop(If(test("ne", binary("andi", k, 1), ZERO), access(k))),),
        (Assign(at, first), While(test("slt", at, end), (*access(at), Assign(at, at + 2)))),
        (loop(*Fragments(rng, "index", [k], [ZERO], access).make()),),
    ]
    return rng.choice(forms)
