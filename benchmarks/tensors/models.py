"""The PyTorch models, and their text, which only torch-mlir can give."""

import importlib
from typing import Any

import torch
from torch import nn

from .cases import ELEMENTS, Case


class Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.main = nn.Sequential(
            *convolution(inputs, outputs, 3, stride), nn.ReLU(), *convolution(outputs, outputs, 3)
        )
        self.skip = nn.Sequential(*(convolution(inputs, outputs, 1, stride) if stride > 1 else ()))

    def forward(self, x: Any) -> Any:
        return torch.relu(self.main(x) + self.skip(x))


def convolution(inputs: int, outputs: int, size: int, stride: int = 1) -> tuple[Any, Any]:
    return nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False), nn.BatchNorm2d(outputs)


def resnet(width: int = 64, stages: int = 4, depth: int = 2, classes: int = 1000) -> Any:
    """By default, ResNet-18."""
    layers = [*convolution(3, width, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1)]
    for stage in range(stages):
        for place in range(depth):
            stride = 2 if stage and not place else 1
            layers.append(Residual(width, width * stride, stride))
            width *= stride
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(width, classes))


class Block(nn.Module):
    """A transformer's block. `is_fused` calls PyTorch's own kernel for attention."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads, self.is_fused = heads, False
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.qkv, self.project = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, x: Any) -> Any:
        batch, tokens, width = x.shape
        q, k, v = (
            part.view(batch, tokens, self.heads, -1).transpose(1, 2)
            for part in self.qkv(self.norm1(x)).split(width, -1)
        )
        if self.is_fused:
            mixed = nn.functional.scaled_dot_product_attention(q, k, v)
        else:
            mixed = (q @ k.transpose(2, 3) * (width // self.heads) ** -0.5).softmax(-1) @ v
        x = x + self.project(mixed.transpose(1, 2).reshape(batch, tokens, width))
        return x + self.down(nn.functional.gelu(self.up(self.norm2(x))))


def of(case: Case) -> Any:
    """With random weights."""
    if case.kind == "block":
        model = Block(case.sizes[-1], heads=case.sizes[-1] // 64)
    elif case.kind == "convolution":
        model = nn.Conv2d(case.sizes[1], case.sizes[1], 3, padding=1)
    else:
        model = resnet(8 if case.is_small else 64)
    for layer in model.modules():
        # By default each would shrink its input, until the result hardly depends on that.
        if isinstance(layer, nn.Conv2d):
            nn.init.kaiming_normal_(layer.weight)
    return model.to(getattr(torch, ELEMENTS[case.element].name)).eval()


def stack(case: Case, count: int) -> Any:
    return nn.Sequential(*(of(case) for _ in range(count)))


def weights_of(model: Any) -> dict[str, Any]:
    """What the exported function takes after its input, in order."""
    return {name: each for name, each in model.state_dict().items() if each.is_floating_point()}


def export(model: Any, example: Any, has_dynamic_batch: bool = False) -> str:
    """The function `forward(input, *weights)`, as linalg on tensors."""
    weights = weights_of(model.eval())

    def forward(_: Any, batch: Any, given: list[Any]) -> Any:
        return torch.func.functional_call(model, dict(zip(weights, given, strict=True)), batch)

    stateless = type("Stateless", (nn.Module,), {"forward": forward})()
    shapes = {0: torch.export.Dim.DYNAMIC} if has_dynamic_batch else None, [None] * len(weights)
    program = torch.export.export(stateless, (example, [*weights.values()]), dynamic_shapes=shapes)
    fx = importlib.import_module("torch_mlir.fx")
    return str(fx.export_and_import(program, output_type="linalg-on-tensors", func_name="forward"))


def text_of(case: Case, model: Any) -> str:
    return export(model, torch.empty(case.sizes, dtype=getattr(torch, ELEMENTS[case.element].name)))
