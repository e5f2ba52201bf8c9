"""Random integer expressions and control flow, of the kinds that the bounds analysis reads."""

from .programs import indent

HELPERS = {
    "nearer": """
def nearer(a, b):
    if a < b:
        return a + 1
    if a == b:
        return b
    return a - 2
""",
    "first_above": """
def first_above(d, limit):
    for k in range(len(d)):
        if d[k] > limit:
            return k
    return -1
""",
}

# Each is a Python int, if {a} and {b} are. `m` may be 0, and `d` and `nxt` are never empty.
_LINEAR = ["{a} + {b}", "{a} - {b}", "{a} + {c}", "{a} - {c}", "{c} - {a}", "{c} * {a}", "-{a}"]
_OTHER = [
    *["{a} * {b}", "{a} * m + {b}", "{a} * n + {b}", "{c} * {a} + {b}", "{a} << {s}"],
    *["{a} // {c}", "{a} // -{c}", "{a} % {c}", "{a} % -{c}", "{a} >> {s}", "{a} & {mask}"],
    *["{a} % len(d)", "{a} // len(d)", "{a} % m if m != 0 else {b}", "{a} // m if m > 0 else {b}"],
    *["min({a}, {b})", "max({a}, {b})", "min({a}, {c})", "max({a}, {c})", "abs({a})"],
    *["{a} if {test} else {b}", "{a} if {a} < {b} else {c}", "{a} + int({test})"],
    *["{a} ^ {c}", "{a} | {c}", "~{a}", "nearer({a}, {b})", "first_above(d, {a})"],
]
_WIDE = [
    "int(d[{a} % len(d)])",
    "int(d[{a} % len(d)]) - {b}",
    "int(d[{a} % len(d)] if {test} else {b})",
    "int(d[{a} % len(d)] + d[0]) % 300",
    "int(d[{a} % len(d)] // {c})",
    "int(d[{a} % len(d)] % {c})",
    "int(d[{a} % len(d)] >> {s})",
    "int(np.minimum(d[{a} % len(d)], {c}))",
    "int(np.int64({a} * 50).astype(np.{byte}))",
    "int(np.int64({a}).astype(np.{byte}) + np.{byte}(125))",
    "int(np.int64({a}).astype(np.{byte}) % np.{byte}({c}))",
    "int(np.int64({a}).astype(np.{byte}) // np.{byte}({c}))",
    "int(np.int64({a} + 2**32).astype(np.int32))",
    "int(np.int64({a}).astype(np.uint32) >> 29)",
    "int((np.int64({a}).astype(np.int32) + np.int32(2**31 - 3)) >> 29)",
    "int((np.int64({a}) + huge) >> 61)",
    "int(np.int64({a}) * huge % {c})",
    "int(np.minimum(np.int64({a}).astype(np.uint64), np.uint64({c})))",
]
_TESTS = [
    *["{a} < {b}", "{a} <= {b}", "{a} > {b}", "{a} >= {b}", "{a} == {b}", "{a} != {b}"],
    *["{a} < {c}", "{a} <= {c}", "{a} > {c}", "{a} >= {c}", "{a} == {c}", "{a} != 0", "{a} > 0"],
    *["{a} < m", "{a} + {c} < n", "2 * {a} < {b}", "0 < {a} <= {b}", "{a} % 2 == 0", "m > 1"],
    *["d[{a} % len(d)] > 1", "np.int64({a}).astype(np.uint8) < {c}", "np.int64({a}) + huge > 0"],
    "np.int64({a}).astype(np.uint64) <= {c}",
]
_STEPS = [
    *["{v} += {c}", "{v} += 3", "{v} -= {c}", "{v} //= 2", "{v} >>= 1", "{v} = {k}", "{v} += {k}"],
    *["{v} = (2 * {v} + 1) % 11", "{v} = {c} - {v}", "if {test}:\n    {v} = {k}"],
    *["if {test}:\n    {v} += 1", "{v} = int(nxt[{v} % len(nxt)])", "{v} = ({v} + 9) // 2"],
]


class Writer:
    """Writes statements. Every expression uses one of `names`, so none is a constant."""

    def __init__(self, rng, access, accesses):
        """`access(names)` writes the lines of an access, and is called so many times."""
        self.rng, self.access, self.left = rng, access, accesses
        self.count = 0

    def fresh(self, prefix):
        self.count += 1
        return f"{prefix}{self.count}"

    def name(self, names):
        """The latest names are the ones that the enclosing loops and tests say most about."""
        return names[-1] if self.rng.random() < 0.55 else self.rng.choice(names)

    def fill(self, template, names, depth=0, **fields):
        rng = self.rng
        first = self.name(names)
        others = [name for name in names if name != first]
        a = f"({self.expression(names, depth - 1)})" if depth > 0 else first
        if "{test}" in template:
            fields["test"] = self.test(names)
        fields |= {"s": rng.randint(1, 2), "mask": rng.choice([1, 3, 5, 6, 7, -2])}
        byte = rng.choice(["int8", "uint8"])
        return template.format(a=a, b=rng.choice(others), c=rng.randint(1, 5), byte=byte, **fields)

    def expression(self, names, depth=0):
        return self.fill(self.rng.choice(self.rng.choice([_LINEAR, _OTHER, _OTHER])), names, depth)

    def index(self, names, simple):
        if simple:
            return self.fill(
                self.rng.choice(["{a}", "{c} * {a} - {b}", "{a} + i", *_LINEAR]), names
            )
        draw = self.rng.random()
        if draw < 0.25:
            return self.name(names)
        if draw < 0.45:
            return self.fill(self.rng.choice(_WIDE), names)
        return self.expression(names, depth=draw > 0.85)

    def test(self, names):
        one, other = (self.fill(self.rng.choice(_TESTS), names) for _ in range(2))
        forms = [f"{one} and {other}", f"{one} or {other}", f"not ({one} or {other})", f"not {one}"]
        return self.rng.choice(forms + [one] * 7)

    def block(self, names, depth=0, in_loop=False):
        """The names that it defines are added to `names`."""
        rng, lines = self.rng, []
        while self.left > 0:
            kinds = [self.guarded, self.counted, self.carried, self.carried, self.repeated]
            if depth < 3 and rng.random() < (0.85, 0.35, 0.15)[depth]:
                lines += rng.choice(kinds + [self.joined])(names, depth + 1, in_loop)
            else:
                if in_loop and rng.random() < 0.2:
                    lines += [f"if {self.test(names)}:", "    " + rng.choice(["break", "continue"])]
                self.left -= 1
                lines += self.access(names)
            if depth and rng.random() < 0.7:
                break
        return lines or ["pass"]

    def nest(self, names):
        """Plain loops with the same bounds in every thread, so that the host knows the extremes."""
        lines = []
        while self.left > 0:
            counters = [self.fresh("k") for _ in range(self.rng.randint(0, 2))]
            self.left -= 1
            body = self.access(names + counters)
            for k in reversed(counters):
                bounds = self.rng.choice(["m", "1, m", "m, n + 2", "-1, m - 1", "3", "m, 4", "n"])
                if self.rng.random() < 0.25:  # Its bounds then say less than they seem to.
                    bounds = self.rng.choice(["0, m + 3, 2", "m, 8, 3", "i", "i, m", "0, m, 2"])
                body = [f"for {k} in range({bounds}):", *indent(body)]
            lines += body
        return lines

    def guarded(self, names, depth, in_loop):
        names = [*names, self.name(names)]
        lines = [f"if {self.test(names)}:", *indent(self.block(list(names), depth, in_loop))]
        if self.rng.random() < 0.5:
            lines += ["else:", *indent(self.block(list(names), depth, in_loop))]
        return lines

    def joined(self, names, depth, in_loop):
        v = self.fresh("v")
        lines = [f"{v} = {self.expression(names)}", f"if {self.test(names)}:"]
        lines.append(f"    {v} = {self.expression(names)}")
        names.append(v)
        return lines

    def range(self, names):
        forms = [
            *["m", "m", "n", "{c}", "{a}", "{a} + 1", "1, m", "m, n + 2", "{a}, m + {c}"],
            *["{a}, {b}", "{a} - 1, {a} + {c}", "0, m + 4, {c}", "{s}, 9, {c}", "{a}, 7, {c}"],
            *["m, -1, -1", "6, {a}, -{c}", "0, 6, abs(m) + 1", "min({a}, 4)", "{a}, 3, m or -1"],
        ]
        return f"range({self.fill(self.rng.choice(forms), names)})"

    def counted(self, names, depth, in_loop):
        k = self.fresh("k")
        return [f"for {k} in {self.range(names)}:", *indent(self.block([*names, k], depth, True))]

    def carried(self, names, depth, in_loop):
        """A loop with a variable that is not its counter, though it may look like one."""
        rng, k, v = self.rng, self.fresh("k"), self.fresh("v")
        start = rng.choice(["0", "1", "8", self.name(names), self.expression(names)])
        lines = [f"{v} = {start}", f"for {k} in {self.range(names)}:"]
        step = self.fill(rng.choice(_STEPS), [*names, k], v=v, k=k).splitlines()
        if rng.random() < 0.15:  # Its type differs before and after the first step.
            lines[0] = f"{v} = {self.name(names)} % len(nxt)"
            step = [f"{v} = nxt[{v}]"]
            v = f"int({v})"
        elif rng.random() < 0.15:
            other = self.fresh("v")
            lines.insert(0, f"{other} = {self.name(names)}")
            step = [f"{v}, {other} = {other}, {v} + 1"]
        body = self.block([*names, k, v], depth, True)
        names.append(v)
        lines += indent(body + step if rng.random() < 0.75 else step + body)
        # The compiler drops a load that nothing uses, and its check with it.
        return [*lines, f"acc += {v}"]

    def repeated(self, names, depth, in_loop):
        rng, v = self.rng, self.fresh("v")
        forms = [
            *[("{v} > 0", "{v} //= 2"), ("{v} > 0", "{v} >>= 1"), ("{v} >= 0", "{v} -= {c}")],
            *[
                ("{v} < m + 3", "{v} += {c}"),
                ("{v} <= n", "{v} += 2"),
                ("0 < {v} < 20", "{v} *= 2"),
            ],
            ("{v} < -1", "{v} >>= 1"),
            ("{v} < 6 and d[{v} % len(d)] != 0", "{v} += 1"),
        ]
        test, step = (self.fill(text, names, v=v) for text in rng.choice(forms))
        lines = [f"{v} = {self.expression(names)}", f"while {test}:"]
        # A `continue` must not skip the step.
        early = rng.random() < 0.3
        body = self.block([*names, v], depth, early)
        names.append(v)
        return lines + indent([step, *body] if early else [*body, step])
