"""What is measured, and the goal for each: our time over that of PyTorch eager."""

from dataclasses import dataclass
from typing import NamedTuple

Shape = tuple[int, ...]


class Element(NamedTuple):
    name: str
    tolerance: float
    """For the greatest error, as a share of the greatest result. TF32 would miss float32's."""


ELEMENTS = {
    "f16": Element("float16", 4e-3),
    "bf16": Element("bfloat16", 2e-2),
    "f32": Element("float32", 3e-5),
    "f64": Element("float64", 1e-12),
}


@dataclass(frozen=True)
class Case:
    kind: str
    element: str
    goal: float | None
    shape: Shape
    """Of a model's input. For a product: any batch, and the rows, terms and columns."""
    small_shape: Shape
    is_small: bool = False

    @property
    def name(self) -> str:
        return f"{self.kind}-{self.element}"

    @property
    def sizes(self) -> Shape:
        return self.small_shape if self.is_small else self.shape

    @property
    def is_model(self) -> bool:
        return self.kind in _MODELS

    def operands(self) -> tuple[Shape, Shape, Shape]:
        """The shapes of a product's factors, as they lie in memory, and of its result."""
        *batch, m, k, n = self.sizes
        a = (k, m) if self.kind == "transposed-a" else (m, k)
        b = (n, k) if self.kind == "transposed-b" else (k, n)
        return (*batch, *a), (*batch, *b), (*batch, m, n)


_SQUARE = (4096, 4096, 4096), (48, 64, 80)
_SHAPES = {
    "odd": ((4095, 4093, 4097), (47, 61, 33)),
    "transposed-a": _SQUARE,
    "transposed-b": _SQUARE,
    "batched": ((64, 512, 512, 512), (3, 32, 48, 40)),
    "skinny": ((8, 4096, 4096), (8, 256, 128)),
}
_MODELS = {
    "convolution": ((32, 64, 56, 56), (2, 16, 9, 9)),
    "resnet18": ((32, 3, 224, 224), (2, 3, 32, 32)),
    "block": ((8, 512, 768), (2, 24, 128)),
}
CASES = [
    *(Case("square", *x, *_SQUARE) for x in {"f16": 1.4, "bf16": 1.4, "f64": 1.5}.items()),
    Case("square", "f32", 1.2, *_SQUARE),
    Case("python", "f16", 1.4, *_SQUARE),
    *(Case(kind, x, 2, *shapes) for kind, shapes in _SHAPES.items() for x in ("f16", "f32")),
    *(Case("convolution", x, None, *_MODELS["convolution"]) for x in ("f16", "f32")),
    Case("resnet18", "f32", 2, *_MODELS["resnet18"]),
    Case("block", "f32", 1.2, *_MODELS["block"]),
    Case("block", "f16", 1.4, *_MODELS["block"]),
]
