"""The sizes, elements and slices of arrays."""

import ast
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from .builder import Builder, Mismatch, Refusal
from .ir import Argument, Block, Slicing
from .operators import add, binary, count
from .scalars import (
    both,
    compare,
    convert,
    index_name,
    is_constant,
    maximum,
    minimum,
    narrow,
    require,
    select,
    to_index,
)
from .slices import Span, takes_most
from .values import (
    INT,
    MAX_UNROLLED,
    SIZES,
    Array,
    ArrayType,
    Bordered,
    Scalar,
    ScalarType,
    Value,
    Width,
    bounded,
    checked_dtype,
)


def size_of(b: Builder, array: Array, dim: int) -> Value:
    if array.is_guessed:
        b.plan.revise({array.name: None})
    if (known := array.type.shape[dim]) is not None:
        return known
    if array.sizes is not None:
        size = bounded(array.sizes[dim], *SIZES)
    else:
        name = b.optional("memref.dim", (array.name, index_name(b, dim)), (array.type.mlir,))
        b.sizes[name], size = (array.name, dim, array.type.mlir), Scalar(name, INT, bounds=SIZES)
    if isinstance(size, Scalar) and dim == array.type.rank - 1 and array.width != Width():
        b.widths[size.name] = array.width
    return size


def width_of(b: Builder, size: Value) -> Width:
    if isinstance(size, Scalar):
        return b.widths.get(size.name, Width())
    return Width(size if 0 <= size <= MAX_UNROLLED else 0)


def prefer_constants(b: Builder, shape: Sequence[Value]) -> None:
    """Translates a kernel again for its arguments' widths, if that makes a size a constant."""
    for size in shape:
        names = b.sources(size.name) if b.in_kernel and isinstance(size, Scalar) else []
        leaves = [name for name in names if name not in b.definitions]
        if leaves and all(name in b.widths for name in leaves):
            widths = [b.widths[name] for name in leaves]
            b.plan.widths.update(*(width.origins for width in widths))
            sizes = {("width", at): x.size for x in widths for at in x.origins}
            if all(sizes.values()) and sizes.keys() - b.plan.revised.keys():
                b.plan.revise(sizes)


def identity(b: Builder, value: Value) -> Hashable:
    """Ints with the same identity are equal."""
    return b.identity(value.name) if isinstance(value, Scalar) else repr(value)


def shape_of(b: Builder, array: Array) -> tuple[Value, ...]:
    return tuple(size_of(b, array, dim) for dim in range(array.type.rank))


def as_tuple(value: Value) -> tuple[Value, ...]:
    return value if isinstance(value, tuple) else (value,)


def as_shape(b: Builder, value: Value) -> tuple[Value, ...]:
    return tuple(to_index(b, size, "a size") for size in as_tuple(value))


def static_type(b: Builder, shape: Value, dtype: Value, shared: bool = False) -> ArrayType:
    prefer_constants(b, sizes := as_shape(b, shape))
    if not is_constant(*sizes) or any(size < 1 for size in sizes):
        raise Refusal(
            "the sizes of an array that a kernel makes must be positive constants, "
            "such as an argument's last size if that is at most 16, or any size that Shape states"
        )
    return ArrayType(ScalarType(checked_dtype(dtype)), sizes, shared=shared)


def is_slice(index: Value) -> bool:
    return any(isinstance(part, slice) or part is Ellipsis for part in as_tuple(index))


def check_rank(label: str, rank: int, given: int) -> None:
    if given != rank:
        indices = "index" if given == 1 else "indices"
        raise Mismatch(f"'{label}' has rank {rank}, but is given {given} {indices}")


def _position(b: Builder, array: Array, dim: int, index: Value) -> Value:
    """Only a constant counts from the end. Testing any other would hide it from the analyses."""
    index = to_index(b, index, checked=False)
    if not (is_constant(index) and index < 0):
        return index
    position = add(b, size_of(b, array, dim), index)
    if not b.in_kernel:
        require_inside(b, array, dim, position, written=index)
    return position


def positions(b: Builder, array: Array, index: Value) -> list[Value]:
    """The indices of one element."""
    check_rank(array.label, array.type.rank, len(as_tuple(index)))
    return [_position(b, array, dim, part) for dim, part in enumerate(as_tuple(index))]


def element(b: Builder, array: Array, at: Sequence[Value]) -> list[str]:
    """The operands that name an element."""
    return [array.name, *(index_name(b, index) for index in at)]


def load(b: Builder, array: Array, at: Sequence[Value]) -> Scalar:
    name = b.impure("memref.load", element(b, array, at), (array.type.mlir,))
    return Scalar(name, array.type.element)


def store(b: Builder, array: Array, at: Sequence[Value], value: Value) -> None:
    name = narrow(b, value, array.type.element).name
    b.effect("memref.store", (name, *element(b, array, at)), (array.type.mlir,))


def neighbor(b: Builder, source: Bordered, index: Value) -> Scalar:
    array, to = source.array, source.array.type
    check_rank(array.label, to.rank, len(as_tuple(index)))
    padding = [] if source.padding is None else [convert(b, source.padding, to.element).name]
    operands = element(b, array, as_tuple(index)) + padding
    return Scalar(b.impure("offload.neighbor", operands, (to.mlir,), source.rule), to.element)


@contextmanager
def along(b: Builder, size: Value) -> Iterator[Scalar]:
    """Builds a loop over one dimension, and gives its counter."""
    limits = [index_name(b, x) for x in (0, size, 1)]
    counter = Scalar(b.fresh(), INT, bounds=SIZES)
    with b.inside(Block([Argument(counter.name, INT.mlir)])) as body, b.repeating():
        yield counter
    b.nest("scf.for", limits, (), body)


def require_inside(b: Builder, array: Array, dim: int, index: Value, written: int = 0) -> Value:
    """Reports an index that is out of bounds, and returns whether it is in bounds."""
    size = size_of(b, array, dim)
    inside = both(b, compare(b, "ge", index, 0), compare(b, "lt", index, size))
    subject = f"dimension {dim} of " * (array.type.rank > 1) + f"'{array.label}'"
    message = f"index {{}} is out of bounds for {subject}, which has size {{}} [in-bounds]"
    require(b, inside, message, written or index, size)
    return inside


def _clip(b: Builder, bound: Value, size: Value) -> Value:
    bound = to_index(b, bound, "the bound of a slice")
    if is_constant(bound) and bound >= 0:
        return minimum(b, size, bound) if bound else 0
    from_end = maximum(b, add(b, size, bound), 0)
    return select(b, compare(b, "lt", bound, 0), from_end, minimum(b, size, bound))


def _clip_backwards(b: Builder, bound: Value, size: Value) -> Value:
    bound = to_index(b, bound, "the bound of a slice")
    from_end = maximum(b, add(b, size, bound), -1)
    return select(b, compare(b, "lt", bound, 0), from_end, minimum(b, add(b, size, -1), bound))


def span(b: Builder, part: slice, size: Value) -> tuple[Value, Value, int]:
    """The start, the length and the step of a slice of one dimension."""
    step = 1 if part.step is None else to_index(b, part.step, "the step of a slice")
    if not is_constant(step) or not 0 < abs(step) < 2**31:
        raise Refusal(
            "the step of a slice must be a constant other than 0; "
            "loop over range(start, stop, step)"
        )
    if is_whole(part):
        return 0, size, 1
    if step < 0:
        last = add(b, size, -1)
        start = last if part.start is None else _clip_backwards(b, part.start, size)
        stop = -1 if part.stop is None else _clip_backwards(b, part.stop, size)
        return start, count(b, start, stop, step), step
    start = 0 if part.start is None else _clip(b, part.start, size)
    stop = size if part.stop is None else _clip(b, part.stop, size)
    return start, count(b, start, stop, step), step


def is_whole(part: Value) -> bool:
    return isinstance(part, slice) and part == slice(None)


def spelled_out(index: Value, rank: int, label: str) -> list[Value]:
    """An index with a part for each dimension, and without `...`. A None takes no dimension."""
    parts = list(as_tuple(index))
    dots = next((at for at, part in enumerate(parts) if part is Ellipsis), len(parts))
    del parts[dots : dots + 1]
    if (given := sum(part is not None for part in parts)) > rank:
        check_rank(label, rank, given)
    parts[dots:dots] = [slice(None)] * (rank - given)
    return parts


def subview(b: Builder, array: Array, index: Value) -> Array:
    """Slices as NumPy does. An index out of bounds is reported, and leaves nothing to access."""
    parts = spelled_out(index, array.type.rank, array.label)
    if all(map(is_whole, parts)):
        return array
    if b.in_kernel:
        return _subview(b, array, parts)
    # One name for one slice shows that `x[1:] = 2 * x[1:]` works in place.
    ends = [(x.start, x.stop, x.step) if isinstance(x, slice) else (x,) for x in parts]
    key = array.name, *(tuple(identity(b, end) for end in each) for each in ends)
    return replace(b.once(key, lambda: _subview(b, array, parts)), writable=array.writable)


def _subview(b: Builder, array: Array, parts: Sequence[Value]) -> Array:
    spans, offsets, strides, inside = [], [], [], True
    sizes: dict[int, Value] = {}
    for dim, (part, stride) in enumerate(zip(parts, array.type.known_strides, strict=True)):
        if isinstance(part, slice):
            start, sizes[dim], step = span(b, part, size_of(b, array, dim))
            spans.append(Span(start, sizes[dim], step, takes_most(part, step)))
            strides.append(stride and stride * step)
        else:
            spans.append(Span(start := _position(b, array, dim, part)))
            # The compiler checks the slices of a kernel's input, and can do so at the launch.
            if array.writable or not b.in_kernel:
                inside = both(b, inside, require_inside(b, array, dim, start))
        offsets.append(index_name(b, start))
    if not sizes:
        raise Refusal("a slice must keep a dimension; use `k : k + 1` for one element")
    if not b.in_kernel:  # A thread ends at its error, but the host goes on.
        sizes = {dim: select(b, inside, size, 0) for dim, size in sizes.items()}
    operands = array.name, *offsets, *(index_name(b, size) for size in sizes.values())
    steps = [each.step for each in spans]
    slicing = Slicing([None if dim in sizes else 1 for dim in range(len(parts))], steps)
    to = replace(array.type, shape=(None,) * len(sizes), strides=tuple(strides))
    name = b.impure("memref.subview", operands, (array.type.mlir, to.mlir), slicing)
    b.slices[name] = array.name, tuple(spans)
    part = replace(array, name=name, type=to, sizes=tuple(sizes.values()), base=array.whole)
    return replace(
        part, label=array.label + "[...]", width=width_of(b, part.sizes and part.sizes[-1])
    )


def around(b: Builder, array: Array, at: Sequence[Value]) -> Array:
    """The array of just one element, which must exist."""
    if not at:
        return array
    ones = (1,) * len(at)
    to = replace(array.type, shape=ones, strides=array.type.known_strides)
    types = array.type.mlir, to.mlir
    name = b.opaque("memref.subview", element(b, array, at), types, Slicing(ones, ones))
    return replace(array, name=name, type=to)


def head(b: Builder, array: Array, shape: Sequence[int]) -> Array:
    """The first elements, which must exist."""
    to = replace(array.type, shape=tuple(shape), strides=array.type.known_strides)
    operands, slicing = element(b, array, [0] * to.rank), Slicing(shape, (1,) * to.rank)
    name = b.opaque("memref.subview", operands, (array.type.mlir, to.mlir), slicing)
    return replace(array, name=name, type=to, sizes=None)


def reversal(rank: int, count: int | None) -> tuple[int, ...]:
    """The dimensions, with the last `count` of them in reverse, or all."""
    kept = 0 if count is None else rank - count
    return *range(kept), *range(kept, rank)[::-1]


def transpose(b: Builder, array: Array, count: int | None = None) -> Array:
    if array.type.rank < 2:
        return array
    order = reversal(array.type.rank, count)

    def turned(items: Sequence[Value]) -> tuple[Value, ...]:
        return tuple(items[dim] for dim in order)

    source = retype(b, array, replace(array.type, strides=array.type.known_strides))
    to = replace(
        array.type, shape=turned(array.type.shape), strides=turned(source.type.known_strides)
    )
    name = b.opaque("memref.transpose", (source.name,), (source.type.mlir, to.mlir), order)
    sizes = turned(shape_of(b, array))
    return replace(array, name=name, type=to, sizes=sizes, base=array.whole, width=Width())


def flattened(b: Builder, array: Array, kept: int = 0) -> Array:
    """Makes one dimension of two or more, which are all but the last `kept`, in C order."""
    source = retype(b, array, replace(array.type, shape=(None,) * array.type.rank))
    to, count = replace(array.type, shape=(None,) * (1 + kept)), array.type.rank - kept
    groups = tuple(range(count)), *((dim,) for dim in range(count, array.type.rank))
    types = source.type.mlir, to.mlir
    name = b.opaque("memref.collapse_shape", (source.name,), types, groups)
    shape = shape_of(b, array)
    sizes = elements(b, shape[:count]), *shape[count:]
    return replace(array, name=name, type=to, sizes=sizes, base=array.whole, width=Width())


def retype(b: Builder, array: Array, to: ArrayType) -> Array:
    if array.type.mlir == to.mlir:
        return array
    name = b.opaque("memref.cast", (array.name,), (array.type.mlir, to.mlir))
    return replace(array, name=name, type=to, base=array.whole)


def address(b: Builder, name: str, to: str) -> Scalar:
    """That of the memory in which an array lies."""
    return Scalar(b.optional("memref.extract_aligned_pointer_as_index", [name], [to]), INT)


def reach(b: Builder, array: Array) -> tuple[Value, Value]:
    """The addresses of its first byte and its last, unless it is empty."""
    to, width = array.type, array.type.element.dtype.itemsize
    names = [b.fresh() for _ in range(2 + 2 * to.rank)]
    types = to.mlir, ArrayType(to.element, ()).mlir, *[INT.mlir] * (len(names) - 1)
    b.effect("memref.extract_strided_metadata", [array.name], types, results=names)
    offset, *numbers = (Scalar(name, INT) for name in names[1:])
    low = high = add(b, address(b, array.name, to.mlir), binary(b, ast.Mult, offset, width))
    for size, stride in zip(numbers[: to.rank], numbers[to.rank :], strict=True):
        step = binary(b, ast.Mult, add(b, size, -1), binary(b, ast.Mult, stride, width))
        low, high = add(b, low, minimum(b, step, 0)), add(b, high, maximum(b, step, 0))
    return low, add(b, high, width - 1)


def elements(b: Builder, shape: Sequence[Value]) -> Value:
    total: Value = shape[0] if shape else 1
    for size in shape[1:]:
        total = binary(b, ast.Mult, total, size)
    return bounded(total, *SIZES)


def require_same_shape(
    b: Builder,
    names: tuple[str, str],
    first: Sequence[Value],
    second: Sequence[Value],
    advice: str = "",
) -> None:
    for dim, (x, y) in enumerate(zip(first, second, strict=True)):
        if identity(b, x) != identity(b, y):
            where = f" in dimension {dim}" * (len(first) > 1)
            message = f"{names[0]} has size {{}}{where}, but {names[1]} has size {{}}{advice}"
            require(b, compare(b, "eq", x, y), message, x, y)
