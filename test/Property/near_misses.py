"""Ways to make two threads, or two iterations, only just meet at one element."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random

from fragments import SUM, Fragments, extreme, mix
from machine import DIVISIONS, PREDICATES, SHIFTS, OutOfBounds, Probe, Unspecified
from model import (
    Assign,
    AtomicAdd,
    Barrier,
    Binary,
    Body,
    Cast,
    Compare,
    Const,
    Expr,
    For,
    If,
    Load,
    Node,
    Store,
    Thread,
    Var,
    While,
    Window,
    cast,
    sites,
    test,
    walk,
)

# Indices that may be negative start at MIDDLE, in a buffer of SIZE elements.
MIDDLE, SIZE = 280, 560
FAMILIES = [
    ("addi", "subi", "xori"),
    ("minsi", "maxsi", "minui", "maxui"),
    ("andi", "ori"),
    SHIFTS,
    DIVISIONS,
]


def changes(rng: Random, node: Node, variables: Sequence[Var]) -> list[Node | Body]:
    """What a slip could turn the node into."""
    other = rng.choice(variables)
    match node:
        case Const(number, type):
            return [Const(number + 1, type), Const(number - 1, type)]
        case Var(_, type) if node != SUM:
            return [cast(other, type), node + 1, node - 1]
        case Compare(predicate, a, b):
            # Adding one number to both sides changes nothing, until a side wraps.
            both = rng.choice([other, extreme(rng, a.type)])
            predicates = {"lt": "le", "le": "lt", "gt": "ge", "ge": "gt", "eq": "sle", "ne": "sge"}
            near = predicate[:-2] + predicates[predicate[-2:]]
            words = near, near, rng.choice(PREDICATES)
            return [*(Compare(word, a, b) for word in words), test(predicate, a + both, b + both)]
        case Binary(op, a, _, type):
            ops = [new for family in FAMILIES if op in family for new in family if new != op]
            narrow = cast(cast(node * 64, "i8"), type, False)
            return [a, narrow, *(replace(node, op=new) for new in ops[:3])]
        case Cast(signed=signed):
            return [replace(node, signed=not signed)]
        case Load(lanes=lanes) | Store(lanes=lanes):
            return [replace(node, lanes=lanes + 1)]
        case AtomicAdd(buffer, indices, value):
            return [Store(buffer, indices, value), (node, mix(Load(buffer, indices)))]
        case Window(stride=stride):
            return [replace(node, size=node.size + 1), replace(node, stride=stride + 1)]
        case Barrier():
            sometimes, counter = test("sgt", other, rng.randint(0, 1)), Var("again")
            again = For(counter, Const(0), cast(other, "index"), Const(1), (node,))
            counting = Assign(counter, counter + 1)
            until = While(test("slt", counter, other), (node, counting))
            guarded = [If(sometimes, (node,)), If(sometimes, (mix(1),), (node,))]
            return [(), (), (), again, (Assign(counter, Const(0)), until), *guarded]
        case If(condition, body, otherwise):
            return [body, If(condition, otherwise, body)]
        case For(kind="signed"):
            return [replace(node, kind="unsigned")]
    return []


def mutate(rng: Random, body: Body, variables: Sequence[Var]) -> Body:
    """Makes one small change, but not to a value that only reaches the result."""
    found = list(sites(body))
    weights = [
        0 if node in (SUM, Const(31, "i32")) else 5 if isinstance(node, Barrier | Compare) else 1
        for node, _ in found
    ]
    while True:
        node, put = rng.choices(found, weights)[0]
        if options := changes(rng, node, variables):
            return put(rng.choice(options))


def scatter(rng: Random, type: str, own: Var, parameters: Sequence[Var], write: Callable) -> Body:
    """Each member writes at an index of random arithmetic."""
    uniform = parameters if rng.random() < 0.5 else ()
    return Fragments(rng, type, [own], uniform, lambda at: write(at + MIDDLE)).make()


def edge(
    rng: Random,
    type: str,
    own: Var,
    members: int,
    parameters: Sequence[Var],
    rows: Sequence[dict[str, int]],
    buffer: Var,
) -> Body:
    """Members read at random indices, and one more writes the last of those, or the next.

    `own` counts the members. The write may be relative to an invariant that the reads use.
    """
    uniform = parameters[:2] if rng.random() < 0.6 else ()
    reader = Fragments(rng, type, [own], uniform, lambda at: (mix(Load(buffer, (at + MIDDLE,))),))
    reads = reader.simple() if rng.random() < 0.5 else reader.make()
    used = [node for node in walk(reads) if node in parameters]
    anchor: Expr = cast(rng.choice(used), "index") if used and rng.random() < 0.6 else Const(0)
    distances = set()
    for row in rows:
        probe = Probe(1)
        with suppress(Unspecified, OutOfBounds):
            for number in range(members - 1):
                values = row | {own.name: number, buffer.name: probe, SUM.name: 0}
                Thread(values, iterations_left=40).finish(reads)
            origin = anchor.evaluate(Thread(row))
            if all(0 <= at < SIZE for at in probe.seen[0]):
                distances |= {at - origin for at in probe.seen[0]}
    beyond = rng.random() < 0.15
    ends = min(distances, default=0) - beyond, max(distances, default=0) + beyond
    write = Store(buffer, (anchor + rng.choice(ends),), Const(7, "i32"))
    return (If(test("slt", own, members - 1), reads, (write,)),)
