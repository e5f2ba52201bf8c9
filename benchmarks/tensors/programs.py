"""Our side: the text of each case, and its compiled program in a folder."""

import lzma
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from mlir_offload import In, Out, _compile, _native, _options, host

from .cases import ELEMENTS, Case, Shape

_TRANSPOSED = {"transposed-a": ("k, m", "k, n"), "transposed-b": ("m, k", "n, k")}


@host
def product(a: In, b: In, c: Out) -> None:
    np.matmul(a, b, out=c)


def _tensor(shape: Shape, element: str) -> str:
    return f"tensor<{'x'.join(map(str, shape))}x{element}>"


def product_text(case: Case) -> str:
    """Factors of 16 bits are added up in f32, as PyTorch does it."""
    element = case.element
    if case.kind == "python":
        return product.mlir(*(np.empty(x, ELEMENTS[element].name) for x in case.operands()))
    a, b, c = (_tensor(shape, element) for shape in case.operands())
    wide = "f64" if element == "f64" else "f32"
    sums = _tensor(case.operands()[2], wide)
    op = "linalg.batch_matmul" if case.kind == "batched" else "linalg.matmul"
    if indices := _TRANSPOSED.get(case.kind):
        maps = ", ".join(f"affine_map<(m, n, k) -> ({x})>" for x in (*indices, "m, n"))
        op += f" indexing_maps = [{maps}]"
    lines = [
        f"%zero = arith.constant 0.0 : {wide}",
        f"%empty = tensor.empty() : {sums}",
        f"%zeros = linalg.fill ins(%zero : {wide}) outs(%empty : {sums}) -> {sums}",
        f"%sums = {op} ins(%a, %b : {a}, {b}) outs(%zeros : {sums}) -> {sums}",
        *[f"%rounded = arith.truncf %sums : {sums} to {c}"] * (wide != element),
        f"return {'%sums' if wide == element else '%rounded'} : {c}",
    ]
    body = "".join(f"    {line}\n" for line in lines)
    return f"module {{\n  func.func @forward(%a: {a}, %b: {b}) -> {c} {{\n{body}  }}\n}}\n"


def signature(text: str) -> list[str]:
    """The types of the parameters of `forward`, and then of its result."""
    head = next(line for line in text.splitlines() if "func.func @forward(" in line)
    return re.findall(r"tensor<[^>]*>", head)


def with_output(text: str) -> str:
    """Adds a caller that takes the result's array, so that a timed call copies nothing back."""
    *inputs, result = signature(text)
    declared = "".join(f"%in{k}: {to}, " for k, to in enumerate(inputs))
    given, out = (
        ", ".join(f"%in{k}" for k in range(len(inputs))),
        result.replace("tensor", "memref"),
    )
    caller = f"""func.func @run({declared}%out: {out}) {{
    %result = call @forward({given}) : ({", ".join(inputs)}) -> {result}
    bufferization.materialize_in_destination %result in restrict writable %out
        : ({result}, {out}) -> ()
    return
  }}
  """
    return text.replace("func.func @forward(", caller + "func.func private @forward(")


def path_of(folder: Path, case: Case, target: str) -> Path:
    return folder / f"{case.name}.{target}.xz"


def store(folder: Path, case: Case, text: str, target: str) -> str:
    """Compiles a case, keeps the remarks beside it, and says what became of its products."""
    is_linalg = case.kind != "python"
    options = _options.to_text({"target": target, "auto": is_linalg, "contract": True})
    source = (with_output(text) if is_linalg else text).encode()
    code, remarks = _compile.build(source, case.name.encode(), options, remarks=True, cache=False)
    path = path_of(folder, case, target)
    path.write_bytes(lzma.compress(code, preset=1))
    path.with_suffix(".txt").write_text("".join(f"{each}\n" for each in remarks))
    units = re.findall(r"offload\.product<unit = (\w+)", " ".join(x.message for x in remarks))
    return ", ".join(sorted(set(units))) or "no product schedule"


def load(path: Path) -> Callable[..., object]:
    (function,) = _native.load(lzma.decompress(path.read_bytes()), [], defers_faults=True)
    return function
