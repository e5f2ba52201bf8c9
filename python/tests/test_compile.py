"""Sources, options, diagnostics, passes and stages."""

import ctypes
import pickle

import numpy as np
import pytest
from support import BASICS, assert_works, line_of, ramp, run_python

import mlir_offload as mo


class Printable:
    def __str__(self):
        return BASICS.read_text()


@pytest.mark.parametrize(
    "make",
    [BASICS.read_text, BASICS.read_bytes, Printable, lambda: mo.parse(BASICS)],
    ids=["text", "bytes", "printable", "IR"],
)
def test_sources(make):
    assert_works(mo.compile(make()))


def test_bytecode_keeps_names_and_lines():
    bytecode = bytes(mo.parse(BASICS.read_text(), name="mine.mlir"))
    assert bytecode.startswith(b"ML\xefR")
    module = mo.compile(bytecode)
    assert repr(module.sum) == "<Function sum(x: f32[:]) -> f32>"
    with pytest.raises(mo.KernelFault, match=f"^mine.mlir:{line_of('FAULT')}:.*'x'"):
        module.gather(np.array([9]), ramp(1), ramp(1))
    with pytest.raises(mo.CompileError):
        mo.compile(bytecode[: len(bytecode) // 2])


@pytest.mark.parametrize(
    "source", ["func.func @f() {\n  nonsense\n}", b"\n\xff\xfe", "\n" + "[" * 9999]
)
@pytest.mark.parametrize("action", [mo.parse, mo.compile, mo.stages])
def test_syntax_errors(action, source):
    with pytest.raises(mo.CompileError, match="^bad.mlir:2:") as caught:
        action(source, name="bad.mlir")
    assert (caught.value.file, caught.value.line) == ("bad.mlir", 2)


def test_a_race_is_refused_with_its_witness(tmp_path):
    path = tmp_path / "wide.mlir"
    path.write_text("""!out = !offload.region<256xf32, #offload.stride<64>>
        offload.kernel @fill(%v: f32, %out: !out) {
          offload.view %mine = %out[%i] : !out as memref<f32> {
            memref.store %v, %mine[] : memref<f32>
          }
          offload.return
        }
        func.func @run(%v: f32, %out: memref<256xf32>) {
          %c4 = arith.constant 4 : index
          %c128 = arith.constant 128 : index
          offload.launch @fill(%v, %out) grid(%c4) block(%c128) : f32, memref<256xf32>
          return
        }""")
    with pytest.raises(mo.CompileError, match=r"\[one-owner\]\n    offload.launch @fill") as caught:
        mo.compile(path)
    error, note, *_ = pickle.loads(pickle.dumps(caught.value)).diagnostics
    assert (error.severity, error.file, error.line, error.column) == ("error", str(path), 11, 11)
    assert note.severity == "note"
    assert "both own element" in note.message


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"target": "sm_1"}, mo.CompileError, "unknown target 'sm_1'"),
        ({"target": "cpu sanitize"}, ValueError, "target cannot include"),
        ({"target": []}, ValueError, "target must name"),
        ({"target": "sm_90", "sanitize": True}, mo.CompileError, "sanitizer runs on the CPU"),
        ({"disable": ["speed"]}, mo.CompileError, "unknown optimisation 'speed'"),
        ({"opt_level": 4}, ValueError, "opt_level must be"),
        ({"optimise": True}, TypeError, "unknown option 'optimise'"),
        ({"libraries": "libm.so.6"}, TypeError, "list of paths"),
        ({"libraries": ["/no/such.so"]}, mo.CompileError, "/no/such.so"),
    ],
)
def test_bad_options(options, error, message):
    with pytest.raises(error, match=message):
        mo.compile(BASICS, **options)


def test_remarks(basics):
    assert basics.remarks == ()
    for _ in ("compiled", "cached"):
        remarks = mo.compile(BASICS, remarks=True).remarks
        assert any(
            r.severity == "remark" and r.line == line_of("FAULT") and "stays in" in r.message
            for r in remarks
        )


def test_stages():
    steps = mo.stages(BASICS, target=["sm_90", "cpu"])
    assert "offload.view" in steps["1-checked.mlir"]
    assert ".target sm_90" in steps["sm_90.ptx"]
    assert "define" in steps["cpu.ll"]
    *_, last = (mo.parse(text) for name, text in steps.items() if name.endswith(".mlir"))
    assert "llvm.func @once" in str(last)


@pytest.mark.parametrize(
    ("options", "mark", "present"),
    [
        ({"debug": True}, ".loc\t", True),
        ({"disable": "early-start"}, "griddepcontrol", False),
        ({"opt_level": 1}, "griddepcontrol", False),
        ({"bounds_checks": False}, "atom.", False),
    ],
)
def test_options_reach_the_code(options, mark, present):
    source = BASICS.read_text().partition("offload.kernel @sum_kernel")[0]
    assert (mark in mo.stages(source, target="sm_90")["sm_90.ptx"]) != present
    assert (mark in mo.stages(source, target="sm_90", **options)["sm_90.ptx"]) == present


def test_sanitize():
    # In a process of its own, because the first module chooses the default device.
    output = run_python(
        '''
        module = mlir_offload.compile("""
            !out = !offload.region<1xindex, #offload.unsafe>
            offload.kernel @race(%out: !out) {
              offload.view %all = %out[%i] : !out as memref<1xindex> {
                affine.store %i, %all[0] : memref<1xindex>
              }
              offload.return
            }
            func.func @run(%n: index, %out: memref<1xindex>) {
              offload.launch @race(%out) threads(%n) : memref<1xindex>
              return
            }""", sanitize=True)
        out = np.array([5])
        with pytest.raises(mlir_offload.KernelFault, match=":5:.*one-owner"):
            module.run(2, out)
        module.run(1, out)
        print(out)
        ''',
        OFFLOAD_DEVICE=None,
    )
    assert output == "[0]\n"


def test_auto():
    source = """func.func @add(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
        %c0 = arith.constant 0 : index
        %n = tensor.dim %a, %c0 : tensor<?xf32>
        %empty = tensor.empty(%n) : tensor<?xf32>
        %sum = linalg.add ins(%a, %b : tensor<?xf32>, tensor<?xf32>)
            outs(%empty : tensor<?xf32>) -> tensor<?xf32>
        return %sum : tensor<?xf32>
    }"""
    assert ".entry" in mo.stages(source, auto=True, target="sm_90")["sm_90.ptx"]
    a = np.broadcast_to(ramp(3), 3)
    assert mo.compile(source, auto=True).add(a, a + 1).tolist() == [1, 3, 5]
    with pytest.raises(mo.CompileError, match="tensors need the 'auto' option"):
        mo.compile(source)


@pytest.mark.parametrize("rows", [4, 4000], ids=["on the host", "launched"])
def test_auto_checks_that_sizes_agree(rows):
    source = """!m = memref<?x?xf32>
    func.func @multiply(%a: !m, %b: !m, %c: !m) {
        linalg.matmul ins(%a, %b : !m, !m) outs(%c : !m)
        return
    }
    func.func @convolve(%a: !m, %b: !m, %c: !m) {
        linalg.conv_2d ins(%a, %b : !m, !m) outs(%c : !m)
        return
    }"""
    module = mo.compile(source, auto=True)
    a, b, c = (np.ones(shape, np.float32) for shape in [(rows, 5), (5, 3), (rows, 3)])
    with pytest.raises(mo.ArgumentError, match="operand 1 .* size 4 in dimension 0, but needs 5"):
        module.multiply(a, b[:4], c)
    with pytest.raises(mo.ArgumentError, match=f"operand 2 .* size 2 .* needs {rows}"):
        module.multiply(a, b, c[:2])
    with pytest.raises(mo.ArgumentError, match=f"operand 0 .* size {rows} .* needs {rows + 1}"):
        module.convolve(a, b[:2], c)
    module.multiply(a, b, c)
    assert (c == 6).all()


def test_any_byte_but_zero_is_true():
    @mo.kernel
    def count(flags: mo.In, out: mo.Out):
        for i in mo.each(out):
            out[i] = 1 if flags[i] else 0

    out = np.zeros(3, np.int32)
    count(np.array([0, 2, 255], np.uint8).view(bool), out)
    assert out.tolist() == [0, 1, 1]


def test_run_passes():
    ir = mo.parse("""func.func @five() -> i32 {
        %two = arith.constant 2 : i32
        %three = arith.constant 3 : i32
        %sum = arith.addi %two, %three : i32
        return %sum : i32
    }""")
    for pipeline in ("func.func(canonicalize)", "builtin.module(canonicalize,cse)"):
        folded = ir.run_passes(pipeline)
        assert "arith.constant 5" in str(folded)
    assert "arith.addi" in str(ir)
    assert mo.compile(folded).five() == 5
    assert "llvm.func" in str(mo.parse(BASICS).run_passes("offload-pipeline{target=sm_80}"))


@pytest.mark.parametrize(
    ("pipeline", "message"),
    [
        ("no-such-pass", "'no-such-pass' does not refer to a registered pass"),
        ("canonicalize{no-such-option=1}", "no-such-option"),
        ("func.func(cse", "unbalanced"),
        ("offload-pipeline{target=sm_1}", "unknown target"),
    ],
)
def test_bad_pipelines(pipeline, message):
    with pytest.raises(mo.CompileError, match=message):
        mo.parse(BASICS).run_passes(pipeline)


TWICE = """func.func @twice(%v: i32) -> i32 {
    %sum = arith.addi %v, %v : i32
    return %sum : i32
}"""


def test_emit():
    assert b"int32_t twice(int32_t" in mo.emit(TWICE, "header")
    assert b"define" in mo.emit(TWICE, "llvm")
    assert mo.emit(BASICS, "obj", target="sm_80").startswith(b"\x7fELF")
    assert b"__tgt_target_kernel" in mo.emit(BASICS, "obj", target="cpu", runtime="omptarget")
    with pytest.raises(ValueError, match="output must be"):
        mo.emit(TWICE, "program")


def test_an_emitted_library_can_be_called(tmp_path):
    library = tmp_path / "libtwice.so"
    library.write_bytes(mo.emit(TWICE, "shared"))
    assert ctypes.CDLL(library).twice(4) == 8
    caller = """func.func private @twice(i32) -> i32
        func.func @call(%v: i32) -> i32 {
          %result = call @twice(%v) : (i32) -> i32
          return %result : i32
        }"""
    with pytest.raises(mo.CompileError, match="twice"):
        mo.compile(caller)
    assert mo.compile(caller, libraries=[library]).call(21) == 42


def test_a_file_name_is_not_mlir():
    with pytest.raises(mo.CompileError, match=r"pass Path\('kernels/saxpy.mlir'\)"):
        mo.compile("kernels/saxpy.mlir")


def test_a_python_kernel_is_not_mlir():
    @mo.kernel
    def idle():
        pass

    with pytest.raises(mo.CompileError, match=r"<kernel idle> is compiled by calling it.*mlir\(\)"):
        mo.compile(idle)
