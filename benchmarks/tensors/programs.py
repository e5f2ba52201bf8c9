"""Our side: the text of each case, and its compiled program in a folder."""

import lzma
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from mlir_offload import Out, _compile, _native, _options, host

from .cases import ELEMENTS, Case, Shape

_TRANSPOSED = {"transposed-a": ("k, m", "k, n"), "transposed-b": ("m, k", "n, k")}


@host
def product(a: np.ndarray, b: np.ndarray, c: Out) -> None:
    c[:] = a @ b


def _type(kind: str, shape: Shape, element: str) -> str:
    return f"{kind}<{'x'.join(map(str, shape))}x{element}>"


def product_text(case: Case) -> str:
    """Factors of 16 bits are added up in f32, and rounded at the end, as PyTorch does it."""
    element, shapes = case.element, case.operands()
    if case.kind == "python":
        return product.mlir(*(np.empty(shape, ELEMENTS[element].name) for shape in shapes))
    op = "linalg.batch_matmul" if case.kind == "batched" else "linalg.matmul"
    if indices := _TRANSPOSED.get(case.kind):
        maps = ", ".join(f"affine_map<(m, n, k) -> ({x})>" for x in (*indices, "m, n"))
        op += f" indexing_maps = [{maps}]"
    a, b, c = (_type("tensor", shape, element) for shape in shapes)
    sum_type = "f64" if element == "f64" else "f32"
    wide, out = _type("tensor", shapes[2], sum_type), _type("memref", shapes[2], element)
    return f"""func.func @product(%a: {a}, %b: {b}, %out: {out}) {{
  %zero = arith.constant 0.0 : {sum_type}
  %empty = tensor.empty() : {wide}
  %zeros = linalg.fill ins(%zero : {sum_type}) outs(%empty : {wide}) -> {wide}
  %sums = {op} ins(%a, %b : {a}, {b}) outs(%zeros : {wide}) -> {wide}
  %c = bufferization.to_tensor %out restrict writable : {out} to {c}
  %rounded = linalg.copy ins(%sums : {wide}) outs(%c : {c}) -> {c}
  bufferization.materialize_in_destination %rounded in writable %out : ({c}, {out}) -> ()
  return
}}
"""


def path_of(folder: Path, case: Case, target: str) -> Path:
    return folder / f"{case.name}.{target}.xz"


def store(folder: Path, case: Case, text: str, target: str) -> str:
    """Compiles a case, keeps the remarks beside it, and says what became of its products."""
    options = _options.to_text({"target": target, "auto": case.kind != "python", "contract": True})
    source, name = text.encode(), case.name.encode()
    code, remarks = _compile.build(source, name, options, remarks=True, cache=False)
    path = path_of(folder, case, target)
    path.write_bytes(lzma.compress(code, preset=1))
    path.with_suffix(".txt").write_text("".join(f"{each}\n" for each in remarks))
    units = re.findall(r"offload\.product<unit = (\w+)", " ".join(x.message for x in remarks))
    return ", ".join(sorted(set(units))) or "no product schedule"


def load(path: Path) -> Callable[..., object]:
    """With GPU arrays, a call waits for nothing, and its result stays there."""
    code = lzma.decompress(path.read_bytes())
    (function,) = _native.load(code, [], defers_faults=True, device_results=True)
    return function
