"""Kernels whose indices miss their arrays by one, or just fit.

Each access has an array of its own, and an offset. The interpreter first measures the indices that
the access uses. The calls then make its array exactly large enough, one element too short, or one
element too late, while the other accesses have room to spare. So a bound that is wrong by one in
either direction changes the outcome of some call.

A launch that cannot prove one access runs a version of the kernel that checks them all, which would
hide a wrong proof of another. So a call can switch most accesses off, with a bit of `on`.
"""

from dataclasses import dataclass

import numpy as np

from .frames import FRAMES
from .integers import HELPERS, Writer
from .programs import (
    INTEGERS,
    Excluded,
    Program,
    embed,
    expect,
    indent,
    interpreted,
    pick_level,
    strict_at,
)

ROOM = 300
LARGEST = 70000

# With {p} for an array, and {t} for an index that may be anything. Some are wrong by one.
_GUARDED = [
    "if 0 <= {t} < len({p}):\n    {use}",
    "if 0 <= {t} <= len({p}):\n    {use}",
    "if -1 <= {t} < len({p}):\n    {use}",
    "if {t} < len({p}):\n    {use}",
    "if {t} > -1 and len({p}) > {t}:\n    {use}",
    "if {t} > -2 and {t} - 1 < len({p}):\n    {use}",
    "if {t} >= 0 or {t} < len({p}):\n    {use}",
    "if {t} < 0 or {t} >= len({p}):\n    acc += 1\nelse:\n    {use}",
    "if {t} < 0 or {t} > len({p}):\n    acc += 1\nelse:\n    {use}",
    "if {t} < 0 and {t} >= len({p}):\n    acc += 1\nelse:\n    {use}",
    "if not ({t} < -1 or {t} >= len({p})):\n    {use}",
    "if {t} != 0 and {t} <= len({p}):\n    {t} -= 1\n    {use}",
    "if np.int64({t}).astype(np.uint64) < len({p}):\n    {use}",
    "if np.int64({t}).astype(np.uint64) <= len({p}):\n    {use}",
    "if 0 <= {t} and np.int64({t}) + huge < np.int64(len({p})) + huge:\n    {use}",
    "{t} = max(min({t}, len({p}) - 1), 0)\n{use}",
    "{t} = min(max({t}, 0), len({p}))\n{use}",
    "{t} = min(max({t}, -1), len({p}) - 1)\n{use}",
    "{t} = {t} if {t} < len({p}) else len({p}) - 1\n{use}",
    "{t} = {t} if {t} <= len({p}) else 0\n{use}",
    "{t} %= len({p}) + 1\n{use}",
    "if len({p}):\n    {t} %= len({p})\n    {use}",
    "{t} = len({p}) - 1 - {t}\n{use}",
]

_NARROW = ["d[{a} % len(d)]", "d[{a} % len(d)] if {test} else 300 + {b}", "d[{a} % len(d)] // {c}"]


@dataclass
class Access:
    number: int
    kind: str
    fixed_offset: bool
    """Whether the offset is a constant, rather than an argument."""
    switched: bool
    dtype: str
    gaps: bool

    @property
    def fixed_size(self):
        return self.kind in ("shaped", "local")

    def parameters(self):
        annotation = {
            "shaped": f"Annotated[In, Shape(SIZE{self.number})]",
            "rows": "Annotated[Out, Tile(1, None)]",
            "atomic": "Atomic",
        }.get(self.kind, "In")
        array = [f"p{self.number}: {annotation}"] * (self.kind != "local")
        return array + [f"o{self.number}: int"] * (not self.fixed_offset)

    def arguments(self, size, offset, threads):
        shape = {
            "rows": (threads, size),
            "column": (size, 2),
            "row": (2, size),
            "slice": (max(2 * size, 1),),
        }.get(self.kind, (size,))
        values = (np.arange(np.prod(shape)) * 7 % 101).reshape(shape).astype(self.dtype)
        array = {f"p{self.number}": embed(values, self.gaps)} if self.kind != "local" else {}
        return array | ({} if self.fixed_offset else {f"o{self.number}": offset})

    def lines(self, writer, names):
        rng, k = writer.rng, self.number
        p, t = f"p{k}", f"t{k}"
        value = writer.index(names, simple=not self.switched)
        index = f"at({k}, ({value}) + {'O' if self.fixed_offset else 'o'}{k})"
        if self.kind == "narrow":
            index = f"at({k}, {writer.fill(rng.choice(_NARROW), names)})"
        if self.kind == "guarded":
            use = f"acc = 3 * acc + {p}[{t}]"
            text = rng.choice(_GUARDED).format(p=p, t=t, use=use)
            return [f"{t} = {index}", *text.splitlines()]
        if self.kind == "rows":
            return [f"{p}[i, {index}] += acc"]
        if self.kind == "atomic":
            return [rng.choice([f"{p}[{index}] += acc", f"atomic.max({p}, {index}, acc)"])]
        if self.kind == "local":
            return [f"{t} = {index}", f"{p}[own({k}, {t})] += acc + 1", f"acc += {p}[0] + {p}[{t}]"]
        border = rng.choice([f"clamped({p})", f"wrapped({p})", f"padded({p}, 9)"])
        element = {
            "column": f"{p}[{index}, 1]",
            "row": f"{p}[{writer.name(names)} % 2, {index}]",
            "slice": f"{p}[1::2][{index}]",
            "bordered": f"{border}[{index}]",
        }.get(self.kind, f"{p}[{index}]")
        return [f"acc = 3 * acc + {element}"]


class Kernel:
    def __init__(self, rng):
        self.rng, self.frame, self.accesses = rng, rng.choice(FRAMES)(rng), []
        self.options = self.frame.options | pick_level(rng)
        self.dtypes = rng.choice(INTEGERS + ["int8", "uint8"] * 2), rng.choice(INTEGERS)
        self.writer = Writer(rng, self._access, rng.randint(4, 8))
        self.is_plain = rng.random() < 0.2
        write = self.writer.nest if self.is_plain else self.writer.block
        self.body = write(["n", "m", *self.frame.names])

    def _access(self, names):
        rng = self.rng
        kinds = (
            ["plain"] * 9
            + ["guarded"] * 5
            + ["narrow", "shaped"]
            + ["rows"] * 3 * self.frame.has_rows
        )
        kind = rng.choice(
            kinds + ["column", "row", "slice", "bordered", "atomic", "shaped", "local"]
        )
        if self.is_plain and kind in ("guarded", "narrow"):
            kind = "plain"
        dtype = "int64" if kind in ("rows", "atomic") else rng.choice(["int64", "int32", "uint8"])
        gaps = kind == "plain" and rng.random() < 0.1
        fixed = kind == "narrow" or rng.random() < (0.5 if kind in ("shaped", "local") else 0.25)
        # Only an access under no condition gets an exact check at the launch.
        fixed &= not self.is_plain
        switched = not self.is_plain and (fixed or kind == "guarded" or rng.random() < 0.85)
        access = Access(len(self.accesses), kind, fixed, switched, dtype, gaps)
        self.accesses.append(access)
        lines = access.lines(self.writer, names)
        return [f"if on & {1 << access.number}:", *indent(lines)] if switched else lines

    def source(self, offsets, sizes):
        lines = [f"O{x.number} = {offsets[x.number]}" for x in self.accesses if x.fixed_offset]
        lines += [f"SIZE{x.number} = {sizes[x.number]}" for x in self.accesses if x.fixed_size]
        lines += ["def at(access, index):", "    return index", "own = at"]
        body = ["acc = np.int64(1)"]
        for k in (x.number for x in self.accesses if x.kind == "local"):
            body.append(f"p{k} = np.zeros(SIZE{k}, np.int64)")
        body += self.body + self.frame.stores
        for header in reversed(self.frame.loops):
            body = [header, *indent(body)]
        lines += [text.strip() for name, text in HELPERS.items() if name in "".join(body)]
        parameters = ["on: int", "n: int", "m: int", "huge: int", "d: In", "nxt: In"]
        parameters += self.frame.parameters
        parameters += [text for access in self.accesses for text in access.parameters()]
        return "\n".join([*lines, f"def f({', '.join(parameters)}):", *indent(body), ""])

    def common_arguments(self, n):
        rng, limits = self.rng, np.iinfo(self.dtypes[0])
        values = [0, 1, 2, 3, 5] + [-1, -2] * (limits.min < 0)
        values += [limits.min, limits.max] * 2 * (limits.bits == 8)
        ring = rng.randint(2, 9)
        return {
            "on": -1,
            "n": n,
            "m": rng.choice([-2, 0, 1, 2, 3, 3, 4, 4, 5]),
            "huge": 2**63 - rng.randint(1, 4),
            "d": np.array(rng.choices(values, k=rng.randint(2, 5)), self.dtypes[0]),
            "nxt": np.array(rng.sample(range(ring), ring), self.dtypes[1]),
            **self.frame.arguments(n),
        }

    def call(self, common, sizes, offsets):
        call = dict(common)
        for access, size, offset in zip(self.accesses, sizes, offsets, strict=True):
            call |= access.arguments(size, offset, common["n"])
        return call

    def measure(self, commons):
        """For each set of arguments that can be used, the range of each access's indices."""
        seen = []

        def record(access, index):
            seen.append((access, index := int(index)))
            if len(seen) > 4000 or abs(index) > LARGEST:
                raise Excluded
            return 1

        zeros, sizes = [0] * len(self.accesses), [4] * len(self.accesses)
        function = interpreted(self.source(zeros, sizes), self.options, at=record)
        for common in commons:
            seen.clear()
            if expect(function, self.call(common, sizes, zeros)):
                used = ([index for k, index in seen if k == x.number] for x in self.accesses)
                yield common, [(min(each), max(each)) if each else None for each in used]


def _fix(rng, access, ranges):
    """The offset and the size that suit every call, for an access that cannot change them."""
    low, high = min([x[0] for x in ranges], default=0), max([x[1] for x in ranges], default=0)
    offset = -low + rng.choice([0, 0, 3, -1, -1]) if access.kind != "narrow" else 0
    if not access.fixed_offset:
        return 0, max([x[1] - x[0] for x in ranges], default=0) + 2
    return offset, max(high + offset + 1 - (rng.random() < 0.4), 1)


def _calls(kernel, common, ranges, fixed, thorough):
    def fit(access, below, above):
        """The size and the offset that leave this many elements below and above the indices."""
        offset, size = fixed[access.number]
        low, high = ranges[access.number] or (0, 1)
        if access.fixed_size and not access.fixed_offset:
            return size, below - low if below < above else size - 1 - high - min(above, 1)
        offset = offset if access.fixed_offset else below - low
        return size if access.fixed_size else max(high + offset + 1 + above, 0), offset

    def call(target=None, below=0, above=0, room=ROOM):
        fits = [fit(x, *(below, above) if x is target else (room, room)) for x in kernel.accesses]
        return kernel.call(common, *zip(*fits, strict=True))

    usually_right = sum(1 << x.number for x in kernel.accesses if not x.fixed_offset)
    yield call(room=0)
    yield call(room=0) | {"on": usually_right}
    yield (roomy := call() | {"on": usually_right})
    if not thorough:
        return
    yield from kernel.frame.spoil(roomy)
    if "= nxt[" in "".join(kernel.body):
        yield roomy | {"nxt": np.where(common["nxt"] == 0, len(common["nxt"]), common["nxt"])}
    for access in (x for x in kernel.accesses if ranges[x.number]):
        margins = [(ROOM, -1)] + [(-1, ROOM)] * (not access.fixed_offset)
        margins += [(0, ROOM)] * (access.fixed_offset and not access.fixed_size)
        for below, above in margins:
            yield call(access, below, above) | {"on": 1 << access.number}


def _is_too_large(kernel, fixed):
    return any(x.fixed_size and fixed[x.number][1] > 1000 for x in kernel.accesses)


def generate(rng):
    while True:
        kernel = Kernel(rng)
        counts = [
            rng.randint(3, 6),
            rng.randint(2, 7),
            rng.randint(1, 4),
            0,
            rng.choice([9, 33, 70]),
        ]
        measured = list(kernel.measure(map(kernel.common_arguments, counts)))
        fixed = [
            _fix(rng, x, [ranges[x.number] for _, ranges in measured if ranges[x.number]])
            for x in kernel.accesses
        ]
        if len(measured) >= 3 and not _is_too_large(kernel, fixed):
            break
    source = kernel.source(*zip(*fixed, strict=True))
    calls = [
        call
        for common, ranges in measured
        for call in _calls(kernel, common, ranges, fixed, thorough=0 < common["n"] < 9)
    ]
    oracle = interpreted(source, kernel.options, own=strict_at)
    return Program(source, [kernel.options], calls, oracle)
