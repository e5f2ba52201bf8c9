"""The strategy of a plain `Out` array follows from its indices."""

import itertools
import random
from collections import Counter, defaultdict

import numpy as np
import pytest
from kernel_support import from_source

from mlir_offload import ArgumentError, CompileError, KernelFault, host, kernel, resident, stages

HEAD = "STEPS = np.array([0, 1, -1, 2])\ndef f(x: In, out: Out, c: int):\n    n, m = x.shape\n"


def make(body):
    return from_source(HEAD + "".join(f"    {line}\n" for line in body.splitlines()))


def ramp(shape):
    return np.arange(np.prod(shape), dtype=float).reshape(shape) ** 2 % 23


# The shape of `out` where `x` has the shape (5, 20), the strategy, and the kernel's body.
ACCEPTED = [
    ((5, 3), "tile<1x*>", "for i in each(n):\n    out[i, 0], out[i, 2] = x[i, 0], out[i, 1]"),
    ((4, 5, 20), "tile<*x1x1>", "for i, j in each(x):\n for q in range(4): out[q, i, j] += q"),
    ((20, 5), "disjoint", "for i, j in each(x):\n    out[j, i] = x[i, j]"),
    ((9,), "disjoint", "for i in each(n - 2):\n    out[i + c] = x[i, 0]"),
    ((11,), "disjoint", "for i in each(n):\n    out[2 * i], out[2 * i + 1] = i, out[2 * i]"),
    ((10,), "disjoint", "for i in each(n):\n    out[i], out[i + n] = out[i + n], out[i]"),
    ((100,), "disjoint", "for i, j in each(x):\n    out[i * m + j] = -x[i, j]"),
    ((100,), "disjoint", "for j in each(m):\n for i in range(n): out[j * n + i] += x[i, j]"),
    (
        (100,),
        "disjoint",
        "for i in each(n):\n for j in range(1, m): out[i * m + j] += out[i * m + j - 1]",
    ),
    ((100,), "disjoint", "for i, j in each(x):\n    out[(i + c) % n * m + (j - 1) % m] = x[i, j]"),
    ((100,), "disjoint", "for i, j in each(x):\n    out[np.int32(i) * m + j] = -x[i, j]"),
    (
        (5,),
        "disjoint",
        "for i in each(n // 2):\n    out[i], out[n - 1 - i] = out[n - 1 - i], out[i]",
    ),
    ((5, 4), "disjoint", "for j in each(m):\n    out[j // 4, j % 4] = j"),
    (
        (6, 21),
        "disjoint",
        "for i, j in each((range(n), range(m - 1, -1, -3))): out[i, j] = x[i, j]",
    ),
    ((6,), "disjoint", "for _ in each(1): out[0] = 7\nfor i in each(range(1, 6)): out[i] = i"),
    (
        (4, 5, 20),
        "disjoint",
        "for i, j in each(x):\n for q in range(4):\n"
        "  out[q, (i + STEPS[q]) % n, (j - q) % out.shape[2]] = x[i, j] + q",
    ),
    (
        (5, 20),
        "disjoint",
        "for i, j in each(out):\n if 0 < i < n - 1 and 0 < j and (i + j) % 2 == c:\n"
        "  out[i, j] = out[i - 1, j] + out[i + 1, j] - out[i, j - 1]",
    ),
]


@pytest.mark.parametrize("shape, strategy, body", ACCEPTED, ids=range(len(ACCEPTED)))
def test_indices_that_are_one_to_one(shape, strategy, body):
    x, got, wanted = ramp((5, 20)), ramp(shape), ramp(shape)
    compiled = kernel(opt_level=1)(make(body))
    compiled(x, got, 1)
    kernel(interpret=True)(make(body))(x, wanted, 1)
    assert np.array_equal(got, wanted) and not np.array_equal(got, ramp(shape))
    assert f"#offload.{strategy}" in compiled.mlir(x, got, 1)


def test_blocks_own_rows_and_elements():
    function = from_source("""
        def f(x: In, out: Out, firsts: Out):
            launch_grid(len(x))
            for j in range(thread_id(), x.shape[1], 8):
                out[block_id(), j] = 2 * x[block_id(), j]
            if thread_id() == 0:
                firsts[block_id()] = x[block_id(), 0]
    """)
    x, out, firsts = ramp((3, 21)), np.zeros((3, 21)), np.zeros(3)
    kernel(block=8)(function)(x, out, firsts)
    assert np.array_equal(out, 2 * x) and np.array_equal(firsts, x[:, 0])


def test_outputs_of_two_ranks():
    source = "def f(a: Out, b: Out):\n for k in each(a): a[k] = 1\n for k in each(b): b[k] += 2\n"
    a, b = np.zeros((3, 4)), np.zeros(9, complex)
    kernel(from_source(source))(a, b)
    assert (a == 1).all() and (b == 2).all()


def test_the_launch_checks_that_a_periodic_index_does_not_repeat():
    f = kernel(make("for i in each(n):\n    out[(i + 1) % c] = i"))
    f(ramp((5, 1)), out := np.zeros(5), 5)
    assert out.tolist() == [4, 0, 1, 2, 3]
    with pytest.raises(ArgumentError, match=r":5:.*5 threads would share 4 elements of 'out'"):
        f(ramp((5, 1)), out, 4)


def test_the_launch_checks_a_step_that_is_an_argument():
    f = kernel(make("for i, j in each(x):\n    out[i * c + j] = x[i, j]"))
    f(ramp((2, 2)), out := np.zeros(5), 3)
    f(ramp((2, 0)), out, 0)
    assert out.tolist() == [0, 1, 0, 4, 9]
    with pytest.raises(ArgumentError, match=r":5:.*two threads may reach one element of 'out'"):
        f(ramp((2, 2)), out, 1)


def test_the_kernel_checks_a_shift_from_data_that_could_wrap():
    f = kernel(make("for i in each(n):\n    out[(i + x[0, 0]) % n] = i"))
    f(np.full((3, 1), -1), out := np.zeros(3), 0)
    assert out.tolist() == [1, 2, 0]
    with pytest.raises(KernelFault, match=r"may have wrapped \[one-owner\]"):
        f(np.full((3, 1), 2**63 - 2), out, 0)


@pytest.mark.parametrize("interpret", [False, True])
def test_outputs_that_are_larger_than_their_loop(interpret):
    program = from_source("""
        @kernel
        def faces(p: In, u: Out, v: Out):
            for i, j in each(p):
                u[i, j], v[i, j] = p[i, j], -p[i, j]

        def f(p: In, u: Out, v: Out):
            u += 1
            faces(p, u, v)
    """)
    compiled = host(interpret=interpret, opt_level=1)(program)
    for more in (0, 1, 0):
        p, u, v = ramp((2, 3)), np.zeros((2 + more, 3)), np.zeros((2, 3 + more))
        compiled(p, u, v)
        assert (u[:2] == p).all() and (v[:, :3] == -p).all() and (u[2:] == 1).all()
    assert "disjoint" not in compiled.mlir(p, u, v)


@pytest.mark.parametrize("interpret", [False, True])
def test_an_input_may_be_the_output_if_threads_read_only_their_own(interpret):
    source = "def f(a: In, b: In, c: Out):\n for i in each(c): c[i] = a[i] + b[{}]"
    add, shift = (kernel(interpret=interpret)(from_source(source.format(k))) for k in "i0")
    add(x := ramp(4), np.ones(4), x)
    add(x, x[:], x)
    shift(x, np.ones(4), x)
    assert x.tolist() == [3, 5, 11, 21]
    with pytest.raises(KernelFault if interpret else ArgumentError, match=r"no-alias|one-owner"):
        shift(x, x, x)
    with pytest.raises(ArgumentError, match="no-alias"):
        add(x[::-1], x, x)


_TERMS = ["i", "i", "i", "j", "j", "j", "k", "k", "c", "1", "STEPS[k]", "i // 2", "int(x[i, 0])"]
_FACTORS = ["", "", "", "", "2 * ", "3 * ", "4 * ", "-", "m * ", "n * ", "c * ", "k * "]
_GUARDS = ["True"] * 4 + ["(i + j) % 2 == c", "(i + j) & 1", "(i + 2 * j) % 3 == 1", "not j % 2"]
_GUARDS += ["i == 1", "j != 1", "j == 1 or i == 2", "not (j != c or k == 1)", "i == j", "j == k"]


def _program(rng):
    """Two accesses, the second of which is most often a near miss of the first."""

    def index(first):
        rest = (rng.choice(_FACTORS) + rng.choice(_TERMS) for _ in range(rng.choice([0, 0, 1, 2])))
        text = " + ".join([rng.choice(_FACTORS) + first, *rest])
        return f"({text}) % {rng.choice('nm')}" if rng.random() < 0.2 else f"40 + {text}"

    first = [index(name) for name in rng.sample("ijk", 3)]
    if rng.random() < 0.3:
        first[:2] = f"{rng.choice(_FACTORS[4:])}i + {rng.choice('jk')}", index(rng.choice("jk"))
    second = [rng.choice([x, x, x, f"{x} + 1", f"{x} + n", index("j")]) for x in first]
    guard = rng.choice(_GUARDS)
    other = rng.choice([guard, guard, f"not ({guard})", rng.choice(_GUARDS)])
    space = rng.choice(["x", "x", "(n, range(1, m, 2))", "(range(1, n), m)", "(n, 1)"])
    return f"""\
for i, j in each({space}):
    for k in range({rng.choice(["1", "2", "3", "1, 4", "0, 4, 2", "i", "j, 4", "n"])}):
        if {guard}:
            out[{", ".join(first)}] = 1
        if {other}:
            out[{", ".join(second)}]{rng.choice(["", " = 2"])}"""


def _sweep(rng):
    """A thread reads its neighbours on a periodic grid, or a row and a column that others share."""
    if rng.random() < 0.4:
        guard = rng.choice(["i != c and j != c"] * 2 + ["i != c", "j != c", "i != c or j != c"])
        read = rng.choice(["i, c", "c, j", "c, j", "i, c + 1"])
    else:
        guard = rng.choice(["(i + j) % 2 == c"] * 3 + ["i % 2 == c", "(i + j) % 3 == c"])
        read = f"(i + {rng.randint(-2, 2)}) % {rng.choice('nnm')}, (j + {rng.randint(-1, 1)}) % m"
    return (
        f"for i, j in each(x):\n    if {guard}:\n        out[i, j, 0] = 1\n        out[{read}, 0]"
    )


def _has_race(body, shape, c):
    """Runs the text as a plain loop, on ints that wrap, and notes who touches each element."""
    touches, thread = defaultdict(set), [None]

    class Watcher:
        def __getitem__(self, index, writes=False):
            touches[index].add((thread[0], writes))

        def __setitem__(self, index, _):
            self.__getitem__(index, writes=True)

    def each(space):
        sizes = getattr(space, "shape", space)
        for thread[0] in itertools.product(*(x if type(x) is range else range(x) for x in sizes)):
            yield map(np.int64, thread[0])

    function = make(body)
    function.__globals__["each"] = each
    with np.errstate(all="ignore"):
        function(np.zeros(shape), Watcher(), np.int64(c))
    return any(
        len({who for who, _ in seen}) > 1 and any(writes for _, writes in seen)
        for seen in touches.values()
    )


def find_verdicts(seeds, generate=_program):
    """The compiler, or else the launch, must refuse every call in which threads meet."""
    verdicts, out = Counter(), np.zeros((100, 100, 100), np.int8)
    sizes = ((4, 4), 1), ((3, 3), 0), ((2, 5), 2), ((5, 2), -1), ((3, 4), 5)
    for seed in seeds:
        body = generate(random.Random(seed))
        compiled = kernel(opt_level=0)(make(body))
        if seed % 4 == 3:  # The same in blocks.
            rest = body.partition("\n")[2]
            head = "launch_grid(n)\ni, j = block_id(), thread_id()\nif True:\n"
            compiled = kernel(opt_level=0, block=4)(make(head + rest))
            body = "for i, j in each((n, 4)):\n" + rest
        for shape, c in (*sizes, ((3, 5), 2**63 - 2), ((5, 3), 2**62), ((5, 5), -(2**63))):
            try:
                with resident(out):
                    compiled(np.zeros(shape), out, c)
            except CompileError as error:
                assert "[one-owner]" in str(error), body
                verdicts["refused"] += 1
                break
            except (ArgumentError, KernelFault) as error:
                verdicts[str(error).rpartition(" ")[2]] += 1
            else:
                assert not _has_race(body, shape, c), f"{shape}, c = {c}\n{body}"
                verdicts["ran"] += 1
    return verdicts


def test_no_race_is_ever_proved_absent():
    verdicts = find_verdicts(range(80))
    assert min(verdicts["ran"] / 4, verdicts["refused"], verdicts["[one-owner]"]) > 10, verdicts


def test_no_race_is_proved_absent_from_a_sweep():
    verdicts = find_verdicts(range(30), _sweep)
    assert min(verdicts["ran"] / 4, verdicts["refused"], verdicts["[one-owner]"]) > 4, verdicts


def test_a_periodic_store_from_a_small_array_needs_no_check_and_no_local_memory():
    body = "for i in each(n):\n v = np.array([x[i, 0], 1, 2, 3])\n v += i\n"
    body += " for q in range(4): out[q, (i + STEPS[q]) % n] = v[q]"
    text = kernel(make(body)).mlir(ramp((5, 20)), ramp((4, 5)), 0)
    (fast,) = (
        x for x in stages(text, target="sm_90")["sm_90.ptx"].split(".entry") if "_fast(" in x
    )
    # Two items together, and one alone at the launch's edge.
    assert ".local" not in fast and "atom." not in fast and fast.count("st.global") == 3 * 4
