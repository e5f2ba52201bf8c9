"""Machine integers and memory, as MLIR's documentation defines them, for model.py.

An integer is kept as its signed value, so true is -1.
"""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

BITS = {"i1": 1, "i8": 8, "i16": 16, "i32": 32, "i64": 64, "index": 64}


class Unspecified(Exception):
    """The run has no one right result, or takes too long to find it."""


class OutOfBounds(Exception):
    """The run breaks [in-bounds]."""


class Fault(Exception):
    """A block breaks [workgroup]."""


def wrap(number: int, bits: int) -> int:
    half = 1 << bits - 1
    return (number + half) % (2 * half) - half


def largest(type: str) -> int:
    return (1 << BITS[type] - 1) - 1


def toward_zero(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def upward(a: int, b: int) -> int:
    return -(-a // b)


SIGNED: dict[str, Callable[[int, int], int]] = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "andi": operator.and_,
    "ori": operator.or_,
    "xori": operator.xor,
    "shli": operator.lshift,
    "shrsi": operator.rshift,
    "minsi": min,
    "maxsi": max,
    "divsi": toward_zero,
    "remsi": lambda a, b: a - b * toward_zero(a, b),
    "floordivsi": operator.floordiv,
    "ceildivsi": upward,
}
UNSIGNED: dict[str, Callable[[int, int], int]] = {
    "shrui": operator.rshift,
    "minui": min,
    "maxui": max,
    "divui": operator.floordiv,
    "remui": operator.mod,
    "ceildivui": upward,
}
SHIFTS = ("shli", "shrsi", "shrui")
DIVISIONS = ("divsi", "divui", "remsi", "remui", "floordivsi", "ceildivsi", "ceildivui")
PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")


def calculate(op: str, a: int, b: int, bits: int) -> int:
    if op in SHIFTS and not 0 <= b < bits:
        raise Unspecified
    if op in DIVISIONS and (b == 0 or (op in SIGNED and b == -1 and a == -(1 << bits - 1))):
        raise Unspecified
    if op in SIGNED:
        return wrap(SIGNED[op](a, b), bits)
    return wrap(UNSIGNED[op](a % (1 << bits), b % (1 << bits)), bits)


def compare(predicate: str, a: int, b: int, bits: int) -> bool:
    if predicate[0] == "u":
        a, b = a % (1 << bits), b % (1 << bits)
    return getattr(operator, predicate[-2:])(a, b)


def first_contents(position: int) -> int:
    """What @make, in batches.py, puts in a new buffer."""
    return (position * 37 + 11) % 101 - 5


@dataclass
class Memory:
    """Words of 32 bits, and who touched them: (word, thread, "read", "write" or "atomic")."""

    words: dict[int, int] = field(default_factory=dict)
    log: list[tuple[int, int, str]] = field(default_factory=list)

    def digest(self, size: int) -> int:
        """What @show, in batches.py, prints."""
        total = 0
        for position in range(size):
            total = (total * 31 + self.words.get(position, first_contents(position))) % 2**32
        return wrap(total, 32)


@dataclass
class Buffer:
    """A memref. Its offset, its strides and the width of an element are in words."""

    memory: Memory
    shape: Sequence[int]
    strides: Sequence[int]
    offset: int = 0
    width: int = 1

    @classmethod
    def dense(cls, shape: Sequence[int]) -> "Buffer":
        return cls(Memory(), shape, [math.prod(shape[d + 1 :]) for d in range(len(shape))])

    def locate(self, indices: Sequence[int]) -> int:
        word = self.offset
        for index, size, stride in zip(indices, self.shape, self.strides, strict=True):
            if not 0 <= index < size:
                raise OutOfBounds
            word += index * stride
        return word

    def load(self, indices: Sequence[int], thread: int, kind: str = "read") -> int:
        first, number = self.locate(indices), 0
        for word in reversed(range(first, first + self.width)):
            self.memory.log.append((word, thread, kind))
            number = number << 32 | self.memory.words.get(word, first_contents(word)) % 2**32
        return wrap(number, 32 * self.width)

    def store(self, indices: Sequence[int], number: int, thread: int, kind: str = "write") -> None:
        first = self.locate(indices)
        for part in range(self.width):
            self.memory.log.append((first + part, thread, kind))
            self.memory.words[first + part] = wrap(number >> 32 * part, 32)


class Probe(Buffer):
    """A buffer with no ends. It notes the indices that it is given, so that one can be fitted."""

    def __init__(self, rank: int) -> None:
        super().__init__(Memory(), [2**63] * rank, [2**70] * (rank - 1) + [1])
        self.seen: list[set[int]] = [set() for _ in range(rank)]

    def locate(self, indices: Sequence[int]) -> int:
        for seen, index in zip(self.seen, indices, strict=True):
            seen.add(index)
        return sum(map(operator.mul, indices, self.strides))
