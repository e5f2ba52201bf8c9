"""Kernels that mix every pair of dtypes, on extreme values, through branches and loops.

A kernel stores the results of a few helper functions. Elements on which a helper meets one of the
manual's differences from Python are left out of the inputs. The functions that find those, such as
`narrow` and `within`, do nothing in compiled code.
"""

import itertools
import math
import os
import warnings
from typing import NamedTuple

import numpy as np

from .programs import DTYPES, Excluded, Program, embed, indent, interpreted, load, pick_level

PRELUDE = """\
def narrow(value):
    return value
def within(value, low, high):
    return value
def nonzero(value):
    return value
def scalar(value):
    return value
def fits(value, beside):
    return value
def power(value):
    return value
def zero(value):
    return value
def number(value):
    return value
"""


def narrow(value):
    if type(value) is int and abs(value) > 2**53 or type(value) is complex:
        raise Excluded
    return value


def within(value, low, high):
    if isinstance(value, float | np.floating) and not low < float(value) < high:
        raise Excluded
    return value


def nonzero(value):
    """Which of 0.0 and -0.0 NumPy takes for the smaller depends on the processor."""
    if isinstance(value, float | np.floating) and value == 0:
        raise Excluded
    return value


def fits(value, beside):
    """`np.where` wraps a Python int that does not fit, where compiled code may report it."""
    if isinstance(value, np.integer) != isinstance(beside, np.integer):
        np.add(value, beside)
    return value


def _on_gpu():
    return os.environ.get("OFFLOAD_DEVICE", "").startswith("cuda")


def zero(value):
    """On a GPU, `min` and `max` may give the zero of the other sign."""
    return nonzero(value) if _on_gpu() else value


def power(value):
    """A GPU's powers of floats differ in their last bits."""
    if _on_gpu() and isinstance(value, float | np.floating):
        raise Excluded
    return narrow(value)


def number(value):
    """Python finds a NaN in a tuple if it is the same object."""
    if isinstance(value, float | np.floating) and math.isnan(value):
        raise Excluded
    return value


def scalar(value):
    return np.asarray(value)[()]


GUARDS = {f.__name__: f for f in (narrow, within, nonzero, fits, power, zero, number, scalar)}
_SCOPE = {"np": np, "math": math, **dict.fromkeys(GUARDS, lambda value, *_: value)}
_SCOPE |= {"fits": fits, "scalar": scalar}

_TESTS = [f"{{}} {op} {{}}" for op in ("<", "<=", ">", ">=", "==", "!=")]
_ON_REALS = [
    *["power({} ** -({} & 1))", "-1 < {0} <= {1}", "{0} in (1, number({1}), 255)"],
    "zero(max({0}, 1, {1}))",
    *["scalar(np.where({0} > 1, {0}, fits({1}, {0})))", "nonzero(np.clip({0}, 1, {1}))"],
    *["narrow(sum((1, {0}, {1})))", "np.add({0}, {1})", "np.multiply({0}, {1})"],
]
_BINARY = [
    *(f"narrow({{}} {op} {{}})" for op in "++--**"),
    *(f"{{}} {op} {{}}" for op in ("/", "//", "//", "%", "%", "&", "|", "^", ">>")),
    *["narrow({} << ({} & 15))", "power({} ** ({} & 3))", "divmod({}, {})[1]"],
    *["zero(min({}, {}))", "zero(max({}, {}))", "({} and {})", "({} or {})"],
    "np.fmod(1.0 * {}, {})",
    *(f"nonzero(np.{name}({{}}, {{}}))" for name in ("minimum", "maximum", "fmin", "fmax")),
    *_TESTS,
    *_ON_REALS,
]
_UNARY = [
    *["-{}", "+{}", "~{}", "abs({})", "not {}", "bool({})", "float({})", "{}.real", "{}.imag"],
    *["narrow(int({}))", "narrow(round({}))", "narrow(math.floor({}))", "math.isnan({})"],
    *(f"np.{name}({{}})" for name in ("sqrt", "floor", "ceil", "rint", "sign", "square", "isinf")),
    *["np.float16({})", "np.float32({})", "np.float64({})", "np.conjugate({})", "np.bool_({})"],
    *["np.int8(within({}, -128, 127))", "np.uint16(within({}, 0, 65535))"],
    *["np.int32(within({}, -2e9, 2e9))", "np.uint64(within({}, 0, 1e19))"],
    *["within({}, -128, 127).astype(np.int8)", "within({}, 0, 4e9).astype(np.uint32)"],
    *["narrow(math.ceil({}))", "math.fabs({})", "np.trunc({})"],
    *["np.int64(within({}, -9e18, 9e18))", "np.uint8(within({}, 0, 255))"],
]
_ON_COMPLEX = ("+", "-", "==", "!=", ".real", ".imag", "np.conjugate", "bool")
_CONSTANTS = [0, 1, 2, 3, 7, -1, -3, 100, 255, 300, 70000, 2**31, 0.5, -2.5, 0.1, 1e10, True]


class Value(NamedTuple):
    text: str
    samples: tuple
    """Values of each type that it can have."""


_ANY_INT = 6, -5
"""The samples of a Python int that is no constant. They may fail where other values would not."""


def _samples(values):
    kinds = dict.fromkeys(map(type, values))
    return tuple(x for kind in kinds for x in (_ANY_INT if kind is int else (kind(1),)))


def apply(template, *operands):
    """Raises TypeError, or the like, if Python would refuse some of the operands' types."""
    function = eval(f"lambda a, b=0: {template.format('a', 'b')}", _SCOPE)
    results = []
    for values in itertools.product(*(x.samples for x in operands)):
        if any(np.iscomplexobj(x) for x in values) and not (
            any(op in template for op in _ON_COMPLEX)
            and "within" not in template
            and template not in _ON_REALS
        ):
            raise TypeError("complex numbers have few exact operations")
        try:
            results.append(function(*values))
        except (ArithmeticError, ValueError):
            if not any(type(x) is int and x in _ANY_INT for x in values):
                raise
    if not results:
        raise TypeError("no sample suits the operation")
    text = template.format(*(x.text if x.text.isalnum() else f"({x.text})" for x in operands))
    if template.startswith("zero(max({0}, 1"):
        # The samples may never let the 1 win.
        return either(text, *operands, Value("1", (1,)))
    if template.startswith(("zero(min(", "zero(max(", "({} and", "({} or")):
        return either(text, *operands)
    return Value(text, _samples(results))


def either(text, *values):
    return Value(text, tuple({repr(x): x for value in values for x in value.samples}.values()))


class Helper:
    """Writes a function of `a` and `b`, which are elements, and of `k` and `s`, a Python int and
    a Python float."""

    def __init__(self, rng, dtypes):
        self.rng = rng
        self.leaves = [
            Value(name, (np.dtype(to).type(1),)) for name, to in zip("ab", dtypes, strict=True)
        ]
        self.leaves += [*self.leaves, Value("k", _ANY_INT), Value("s", (1.0,))]

    def constant(self):
        value = self.rng.choice(_CONSTANTS)
        return Value(repr(value), (value,))

    def operand(self, depth=0):
        return self.constant() if self.rng.random() < 0.25 else self.expression(depth)

    def attempt(self, make):
        for _ in range(30):
            try:
                return make()
            except (TypeError, ValueError, ArithmeticError, AttributeError):
                continue
        raise Excluded

    def binary(self, templates, first, depth=0):
        def make():
            operands = [first, self.operand(depth)]
            return apply(self.rng.choice(templates), *self.rng.sample(operands, 2))

        return self.attempt(make)

    def test(self, first=None):
        return self.binary(_TESTS, first or self.expression(0)).text

    def expression(self, depth):
        rng = self.rng
        if depth <= 0:
            return rng.choice(self.leaves)
        first, draw = self.expression(depth - 1), rng.random()
        if draw < 0.2:
            return self.attempt(lambda: apply(rng.choice(_UNARY), first))
        if draw < 0.35:
            other = self.operand()
            return either(f"{first.text} if {self.test()} else {other.text}", first, other)
        return self.binary(_BINARY, first, rng.randint(0, depth - 1))

    def plain(self):
        return [], self.expression(self.rng.randint(1, 3))

    def joined(self):
        values = [self.operand(self.rng.randint(0, 1)) for _ in range(self.rng.randint(2, 3))]
        lines = [f"v = {values[0].text}"]
        for word, value in zip(("if", "elif"), values[1:], strict=False):
            lines += [f"{word} {self.test()}:", f"    v = {value.text}"]
        return lines, self.binary(_BINARY, either("v", *values))

    def looped(self):
        rng, start, other = self.rng, self.operand(), self.expression(self.rng.randint(0, 1))

        def close():
            """The step, and the types that the variable takes in any number of steps."""
            template, v = rng.choice(_BINARY), either("v", start)
            apply(template, start, other)
            for _ in range(4):
                v = either("v", v, step := apply(template, v, other))
            return step, v

        step, v = self.attempt(close)
        header = rng.choice(["for n in range(k & 3):", "for n in (0, 1):", "while n < k & 3:"])
        body = ["n += 1"] * header.startswith("while") + [f"v = {step.text}"]
        if rng.random() < 0.6:
            leave = rng.choice(["break", "continue"])
            where = rng.randint(len(body) - 1, len(body))
            body[where:where] = [f"if {self.test(v)}:", f"    {leave}"]
        result = self.binary(_BINARY, v) if rng.random() < 0.6 else v
        return [f"v, n = {start.text}, 0", header, *indent(body)], result

    def early(self):
        first, (lines, last) = self.operand(1), self.rng.choice([self.plain, self.looped])()
        leave = [f"if {self.test()}:", f"    return {first.text}"]
        if self.rng.random() < 0.4:
            leave = ["for _ in range(k & 1):", *indent(leave)]
        return leave + lines, either(last.text, first, last)

    def write(self, name):
        """The function's text, and the dtype that holds its results."""
        lines, result = self.rng.choice([self.plain, self.joined, self.looped, self.early])()
        kinds = {np.asarray(x).dtype.kind for x in result.samples}
        wide = [("c", "complex128"), ("f", "float64"), ("i", "int64"), ("u", "uint64")]
        dtype = next((to for kind, to in wide if kind in kinds), "bool")
        if dtype == "float64" and self.rng.random() < 0.2:
            dtype = self.rng.choice(["float16", "float32"])
        elif dtype.endswith("int64") and self.rng.random() < 0.2:
            dtype = self.rng.choice(DTYPES)
        body = indent([*lines, f"return {result.text}"])
        return "\n".join([f"def {name}(a, b, k, s):", *body, ""]), dtype


def draw_values(rng, dtype, count):
    dtype = np.dtype(dtype)
    if dtype.kind == "c":
        values = np.empty(count, dtype)
        values.real, values.imag = (draw_values(rng, values.real.dtype, count) for _ in range(2))
        return values
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        rare = [limits.max, limits.min, limits.tiny, limits.smallest_subnormal, 1 + limits.eps]
        rare += [np.nan, np.inf, -np.inf, -0.0, 255.5, 2.0**31, 2.0**63, 2.0**24 + 1]
        usual = [0, 1, -1, 0.5, 1.5, 2.5, -2.5, 0.1, 3, 7, -100.25]
    elif dtype.kind == "b":
        rare = usual = [False, True]
    else:
        limits = np.iinfo(dtype)
        powers = [2**bits + by for bits in (7, 8, 15, 16, 24, 31, 32, 53, 63) for by in (-1, 0, 1)]
        rare = [limits.min, limits.min + 1, limits.max, limits.max - 1] * 4 + powers
        usual = [0, 1, 2, 3, 5, 7, 8, 31, 64, 100, -1, -1, -2, -7]
        rare, usual = ([x for x in xs if limits.min <= x <= limits.max] for xs in (rare, usual))
    return np.array([rng.choice(rng.choice([rare, usual, usual])) for _ in range(count)], dtype)


def _survivors(text, name, dtype, rows, s):
    function, kept, result = load(text, **GUARDS)[name], [], np.zeros((), dtype)
    for row in rows:
        try:
            result[()] = function(*row, s)
        except (Excluded, ArithmeticError, ValueError):
            continue
        kept.append(row)
    return kept


def _updates(rng, dtype):
    """Updates whose result does not depend on their order, each with its array's dtype."""
    kind = np.dtype(dtype).kind
    extremes = ["{0} = np.minimum({0}, a)", "{0} = np.maximum(a, {0})", "{0} = np.fmax({0}, a)"]
    extremes += ["{0} = min({0}, a)", "{0} = max({0}, a)"]
    exact = ["{} += a", "{} -= a", "{} *= a | 1", "{} &= a | 5", "{} |= a & 85", "{} ^= a"]
    forms = {"f": [*extremes, "{} += k & 1"], "c": [], "b": ["{} |= a", "{} &= a", "{} ^= a"]}
    for form in rng.sample(forms.get(kind, extremes + exact), 0 if kind == "c" else 2):
        if kind != "b" and rng.random() < 0.5:
            yield "Atomic", form, "k % 3", (3,)
        else:
            shaped = "Annotated[Reduce, Shape(2)]", form, "k & 1", (2,)
            yield rng.choice([("Reduce", form, "()", ()), shaped])


def generate(rng):
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        return _generate(rng)


def _generate(rng):
    dtypes, s = rng.choices(DTYPES, k=2), rng.choice([0.1, -1.5, 3.0, 1e30, 2.0**24 + 1])
    weak = [0, 1, 1, 2, 2, 3, 3, 5, 7, 100, -1, -2, 127, 128, 255, 256, -129, 70000, 2**31, 2**40]
    columns = [draw_values(rng, dtype, 120) for dtype in dtypes]
    rows = list(zip(*columns, rng.choices(weak, k=120), strict=True))
    source, body, parameters, outputs, texts = PRELUDE, [], [], {}, {}
    for name in (f"r{k}" for k in range(40)):
        try:
            text, dtype = Helper(rng, dtypes).write(name)
        except Excluded:
            continue
        kept = _survivors(PRELUDE + text, name, dtype, rows, s)
        if len(kept) >= max(0.6 * len(rows), 30):
            source, rows = source + text, kept
            parameters.append(f"out_{name}: Out")
            body.append(f"out_{name}[i] = {name}(a, b, k, s)")
            outputs[f"out_{name}"], texts[f"out_{name}"] = dtype, text
        if len(outputs) == 8:
            break
    x, y, w = zip(*rows, strict=True)
    call = {"x": embed(x, rng.random() < 0.2), "y": embed(y), "w": embed(w), "s": s}
    call |= {name: embed(np.zeros(len(rows), dtype)) for name, dtype in outputs.items()}
    totals = []
    for annotation, form, index, shape in _updates(rng, dtypes[0]) if rng.random() < 0.4 else ():
        totals.append(name := f"total{len(totals)}")
        parameters.append(f"{name}: {annotation}")
        body.append(form.format(f"{name}[{index}]"))
        call[name] = embed(np.full(shape, 3).astype(dtypes[0]))
    source += f"def f(x: In, y: In, w: In, s: float, {', '.join(parameters)}):\n"
    loop = ["for i in each(x):", *indent(["a, b, k = x[i], y[i], int(w[i])", *body])]
    source += "\n".join(indent(loop)) + "\n"
    options = pick_level(rng)
    oracle = interpreted(source, options, scalar=scalar)

    def explain(name, places):
        if name not in texts:
            return ""
        return f",\nfor s = {s} and (a, b, k) in {[rows[k] for k in places]}, of\n{texts[name]}"

    return Program(source, [options], [call], oracle, signless=tuple(totals), explain=explain)
