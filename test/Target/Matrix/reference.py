"""What ops give, in Python. A function raises where its op is undefined or not worth a test."""

import cmath
import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import reduce


class Integer(int):
    """A signed value that knows its width."""

    width: int

    @staticmethod
    def make(value: int, width: int) -> "Integer":
        half = 1 << (width - 1)
        made = Integer((value + half) % (2 * half) - half)
        made.width = width
        return made

    @property
    def u(self) -> int:
        return self % (1 << self.width)


def quotient(a: Integer, b: Integer, rounding: Callable[[Fraction], int]) -> int:
    if b == -1 and a == -(1 << (a.width - 1)):
        raise OverflowError
    return rounding(Fraction(int(a), int(b)))


def power(a: Integer, b: Integer) -> int:
    if b >= 0:
        return pow(a, b, 1 << a.width)
    return a ** (b % 2) if abs(a) == 1 else int(1 / a)


def real_power(a: float, b: Integer) -> float:
    # Rounding errors grow with the power, unless the result is exact.
    if abs(b) > 8 and abs(a) != 1:
        raise OverflowError
    return a ** (b % 2 if abs(a) == 1 else int(b))


def count(n: Integer) -> int:
    if not 0 <= n < n.width:
        raise ValueError
    return n


def extreme(choose: Callable[..., float], spreads_nan: bool) -> Callable[[float, float], float]:
    def apply(a: float, b: float) -> float:
        if math.isnan(a) or math.isnan(b):
            return math.nan if spreads_nan else b if math.isnan(a) else a
        if a == b == 0 and not spreads_nan:
            raise ValueError
        return choose(a, b, key=lambda x: (x, math.copysign(1, x)))

    return apply


def whole(rounding: Callable[[float], int]) -> Callable[[float], float]:
    return lambda x: math.copysign(rounding(x), x) if math.isfinite(x) else x


def named(dialect: str, module: object, names: str) -> dict[str, Callable]:
    return {f"{dialect}.{name}": getattr(module, name) for name in names.split()}


# These are rounded once, if at all.
EXACT: dict[str, Callable] = {
    **dict.fromkeys(["arith.addi", "arith.addf", "complex.add"], operator.add),
    **dict.fromkeys(["arith.subi", "arith.subf", "complex.sub"], operator.sub),
    **dict.fromkeys(["arith.muli", "arith.mulf"], operator.mul),
    **dict.fromkeys(["math.absi", "math.absf"], abs),
    **named("math", math, "copysign isfinite isinf isnan sqrt"),
    "arith.andi": operator.and_,
    "arith.ori": operator.or_,
    "arith.xori": operator.xor,
    "arith.divsi": lambda a, b: quotient(a, b, math.trunc),
    "arith.ceildivsi": lambda a, b: quotient(a, b, math.ceil),
    "arith.floordivsi": lambda a, b: quotient(a, b, math.floor),
    "arith.remsi": lambda a, b: a - b * quotient(a, b, math.trunc),
    "arith.divui": lambda a, b: a.u // b.u,
    "arith.ceildivui": lambda a, b: -(-a.u // b.u),
    "arith.remui": lambda a, b: a.u % b.u,
    "arith.maxsi": max,
    "arith.minsi": min,
    "arith.maxui": lambda a, b: max(a.u, b.u),
    "arith.minui": lambda a, b: min(a.u, b.u),
    "arith.shli": lambda a, b: a << count(b),
    "arith.shrsi": lambda a, b: a >> count(b),
    "arith.shrui": lambda a, b: a.u >> count(b),
    "arith.addui_extended": lambda a, b: (a + b, (a.u + b.u) >> a.width),
    "arith.mulsi_extended": lambda a, b: (a * b, (a * b) >> a.width),
    "arith.mului_extended": lambda a, b: (a * b, (a.u * b.u) >> a.width),
    "math.ctlz": lambda a: a.width - a.u.bit_length(),
    "math.cttz": lambda a: (a & -a).bit_length() - 1 if a else a.width,
    "math.ctpop": lambda a: a.u.bit_count(),
    "math.ipowi": power,
    "arith.negf": operator.neg,
    "arith.divf": operator.truediv,
    "arith.remf": math.fmod,
    "arith.maximumf": extreme(max, True),
    "arith.minimumf": extreme(min, True),
    "arith.maxnumf": extreme(max, False),
    "arith.minnumf": extreme(min, False),
    "math.ceil": whole(math.ceil),
    "math.floor": whole(math.floor),
    "math.trunc": whole(math.trunc),
    "math.roundeven": whole(round),
    "math.round": whole(lambda x: math.floor(abs(x) + 0.5)),
}

# These may be a few units out in the last place.
CLOSE: dict[str, Callable] = {
    **named("math", math, "acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp2"),
    **named("math", math, "expm1 log log10 log1p log2 sin sinh tan tanh"),
    **named("complex", cmath, "cos exp log sin sqrt tan tanh"),
    "math.powf": math.pow,
    "math.fpowi": real_power,
    "math.rsqrt": lambda x: 1 / math.sqrt(x),
    "math.sincos": lambda x: (math.sin(x), math.cos(x)),
    "complex.abs": abs,
    "complex.angle": cmath.phase,
    "complex.div": operator.truediv,
    "complex.mul": operator.mul,
}

KINDS = {"add": operator.add, "mul": operator.mul, "maxsi": max}

# These take and give whole vectors, as flat lists.
VECTOR: dict[str, Callable] = {
    "vector.deinterleave": lambda v: (v[0::2], v[1::2]),
    "vector.interleave": lambda a, b: [x for pair in zip(a, b, strict=True) for x in pair],
    "vector.extract:row": lambda i, v: [v[0:2], v[2:4]][count(i[0])],
    "vector.insert:row": lambda i, row, v: [row + v[2:4], v[0:2] + row][count(i[0])],
    **{
        f"vector.mask:{name}": lambda v, start, mask, kind=kind: [
            reduce(kind, [x for x, on in zip(v, mask, strict=True) if on], start[0])
        ]
        for name, kind in KINDS.items()
    },
}
