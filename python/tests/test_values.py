"""Scalars and dtypes on their way in, and results on their way out."""

import gc
import math
import mmap
import weakref
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ramp

import mlir_offload as mo

DTYPES = {
    "i1": ["bool"],
    "i8": ["int8", "uint8"],
    "i16": ["int16", "uint16"],
    "i32": ["int32", "uint32"],
    "i64": ["int64", "uint64"],
    "si32": ["int32"],
    "ui8": ["uint8"],
    "ui64": ["uint64"],
    "index": ["int64"],
    "f16": ["float16"],
    "f32": ["float32"],
    "f64": ["float64"],
    "complex<f32>": ["complex64"],
    "complex<f64>": ["complex128"],
}


@pytest.fixture(scope="module")
def identity():
    """`identity[T]` returns its scalar, and `identity["load T"]` its array's second element."""
    return mo.compile(
        "\n".join(
            f"""func.func @"{t}"(%v: {t}) -> {t} {{ return %v : {t} }}
            func.func @"load {t}"(%x: memref<2x{t}>) -> {t} {{
              %v = affine.load %x[1] : memref<2x{t}>
              return %v : {t}
            }}"""
            for t in [*DTYPES, "bf16", "i5", "i128", "vector<2xf32>"]
        )
    )


@pytest.mark.parametrize("element", DTYPES)
def test_dtypes(identity, element):
    for dtype in {name for names in DTYPES.values() for name in names}:
        array = np.array([0, 3], dtype)
        if dtype in DTYPES[element]:
            assert identity[f"load {element}"](array) == array[1]
            assert identity[element](array[1]) == array[1]
        else:
            with pytest.raises(mo.ArgumentTypeError, match=f"'x' must have dtype .*, not {dtype}"):
                identity[f"load {element}"](array)


@pytest.mark.parametrize(
    ("element", "least", "most", "returned"),
    [
        ("i8", -128, 255, -1),
        ("i5", -16, 31, -1),
        ("si32", -(2**31), 2**31 - 1, 2**31 - 1),
        ("ui8", 0, 255, 255),
        ("i64", -(2**63), 2**64 - 1, -1),
        ("ui64", 0, 2**64 - 1, 2**64 - 1),
        ("index", -(2**63), 2**63 - 1, 2**63 - 1),
    ],
)
def test_integer_ranges(identity, element, least, most, returned):
    assert identity[element](least) == least
    assert identity[element](most) == returned
    for outside in (least - 1, most + 1):
        with pytest.raises(mo.ArgumentError, match="'v' .*does not fit"):
            identity[element](outside)


@settings(derandomize=True, deadline=None, database=None, max_examples=500)
@given(st.floats() | st.floats(-7e4, 7e4) | st.floats(-1e-4, 1e-4))
def test_floats_round_as_numpy_does(identity, value):
    for element in ("f16", "f32", "f64"):
        with np.errstate(over="ignore"):
            expected = float(np.dtype(DTYPES[element][0]).type(value))
        assert repr(identity[element](value)) == repr(expected)


@pytest.mark.parametrize(
    ("value", "rounded"),
    [
        (-2.5, -2.5),
        (1 + 2**-8, 1.0),
        (1 + 2**-8 + 2**-40, 1 + 2**-7),
        (1 + 3 * 2**-8, 1 + 2**-6),
        (0.75 * 2**-133, 2**-133),
        (3.4e38, math.inf),
        (-math.inf, -math.inf),
        (math.nan, math.nan),
    ],
)
def test_bfloat16_rounds_to_nearest_even(identity, value, rounded):
    assert repr(identity["bf16"](value)) == repr(rounded)


def test_scalars_widen_but_never_change_kind(identity):
    assert identity["complex<f32>"](1.5 - 2j) == 1.5 - 2j
    assert identity["complex<f64>"](np.int8(3)) == 3
    assert identity["f32"](True) == 1
    assert identity["i32"](np.True_) == 1
    assert identity["i1"](False) is False
    with pytest.raises(mo.ArgumentTypeError, match="must be an integer, not float"):
        identity["i32"](1.0)
    with pytest.raises(mo.ArgumentTypeError, match="must be a bool, not int"):
        identity["i1"](1)


@pytest.mark.parametrize("name", ["i128", "vector<2xf32>", "load i5"])
def test_types_that_python_cannot_pass(identity, name):
    with pytest.raises(mo.ArgumentTypeError, match="cannot be called from Python: '[vx]' has"):
        identity[name](1)


@pytest.fixture(scope="module")
def makers():
    return mo.compile("""
        !column = memref<2xi32, strided<[3], offset: 1>>
        memref.global "private" constant @table : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>
        func.func @constant() -> memref<2x3xi32> {
          %table = memref.get_global @table : memref<2x3xi32>
          return %table : memref<2x3xi32>
        }
        func.func @fresh() -> (memref<2x3xi32>, f64, !column) {
          %table = memref.get_global @table : memref<2x3xi32>
          %new = memref.alloc() {alignment = 256} : memref<2x3xi32>
          memref.copy %table, %new : memref<2x3xi32> to memref<2x3xi32>
          %column = memref.subview %new[0, 1] [2, 1] [1, 1] : memref<2x3xi32> to !column
          %half = arith.constant 0.5 : f64
          return %new, %half, %column : memref<2x3xi32>, f64, !column
        }
        func.func @bytes(%n: index) -> memref<?xi8> {
          %new = memref.alloc(%n) : memref<?xi8>
          return %new : memref<?xi8>
        }""")


def test_results_share_one_allocation(makers):
    whole, half, column = makers.fresh()
    assert (whole.dtype, whole.tolist(), half) == (np.int32, [[1, 2, 3], [4, 5, 6]], 0.5)
    whole[1, 1] = 9
    del whole
    others = [makers.fresh() for _ in range(10)]
    assert column.tolist() == [2, 9]
    assert others[-1][2].tolist() == [2, 5]


def test_results_are_freed(makers):
    def mapped():
        return int(Path("/proc/self/statm").read_text().split()[0]) * mmap.PAGESIZE

    result = makers.bytes(2**28)
    before = mapped()
    del result
    assert before - mapped() > 2**27
    assert makers.bytes(0).shape == (0,)


def test_a_global_is_copied(makers):
    makers.constant()[0, 0] = 7
    assert makers.constant().tolist() == [[1, 2, 3], [4, 5, 6]]


def test_a_view_keeps_its_argument_alive(basics):
    x = ramp(4).copy()
    assert basics.same(x) is x
    part, alive = basics.tail(x), weakref.ref(x)
    part[0] = 9
    assert x.tolist() == [0, 9, 2, 3]
    del x
    gc.collect()
    assert alive() is not None
    del part
    assert alive() is None


def test_a_view_of_a_read_only_argument_is_read_only(basics):
    part = basics.tail(np.broadcast_to(ramp(4), 4))
    assert part.tolist() == [1, 3]
    assert not part.flags.writeable
