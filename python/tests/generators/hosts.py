"""Host functions, which launch kernels and touch arrays in between, against NumPy.

The oracle is the same text, run by Python, with a line of NumPy in the place of each kernel.
"""

import numpy as np

import mlir_offload as mo

from .programs import Excluded, Program, embed, indent, load, strict_at

# Each kernel's parameters and its statement, and then the same in NumPy.
KERNELS = {
    "scale": ("c: int, x: In, y: Out", "y[i] = c * x[i] + 1", "y[:] = c * first(x, y) + 1"),
    "add": ("x: In, y: Out", "y[i] += x[i]", "y += first(x, y)"),
    "mix": (
        "x: In, z: In, y: Out",
        "y[i] = x[i] - 2 * z[i]",
        "y[:] = first(x, y) - 2 * first(z, y)",
    ),
    "number": ("c: int, y: Out", "y[i] = c + 3 * i", "y[:] = c + 3 * np.arange(len(y))"),
    "double": ("y: Out", "y[i] = 2 * y[i] + 1", "y[:] = 2 * y + 1"),
    "keep": (
        "x: In, y: Out",
        "if x[i] % 2:\n    y[i] = x[i]",
        "y[:] = np.where(first(x, y) % 2, first(x, y), y)",
    ),
    "choose": (
        "x: In, y: Out",
        "if x[i] % 2:\n    y[i] = x[i]\nelse:\n    y[i] += 5",
        "y[:] = np.where(first(x, y) % 2, first(x, y), y + 5)",
    ),
    "flip": ("x: In, y: Out", "y[i] = x[len(y) - 1 - i]", "y[:] = first(x, y)[::-1]"),
    "rotate": (
        "x: In, y: Out",
        "y[i] = x[i] + x[(i + 1) % len(y)]",
        "y[:] = first(x, y) + np.roll(first(x, y), -1)",
    ),
    "head": ("x: In, y: Out", "y[i] = x[i] - x[0]", "y[:] = first(x, y) - first(x, y)[:1]"),
    "split": (
        "x: In, y: Out, w: Out",
        "y[i], w[i] = x[i] + w[i], x[i] // 2",
        "assert len(y) == len(w); y[:], w[:] = first(x, y) + w, first(x, y) // 2",
    ),
    "total": ("x: In, y: Reduce", "y[0] += x[i]", "y[0] += x.sum()"),
    "tally": ("x: In, y: Atomic", "y[x[i] % len(y)] += 1", "np.add.at(y, x % len(y), 1)"),
    "alternate": ("c: int, y: Alternate", "y[i] = c", "y[::2] = c"),
    "scatter": (
        "x: In, y: Listed",
        "y[i[0]] = i[1]",
        "assert len(set(x)) == len(x) and min(x) >= 0; y[x] = np.arange(len(x))",
    ),
    "double2": ("y: Out", "y[i] = 2 * y[i] - 1", "y[:] = 2 * y - 1"),
    "add2": ("x: In, y: Out", "y[i] += x[i]", "y += x"),
    "turn2": ("x: In, y: Out", "y[i] = x[i[1], i[0]]", "y[:] = x.T"),
}
_LINEAR = ["scale", "scale", "add", "add", "mix", "number", "double", "keep", "choose", "split"]
_OTHER = ["flip", "rotate", "head", "total", "tally", "alternate", "keep", "choose"]
_PRELUDE = """\
Alternate = Annotated[Out, Tile(1, pitch=(2,))]
Listed = Annotated[Out, Indexed("x")]
def at(index):
    return index
def copy(source, target):
    target[:] = source"""

# `{a}` and `{b}` are arrays of at least `n` elements, and `n` is at least 6. `over` and `under` are
# 0 in most calls.
_INDICES = ["0", "1", "-1", "at(n - 1)", "k", "int(s % n)", "at(k - under)", "n - 1 + over"]
_HOST = [
    "s = 3 * s + {a}[{index}]",
    "s = 3 * s + {a}[{index}] - {b}[{index2}]",
    "{a}[{index}] = s % 17",
    "{a}[{index}] += {b}[{index2}]",
    "{a}[1:][k] = s % 5",
    "s += {a}[1::2][1]",
    "for j in range({span}):\n    s = 3 * s + {a}[{shifted}]",
    "for j in range({span}):\n    {a}[{shifted}] = j",
    "for j in range({span}):\n    {a}[j] += {b}[{shifted}]",
    "for j in range({span}):\n    if {b}[j] % 2:\n        {a}[j] = s % 9",
    "for j in range({span}):\n    for h in range(j):\n        s += {a}[h]",
    "for j in range({span}):\n    s += {a}[j:][0]",
    "p = 0\nfor j in range((n + 2) // 3 + over):\n    s = 3 * s + {a}[p]\n    p += 3",
    "p = 0\nfor j in range(2):\n    s = 3 * s + {a}[p]\n    p += 3",
    "p = 1\nfor j in range(3):\n    {a}[p] = j\n    p += 2",
    "p = 5\nfor j in range(2):\n    {a}[p] += 1\n    p = j",
    "p = n - 1\nfor j in range(2):\n    s = 3 * s + {a}[p]\n    p -= 1",
    "p = 0\nfor j in range({span}):\n    if {a}[j] > {a}[p]:\n        p = j\ns += p",
    "p = k\nfor j in range(2):\n    p = int({a}[p] % n)\n    {b}[p] += 1",
    "p = n - 1\nwhile p > 0:\n    s += {a}[p]\n    p //= 2",
    "p = 0\nwhile p < n - 1 and {a}[p] % 3:\n    p += 1\ns += p",
    "u, v = {a}, {b}\nfor j in range(k + 1):\n    s = 3 * s + u[j]\n    u, v = v, u",
    "for j in range({span}):\n    s = 3 * s + {a}[j]",
    "for j in range({span}):\n    {a}[j] = s % 7",
    "for j in range({span}):\n    {a}[j] += 1",
    "for j in range({span}):\n    s = 3 * s + {a}[k]",
    "s += g[k, 1] - g[-1, 0]",
    "g[1, k] = s % 7",
    "for j in range(n):\n    s = 3 * s + g[j, k]",
    "for j in range(1, n):\n    g[k, j] += g[j, j - 1]",
]
# Placement fetches only part of an array for a loop with constant bounds.
_SPANS = ["2", "5", "1, 4", "2, 5", "0, 5, 2", "4, 0, -1", "3, 5"] * 2
_SPANS += ["n - 1", "k", "k, n - 1", "0, n - 1, 2", "n - 2, -1, -1", "1, n - 1 + over"]
_MOVES = [
    "{a}.fill(k)",
    "{a}[1:-1] = 4",
    "{a}[::2] = s % 3",
    "{a}[k:] = 0",
    "copy({b}[:n], {a}[:n])",
    "copy({b}[:2], {a}[2:4])",
    "g[:, k] = 3",
    "g[1:, :2] = k",
]


def first(x, y):
    if len(x) < len(y):
        raise IndexError("the input is too short")
    return x[: len(y)]


def _may_run(name, given):
    """These run if the compiler can tell them from the arguments, and are errors otherwise."""
    arrays = {k: x.__array_interface__ for k, x in given.items() if k != "c"}
    outputs = [arrays[k] for k in arrays.keys() & {"y", "w"}]
    is_in_place = any(arrays[k] in outputs for k in arrays.keys() & {"x", "z"})
    is_larger = name == "split" and len(given["w"]) > len(given["y"])
    return is_larger or (is_in_place and name in (*_LINEAR, "add2"))


def _twin(name):
    parameters, _, statement = KERNELS[name]
    names = [text.partition(":")[0] for text in parameters.split(", ")]
    code = compile(statement, name, "exec")

    def launch(*arguments):
        given = dict(zip(names, arguments, strict=True))
        if _may_run(name, given):
            raise Excluded
        for output in given.keys() & {"y", "w"}:
            others = (given[other] for other in given.keys() - {output, "c"})
            assert not any(np.shares_memory(given[output], other) for other in others)
        exec(code, {"np": np, "first": first}, given)

    return launch


def _copy(source, target):
    assert source.shape == target.shape and not np.shares_memory(source, target)
    target[:] = source


class Writer:
    def __init__(self, rng):
        self.rng, self.count = rng, 0
        self.kernels = rng.sample(_LINEAR, 3) + rng.sample(_OTHER, 2)
        self.used = set()
        self.left = rng.randint(6, 9)
        """The launches still to write, which are what a compilation's time goes on."""
        self.recent = "a"
        """What the last kernel wrote, which is the array that a mistake would leave stale."""

    def fresh(self, prefix):
        self.count += 1
        return f"{prefix}{self.count}"

    def pick(self, arrays, count):
        chosen = self.rng.sample(arrays, count)
        if self.recent in arrays and self.recent not in chosen[:1] and self.rng.random() < 0.65:
            chosen = [self.recent, *(x for x in chosen if x != self.recent)][:count]
        return chosen

    def launch(self, arrays, views=False, target=None):
        rng, name = self.rng, self.rng.choice(self.kernels)
        if target:
            name = rng.choice(
                [x for x in self.kernels if x in ("scale", "mix", "number")] or ["scale"]
            )
        self.used.add(name)
        self.left -= 1
        x, y, other = self.pick(arrays, 3)
        if rng.random() < 0.25:  # It writes what the last one wrote.
            x, y = y, x
        x, y = "x" if rng.random() < 0.15 else x, target or y
        self.recent = y
        given = {"c": rng.choice(["2", "k", "-1"]), "x": x, "y": y, "z": other, "w": other}
        if views and name not in ("mix", "split"):
            pairs = [("{x}[1:]", "{y}[:n - 1]"), ("{x}", "{y}[1:-1]"), ("{x}", "{y}[::2]")]
            pairs += [("{y}[:2]", "{y}[2:4]"), ("{y}[::2]", "{y}[1::2]"), ("{x}[k:n]", "{y}[k:n]")]
            pairs += [("g[k]", "{y}[:n]"), ("{x}", "g[:, k]"), ("{x}", "g[1]")]
            given["x"], given["y"] = (text.format(x=x, y=y) for text in rng.choice(pairs))
        if name == "total":
            given["y"] = f"{y}[k:k + 1]"
        names = [text.partition(":")[0] for text in KERNELS[name][0].split(", ")]
        return [f"{name}({', '.join(given[each] for each in names)})"]

    def chain(self, arrays, depth):
        views = self.rng.random() < 0.3
        lines = []
        for _ in range(self.rng.randint(1, 3)):
            lines += self.launch(arrays, views and self.rng.random() < 0.7)
        return lines

    def matrices(self, arrays, depth):
        h, self.left = self.fresh("h"), self.left - 2
        one, other = self.rng.sample(["g", h], 2)
        writers = [("double2", one), ("add2", f"{other}, {one}")]
        readers = [("turn2", f"{one}, {other}")] * 2 + [("add2", f"{one}.T, {other}")]
        steps = self.rng.choice(writers), self.rng.choice([*readers, ("add2", f"{one}, {other}")])
        self.used.update(name for name, _ in steps)
        lines = [f"{h} = np.ones((n, n), np.int64)", *(f"{name}({text})" for name, text in steps)]
        loop = [f"for j in range({self.rng.choice(_SPANS)}):", f"    s = 3 * s + {h}[j, k]"]
        return lines + self.rng.choice([loop, [f"s += {h}[k, 1] + g[2, k]"], [f"{h}[1, k] = 9"]])

    def listed(self, arrays, depth):
        """The list changes between two launches, so its first check does not serve the second."""
        places, self.left, self.recent = (
            self.fresh("places"),
            self.left - 2,
            self.pick(arrays, 1)[0],
        )
        self.used.add("scatter")
        launch = f"scatter({places}, {self.recent})"
        entry = self.rng.choice(["4 - 4 * over", "n - 1 + over", "1 - 2 * under"])
        made = [f"{places} = np.zeros(2, np.int64)", f"{places}[1] = 3"]
        return [*made, launch, f"{places}[1] = {entry}", launch]

    def temporary(self, arrays, depth):
        rng, t = self.rng, self.fresh("t")
        like = rng.choice(arrays)
        makers = [f"np.zeros_like({like})", f"{like}.copy()", f"np.full(len({like}), k, np.int64)"]
        if rng.random() < 0.6:
            lines = [f"{t} = np.empty_like({like})", *self.launch(arrays, target=t)]
        else:
            lines = [f"{t} = {rng.choice(makers)}"]
        # One that nothing else can name is the kind that fusion keeps in registers.
        self.recent = t
        lines += self.launch([*arrays, t])
        arrays += [t] * (rng.random() < 0.6)
        return lines

    def touch(self, arrays, depth):
        rng = self.rng
        a, b = self.pick(arrays, 2)
        template = rng.choice(_HOST)
        if rng.random() < 0.15:
            template, self.left = rng.choice(_MOVES), self.left - 1
        index, index2 = rng.choices(_INDICES, k=2)
        fields = {
            "span": rng.choice(_SPANS),
            "shifted": rng.choice(["j", "j", "j + 1", "n - 1 - j"]),
        }
        fields["shifted"] = f"at({fields['shifted']})"
        return template.format(a=a, b=b, index=index, index2=index2, **fields).splitlines()

    def condition(self, arrays):
        return self.rng.choice(["k > 0", "s % 2", f"{self.pick(arrays, 1)[0]}[k] % 2", "n % 2"])

    def loop(self, arrays, depth):
        rng, step = self.rng, self.fresh("step")
        body = self.block(list(arrays), depth + 1)
        if rng.random() < 0.4:
            one, other = rng.sample(arrays[:3], 2)
            body.append(f"{one}, {other} = {other}, {one}")
        if rng.random() < 0.3:
            body.append(f"s += {self.pick(arrays, 1)[0]}[{step} % n]")
        if rng.random() < 0.2:
            body += [f"if {self.condition(arrays)}:", "    break"]
        if rng.random() < 0.3:
            return [f"{step} = 0", f"while {step} < k + 1:", *indent([*body, f"{step} += 1"])]
        return [f"for {step} in range({rng.choice(['2', 'k', 'k + 3'])}):", *indent(body)]

    def branch(self, arrays, depth):
        lines = [f"if {self.condition(arrays)}:", *indent(self.block(list(arrays), depth + 1))]
        if self.rng.random() < 0.4:
            lines += ["else:", *indent(self.block(list(arrays), depth + 1))]
        return lines

    def check(self, arrays, depth):
        return [f"assert stop != {self.rng.randint(1, 3)}"]

    def block(self, arrays, depth=0):
        rng, lines = self.rng, []
        while not lines or (self.left > 0 and (not depth or rng.random() < 0.5)):
            kinds = [self.chain] * 7 + [self.temporary] * 3 + [self.touch] * 2
            kinds += [self.loop, self.loop, self.branch] * (depth < 2)
            kinds += [self.matrices, self.listed] * (not depth)
            lines += rng.choice(kinds)(arrays, depth)
            for _ in range(rng.choice([0, 1, 1, 2])):
                lines += rng.choice([self.touch] * 5 + [self.check])(arrays, depth)
        return lines


def _define(name):
    parameters, statement, _ = KERNELS[name]
    loop = [f"for i in each({'x' if name in ('total', 'tally') else 'y'}):"]
    return ["@kernel", f"def {name}({parameters}):", *indent(loop + indent([statement]))]


def _call(rng, gaps, n, **changes):
    def values(*shape):
        return np.array(rng.choices(range(-9, 30), k=np.prod(shape))).reshape(shape)

    call = {name: embed(values(n), gaps) for name in "abcx"}
    call |= {"g": embed(values(n, n)), "n": n, "k": rng.randint(0, 2)}
    return call | {"over": 0, "under": 0, "stop": 0} | changes


def _calls(rng):
    gaps = rng.random() < 0.15
    calls = [_call(rng, gaps, n) for n in (6, 6, 7, 7, 8, 9, 11, 37, 67)]
    calls += [_call(rng, gaps, 6, stop=stop) for stop in (1, 2, 3)]
    calls += [_call(rng, gaps, 6, over=1), _call(rng, gaps, 6, under=1, k=0)]
    # Arguments that differ in size, or overlap, are what the test before a fused launch is for.
    for name in "abc":
        calls.append(_call(rng, gaps, 6, **{name: embed(np.arange(7), gaps)}))
    for names in "ab", "bc", "ca", "xa", "xb", "xc":
        memory = embed(np.array(rng.choices(range(30), k=12)), gaps)
        for shift in 0, rng.choice([1, 5]):
            views = memory[:6], memory[shift : shift + 6]
            calls.append(_call(rng, gaps, 6, **dict(zip(names, views, strict=True))))
    return calls


def generate(rng):
    writer, arrays, body = Writer(rng), ["a", "b", "c"], ["s = np.int64(1)"]
    # Host code brings an argument back whole, in case it is resident. Its own arrays get less.
    own = rng.sample(arrays, rng.choice([0, 2, 3, 3]))
    body += [f"{name} = {name}.copy()" for name in own]
    body += writer.block(arrays)
    for name in own:
        body += [f"for j in range(len({name})):", f"    s = 3 * s + {name}[j]"]
    body.append(rng.choice(["return s", "return s", f"return s, {rng.choice(arrays)}.copy()"]))
    lines = [_PRELUDE, *(line for name in sorted(writer.used) for line in _define(name))]
    scalars = ", ".join(f"{name}: int" for name in ("n", "k", "over", "under", "stop"))
    lines += [f"def f(a: Out, b: Out, c: Out, x: In, g: Out, {scalars}):", *indent(body), ""]
    source = "\n".join(lines)
    twins = {name: _twin(name) for name in writer.used}
    oracle = load(source, at=lambda index: strict_at(0, index), copy=_copy, **twins)["f"]
    # The tunings of single kernels take a third of the time, and 'dense' tests them too.
    options = [{"opt_level": 3, "disable": rng.choice(["", "items,zigzag", "items,zigzag"])}]
    options += [{"opt_level": level} for level in rng.choice([[], [], [0], [0], [0], [0], [1]])]
    return Program(source, options, _calls(rng), oracle, mo.host)
