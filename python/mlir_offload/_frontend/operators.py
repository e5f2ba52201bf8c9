"""Arithmetic. NumPy's ufuncs say which type an operation is done in."""

import ast
import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from . import dispatch, mixed
from .builder import Builder, Refusal
from .ir import Argument, Block
from .limits import MAX_CONSTANT_BITS
from .primitives import as_python, is_python_complex, within
from .scalars import (
    FLOAT32,
    both,
    compare,
    convert,
    either,
    emit,
    fold,
    is_constant,
    make_complex,
    narrow,
    negate,
    parts,
    promote,
    require,
    select,
)
from .values import (
    BOOL,
    COMPLEX,
    FLOAT,
    INT,
    MAX_INT,
    WEAK,
    Mixed,
    Scalar,
    ScalarType,
    Value,
    among_python,
    bounded,
    bounds_of,
    defaulted,
    is_number,
    type_of,
)

BINARY: dict[type[ast.operator], tuple[np.ufunc, Callable[[Any, Any], Any]]] = {
    ast.Add: (np.add, operator.add),
    ast.Sub: (np.subtract, operator.sub),
    ast.Mult: (np.multiply, operator.mul),
    ast.Div: (np.divide, operator.truediv),
    ast.FloorDiv: (np.floor_divide, operator.floordiv),
    ast.Mod: (np.remainder, operator.mod),
    ast.Pow: (np.power, operator.pow),
    ast.LShift: (np.left_shift, operator.lshift),
    ast.RShift: (np.right_shift, operator.rshift),
    ast.BitAnd: (np.bitwise_and, operator.and_),
    ast.BitOr: (np.bitwise_or, operator.or_),
    ast.BitXor: (np.bitwise_xor, operator.xor),
}
UNARY: dict[type[ast.AST], tuple[np.ufunc, Callable[[Any], Any]]] = {
    ast.USub: (np.negative, operator.neg),
    ast.UAdd: (np.positive, operator.pos),
    ast.Invert: (np.invert, operator.invert),
    ast.Call: (np.absolute, abs),
}
_BITWISE = {"bitwise_and": "andi", "bitwise_or": "ori", "bitwise_xor": "xori"}
# Wrapping both operands of these, or the first, is the same as wrapping the result.
_WRAPPING = "add", "subtract", "multiply", *_BITWISE
_WRAPPING_FIRST = "left_shift", "power"


def resolve(ufunc: np.ufunc, *operands: Value) -> ScalarType:
    """The type to which NumPy converts the operands of a ufunc."""
    types = [type_of(operand) for operand in operands]
    python = {"i": int, "f": float, "c": complex}
    given = [python.get(t.kind, t.dtype) if t.weak else t.dtype for t in types]
    try:
        return defaulted(ScalarType(ufunc.resolve_dtypes((*given, None))[0]), *types)
    except TypeError:
        shown = " and ".join(map(str, types))
        raise Refusal(f"NumPy's {ufunc.__name__} is not defined for {shown}") from None


def _operator_type(ufunc: np.ufunc, *operands: Value) -> ScalarType:
    """As `resolve`, except that Python's own numbers give one of their kind."""
    types = among_python(*map(type_of, operands))
    if len(types) == 2 and is_python_complex(*types):
        types[1] = COMPLEX
    if not all(each.weak for each in types):
        return resolve(ufunc, *operands)
    if ufunc.__name__ in _BITWISE and promote(*types) == BOOL:
        return BOOL
    return defaulted(WEAK[resolve(ufunc, *[Scalar("", promote(INT, *types))] * len(types)).kind])


def _done_in(ufunc: np.ufunc, *operands: Value) -> Sequence[ScalarType]:
    to = _operator_type(ufunc, *operands)
    # Python has rules of its own for these.
    return [] if to.weak and ufunc in (np.power, np.left_shift, np.right_shift) else [to]


def binary(b: Builder, op: type[ast.operator], x: Value, y: Value) -> Value:
    if op not in BINARY:
        raise Refusal("the operator @ takes arrays; to multiply numbers, use *")
    operation = partial(_binary, b, op)
    if op in (ast.Mult, ast.Div) and (isinstance(x, Mixed) or isinstance(y, Mixed)):
        operation = partial(_multiply_case if op is ast.Mult else _divide_case, b)
    ufunc = BINARY[op][0]
    via = partial(_done_in, ufunc)
    return dispatch.apply(b, operation, x, y, via=via, inexact=is_inexact(ufunc, y))


def is_inexact(ufunc: np.ufunc, last: Value) -> bool:
    """Whether whole floats may give a result that is not whole. A square is a product."""
    return ufunc is np.power and not (is_constant(last) and is_number(last) and last == 2)


def _multiply_case(b: Builder, x: Value, y: Value) -> Value:
    """Keeps `max(x[k], 0) * scale` from making a float64 of the sum that it is added to."""
    product = _binary(b, ast.Mult, x, y)
    if is_constant(product) or not any(is_constant(each) and each == 0 for each in (x, y)):
        return product
    if product.type == FLOAT:
        return mixed.zero_product(b, product)
    return 0 if product.type == INT else product


def _divide_case(b: Builder, x: Value, y: Value) -> Value:
    """Spares `total / count` a division of float64 for the sake of a total that is still 0."""
    if not (is_constant(x) and x == 0 and type_of(x) in (INT, FLOAT) and type_of(y) == INT):
        return _binary(b, ast.Div, x, y)
    negative = bounds_of(y)[0] < 0 and compare(b, "lt", y, 0)
    zero = mixed.choose(b, negative, x / -1, x / 1)
    return mixed.choose(b, compare(b, "eq", y, 0), np.nan, zero)


def _fold_binary(op: type[ast.operator], x: Value, y: Value) -> Value:
    if isinstance(x, int) and isinstance(y, int) and x:
        size = x.bit_length()
        sizes = {ast.Mult: size + y.bit_length(), ast.LShift: size + y, ast.Pow: (size - 1) * y}
        if sizes.get(op, 0) > MAX_CONSTANT_BITS:
            raise Refusal(f"this int would have more than {MAX_CONSTANT_BITS:,} bits; use a float")
    return fold(BINARY[op][1], x, y)


def _binary(b: Builder, op: type[ast.operator], x: Value, y: Value) -> Value:
    ufunc = BINARY[op][0]
    to = _operator_type(ufunc, x, y)
    if is_constant(x, y):
        return _fold_binary(op, x, y)
    x, y = as_python(b, x, y)
    if op is ast.Pow and to == INT:
        return _power_of_ints(b, x, y)
    if op is ast.Pow and to == FLOAT:
        _require_real_power(b, x, y)
    if op in (ast.LShift, ast.RShift) and to == INT:
        require(b, within(b, y, 0, MAX_INT), "negative shift count")
    result = arithmetic(b, ufunc.__name__, to, x, y)
    return _with_bounds(op, result, x, y) if to == INT else result


def _with_bounds(op: type[ast.operator], result: Value, x: Value, y: Value) -> Value:
    """Bounds spare the checks that only extreme ints need."""
    first, second = bounds_of(x), bounds_of(y)
    if op in (ast.Add, ast.Sub, ast.Mult) or (op is ast.FloorDiv and second[0] > 0):
        corners = [BINARY[op][1](p, q) for p in first for q in second]
        return bounded(result, min(corners), max(corners))
    if op is ast.Mod and second[0] >= 0:
        return bounded(result, 0, max(second[1] - 1, 0))
    if op is ast.RShift:
        return bounded(result, min(first[0], 0), max(first[1], 0))
    if op is ast.BitAnd and (highs := [high for low, high in (first, second) if low >= 0]):
        return bounded(result, 0, min(highs))
    return result


def _power_of_ints(b: Builder, x: Value, y: Value) -> Value:
    """Python gives a float if the exponent is negative."""
    low, high = bounds_of(y)
    if low >= 0 or high < 0:
        return arithmetic(b, "power", INT if low >= 0 else FLOAT, x, y)
    exponent = bounded(emit(b, "arith.maxsi", INT, y, 0), 0, high)
    whole, negative = arithmetic(b, "power", INT, x, exponent), compare(b, "lt", y, 0)
    taken, other = Block(), Block()
    with b.inside(taken):
        b.terminate("scf.yield", [arithmetic(b, "power", FLOAT, x, y).name], ["f64"])
    with b.inside(other):
        b.terminate("scf.yield", [convert(b, 0, FLOAT).name], ["f64"])
    (name,) = b.nest("scf.if", (negative.name,), ["f64"], taken, other)
    return mixed.choose(b, negative, Scalar(name, FLOAT), whole)


def _require_real_power(b: Builder, x: Value, y: Value) -> None:
    """Python gives a complex number for a negative base and an exponent that is not whole."""
    if type_of(y) != FLOAT or (type_of(x) != FLOAT and bounds_of(x)[0] >= 0):
        return
    whole = fold(np.floor, y) if is_constant(y) else emit(b, "math.floor", FLOAT, y)
    negative = both(b, compare(b, "lt", x, 0), compare(b, "gt", x, -np.inf))
    message = "a negative number to a fractional power is complex; np.power gives NaN instead"
    require(b, negate(b, both(b, negative, compare(b, "lt", whole, y))), message)


def unary(b: Builder, op: type[ast.AST], x: Value) -> Value:
    """`ast.Call` stands for `abs`."""
    ufunc, python = UNARY[op]

    def operation(x: Value) -> Value:
        to = _operator_type(ufunc, x)
        if is_constant(x):
            return fold(python, x)
        result = signs(b, ufunc.__name__, convert(b, x, to))
        return _with_bounds(ast.Sub, result, 0, x) if op is ast.USub and to == INT else result

    return dispatch.apply(b, operation, x, via=partial(_done_in, ufunc))


def add(b: Builder, x: Value, y: Value) -> Value:
    """Of sizes and indices."""
    return x if is_constant(y) and y == 0 else binary(b, ast.Add, x, y)


def subtract(b: Builder, x: Value, y: Value) -> Value:
    """Of sizes and indices."""
    return x if is_constant(y) and y == 0 else binary(b, ast.Sub, x, y)


def signs(b: Builder, name: str, x: Scalar) -> Value:
    """The ufuncs negative, positive, invert, absolute and conjugate."""
    to = x.type
    if name == "invert":
        return emit(b, "arith.xori", to, x, ~to.dtype.type(0))
    if to.kind == "c" and name != "positive":
        real, imaginary = parts(b, x)
        if name == "absolute":
            return hypot(b, real, imaginary)
        real = signs(b, "negative", real) if name == "negative" else real
        return make_complex(b, real, signs(b, "negative", imaginary), to)
    if name == "negative":
        return emit(b, "arith.negf", to, x) if to.kind == "f" else emit(b, "arith.subi", to, 0, x)
    if name == "absolute" and to.kind == "f":
        return emit(b, "math.absf", to, x)
    if name == "absolute" and to.kind == "i":
        return emit(b, "arith.maxsi", to, x, signs(b, "negative", x))
    return x


def hypot(b: Builder, x: Scalar, y: Scalar) -> Value:
    def compare_squares(predicate: str, bound: float) -> str | None:
        """As in `abs(z) < 2`. The root decides only where rounding could, and for a NaN."""
        if not 1e-9 < bound < 1e9 or to.bits < 32:
            return None
        square = emit(b, "math.fma", to, x, x, emit(b, "arith.mulf", to, y, y))
        low, high = (to.dtype.type(bound**2 * k) for k in (1 - 2**-16, 1 + 2**-16))
        is_clear = either(b, compare(b, "lt", square, low), compare(b, "gt", square, high))
        with b.inside(Block()) as clear:
            b.terminate("scf.yield", [compare(b, predicate, square, low).name], ["i1"])
        with b.inside(Block()) as close:
            exact = compare(b, predicate, _scaled_hypot(b, x, y), to.dtype.type(bound))
            b.terminate("scf.yield", [exact.name], ["i1"])
        return b.nest("scf.if", (is_clear.name,), ["i1"], clear, close)[0]

    to, result = x.type, _scaled_hypot(b, x, y)
    b.shortcuts[result.name] = compare_squares
    return result


def _scaled_hypot(b: Builder, x: Scalar, y: Scalar) -> Value:
    """Scales by the larger operand, so that no square overflows."""
    to = x.type
    x, y = emit(b, "math.absf", to, x), emit(b, "math.absf", to, y)
    large, small = emit(b, "arith.maximumf", to, x, y), emit(b, "arith.minimumf", to, x, y)
    ratio = emit(b, "arith.divf", to, small, large)
    root = emit(b, "math.sqrt", to, emit(b, "math.fma", to, ratio, ratio, 1))
    result = select(b, compare(b, "eq", large, 0), large, emit(b, "arith.mulf", to, large, root))
    infinite = either(b, compare(b, "eq", x, np.inf), compare(b, "eq", y, np.inf))
    return select(b, infinite, np.inf, result)


def arithmetic(b: Builder, name: str, to: ScalarType, x: Value, y: Value) -> Value:
    """The binary ufunc `name`, done in the type `to`."""
    known = fold(to.dtype.type, y).item() if is_constant(y) and to != INT else y
    known = known if is_constant(y) else None
    x = narrow(b, x, to, checked=name not in _WRAPPING + _WRAPPING_FIRST)
    y = narrow(b, y, to, checked=name not in _WRAPPING)
    if name in _BITWISE:
        return emit(b, "arith." + _BITWISE[name], to, x, y)
    if name == "power":
        return _power(b, x, y, known)
    if to.kind == "b":
        return emit(b, "arith.ori" if name == "add" else "arith.andi", to, x, y)
    if to.kind == "c":
        return _complex(b, name, x, y)
    if name in ("add", "subtract", "multiply", "divide"):
        return emit(b, f"arith.{name[:3]}{'f' if to.kind == 'f' else 'i'}", to, x, y)
    if name.endswith("shift"):
        return _shift(b, name, x, y, known)
    if to.kind != "f":
        return _integer_division(b, name, x, y, known)
    if to.bits < 32:
        x, y = convert(b, x, FLOAT32), convert(b, y, FLOAT32)
    return convert(b, _float_division(b, name, x, y), to)


def _shift(b: Builder, name: str, x: Scalar, y: Scalar, known: int | None) -> Value:
    """A count that is negative or too large shifts every bit out."""
    to = x.type
    op = "shli" if name == "left_shift" else "shrsi" if to.kind == "i" else "shrui"
    if known is not None and 0 <= known < to.bits:
        return emit(b, "arith." + op, to, x, y)
    count = emit(b, "arith.minui", to, y, to.bits - 1)
    shifted = emit(b, "arith." + op, to, x, count)
    return shifted if op == "shrsi" else select(b, compare(b, "eq", count, y), shifted, 0)


def safe_divisor(b: Builder, y: Scalar) -> Value:
    """1 in place of the divisors that can trap: 0 and -1."""
    traps = compare(b, "eq", y, 0)
    return select(b, either(b, traps, compare(b, "eq", y, -1)), 1, y)


def _integer_division(b: Builder, name: str, x: Scalar, y: Scalar, known: int | None) -> Value:
    """Rounds down, and gives 0 for a division by zero."""
    to, divides = x.type, name == "floor_divide"
    if known is not None and known > 0:
        # The bounds analysis understands these forms.
        if to.kind == "u":
            return emit(b, "arith.divui" if divides else "arith.remui", to, x, y)
        if known & (known - 1) == 0:
            if divides:
                return emit(b, "arith.shrsi", to, x, known.bit_length() - 1)
            return emit(b, "arith.andi", to, x, known - 1)
        quotient = emit(b, "arith.floordivsi", to, x, y)
        if divides:
            return quotient
        return emit(b, "arith.subi", to, x, emit(b, "arith.muli", to, quotient, y))
    divisor, sign = safe_divisor(b, y), "s" if to.kind == "i" else "u"
    rest = emit(b, f"arith.rem{sign}i", to, x, divisor)
    opposed = compare(b, "lt", emit(b, "arith.xori", to, rest, y), 0)
    rounds = both(b, compare(b, "ne", rest, 0), opposed) if to.kind == "i" else False
    if not divides:
        return select(b, rounds, emit(b, "arith.addi", to, rest, y), rest)
    quotient = emit(b, f"arith.div{sign}i", to, x, divisor)
    quotient = select(b, rounds, emit(b, "arith.subi", to, quotient, 1), quotient)
    return select(b, compare(b, "eq", divisor, y), quotient, emit(b, "arith.muli", to, x, y))


def _float_division(b: Builder, name: str, x: Scalar, y: Scalar) -> Value:
    """The remainder is exact and has the divisor's sign. The quotient follows from it."""
    to = x.type
    rest = emit(b, "arith.remf", to, x, y)
    inexact = compare(b, "ne", rest, 0)
    rounds = both(b, inexact, compare(b, "ne", compare(b, "lt", y, 0), compare(b, "lt", rest, 0)))
    if name == "remainder":
        moved = select(b, rounds, emit(b, "arith.addf", to, rest, y), rest)
        return select(b, inexact, moved, emit(b, "math.copysign", to, 0, y))
    plain = emit(b, "arith.divf", to, x, y)
    near = emit(b, "arith.divf", to, emit(b, "arith.subf", to, x, rest), y)
    near = select(b, rounds, emit(b, "arith.subf", to, near, 1), near)
    below = emit(b, "math.floor", to, near)
    above = compare(b, "gt", emit(b, "arith.subf", to, near, below), 0.5)
    whole = select(b, above, emit(b, "arith.addf", to, below, 1), below)
    whole = select(b, compare(b, "ne", near, 0), whole, emit(b, "math.copysign", to, 0, plain))
    return select(b, compare(b, "eq", y, 0), plain, whole)


def float_power(b: Builder, x: Scalar, y: Scalar) -> Value:
    """Rounds a power that must be whole, since a GPU's 3.0 ** 1.0 is just under 3."""
    to = x.type
    power = emit(b, "math.powf", to, x, y)
    whole = (compare(b, "eq", emit(b, "math.roundeven", to, each), each) for each in (x, y))
    rounds = both(b, *whole, compare(b, "ge", y, 0))
    return select(b, rounds, emit(b, "math.roundeven", to, power), power)


def _whole_power(b: Builder, x: Scalar, exponent: int) -> Value:
    """Carries each product's rounding error along, so it is as exact as `pow`, and far faster."""
    op = partial(emit, b, "math.fma", to := x.type)
    high: Value = x
    low: Value = 0
    for _ in range(exponent - 1):
        product = Scalar(b.pure("arith.mulf", (high.name, x.name), (to.mlir,)), to)
        lost = op(high, x, emit(b, "arith.negf", to, product))
        high, low = product, op(low, x, lost)
    # A zero keeps its sign, and the error of an infinity is NaN.
    is_inexact = compare(b, "lt", emit(b, "math.absf", to, low), emit(b, "math.absf", to, high))
    total = Scalar(b.pure("arith.addf", (high.name, low.name), (to.mlir,)), to)
    return select(b, is_inexact, total, high)


def _complex_power(b: Builder, x: Scalar, y: Scalar, known: Any) -> Value:
    to = x.type
    if known is not None and known in range(-99, 100):
        result: Value = None
        for bit in f"{abs(int(known.real)):b}".lstrip("0"):
            result = x if result is None else _complex(b, "multiply", result, result)
            result = (
                _complex(b, "multiply", result, x) if bit == "1" and result is not x else result
            )
        one = convert(b, 1, to)
        return _complex(b, "divide", one, result) if known.real < 0 else result or one
    b.block.pure = False
    return emit(b, "complex.pow", to, x, y)


def _power(b: Builder, x: Scalar, y: Scalar, known: Any) -> Value:
    to = x.type
    if known == 2:
        return arithmetic(b, "multiply", to, x, x)
    if to.kind == "c":
        return _complex_power(b, x, y, known)
    if to.kind == "f" and to.bits >= 32 and known in range(3, 13):
        return _whole_power(b, x, int(known))
    if to.kind == "f":
        may_be_whole = known is None or (known >= 0 and known % 1 == 0)
        return float_power(b, x, y) if may_be_whole else emit(b, "math.powf", to, x, y)
    message = "an integer cannot be raised to a negative power"
    if known is not None:
        if known < 0:
            raise Refusal(message)
        result = convert(b, 1, to)
        for bit in f"{known:b}":
            result = emit(b, "arith.muli", to, result, result)
            result = emit(b, "arith.muli", to, result, x) if bit == "1" else result
        return result
    require(b, within(b, y, 0, 2**64), message)
    first, last, step = (convert(b, bound, to).name for bound in (0, to.bits, 1))
    position, product, square = (Scalar(b.fresh(), to) for _ in range(3))
    arguments = [Argument(each.name, to.mlir) for each in (position, product, square)]
    with b.inside(Block(arguments)) as body:
        chosen = emit(b, "arith.andi", to, emit(b, "arith.shrui", to, y, position), 1)
        factor = select(b, compare(b, "ne", chosen, 0), square, 1)
        pairs = (product, factor), (square, square)
        results = [emit(b, "arith.muli", to, *pair).name for pair in pairs]
        b.terminate("scf.yield", results, [to.mlir] * 2)
    return Scalar(b.nest("scf.for", (first, last, step, step, x.name), [to.mlir] * 2, body)[0], to)


def _complex(b: Builder, name: str, x: Scalar, y: Scalar) -> Value:
    def op(code: str, *operands: Value) -> Scalar:
        return emit(b, code if "." in code else f"arith.{code}f", x.type.part, *operands)

    (p, q), (r, s) = parts(b, x), parts(b, y)
    if name in ("add", "subtract"):
        return make_complex(b, op(name[:3], p, r), op(name[:3], q, s), x.type)
    if name == "multiply":
        real = op("sub", op("mul", p, r), op("mul", q, s))
        return make_complex(b, real, op("add", op("mul", p, s), op("mul", q, r)), x.type)
    # Smith's method: divide through by the divisor's larger part.
    wide = compare(b, "ge", op("math.absf", r), op("math.absf", s))
    large, small = select(b, wide, r, s), select(b, wide, s, r)
    ratio = op("div", small, large)
    scale = op("div", 1, op("add", large, op("mul", small, ratio)))
    p_ratio, q_ratio = op("mul", p, ratio), op("mul", q, ratio)
    real = select(b, wide, op("add", p, q_ratio), op("add", p_ratio, q))
    imaginary = select(b, wide, op("sub", q, p_ratio), op("sub", q_ratio, p))
    zero = compare(b, "eq", y, 0)
    real, imaginary = (
        select(b, zero, op("div", dividend, 0), op("mul", part, scale))
        for dividend, part in ((p, real), (q, imaginary))
    )
    return make_complex(b, real, imaginary, x.type)


def count(b: Builder, start: Value, stop: Value, step: int) -> Value:
    """The length of a range with a constant step, whose ends are less than 2**63 apart."""
    low, high, step = (start, stop, step) if step > 0 else (stop, start, -step)
    span = subtract(b, high, low)
    if is_constant(span):
        return max(0, -(-span // step))
    if step == 1:
        return bounded(emit(b, "arith.maxsi", INT, span, 0), 0, max(bounds_of(span)[1], 0))
    steps = add(b, binary(b, ast.FloorDiv, subtract(b, span, 1), step), 1)
    return select(b, compare(b, "gt", high, low), steps, 0)
