"""RAJAPerf's Stream group."""

from mlir_offload import In, Out, Reduce, each, host

from ..problem import benchmark, kernel, read, written


@benchmark("ADD", 1000, lambda n: [written(n), read(n), read(n)])
@kernel
def add(c: Out, a: In, b: In) -> None:
    for i in each(c):
        c[i] = a[i] + b[i]


@benchmark("COPY", 1800, lambda n: [written(n), read(n)])
@kernel
def copy(c: Out, a: In) -> None:
    for i in each(c):
        c[i] = a[i]


@kernel
def add_products(total: Reduce, a: In, b: In) -> None:
    for i in each(a):
        total[()] += a[i] * b[i]


@benchmark("DOT", 2000, lambda n: [written(), read(n), read(n)])
@host
def dot(total: Out, a: In, b: In) -> None:
    total[...] = 0
    add_products(total, a, b)


@benchmark("MUL", 1800, lambda n: [written(n), read(n), 0.2])
@kernel
def mul(b: Out, c: In, alpha: float) -> None:
    for i in each(b):
        b[i] = alpha * c[i]


@benchmark("TRIAD", 1000, lambda n: [written(n), read(n), read(n), 0.1])
@kernel
def triad(a: Out, b: In, c: In, alpha: float) -> None:
    for i in each(a):
        a[i] = b[i] + alpha * c[i]
