"""Takes a PyTorch model through torch-mlir to a function of NumPy arrays, for any batch size.

It needs torch and torch-mlir; `resnet18` also needs timm, and `distilgpt2` transformers.
"""

import argparse
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch_mlir import fx

import mlir_offload


def compile_model(model: Any, example: Any) -> Callable[[Any], Any]:
    """For a model of one tensor, whose first dimension is the batch. `example`'s is 2 or more."""
    # As arguments, the weights stay out of the IR, and one compilation serves any weights.
    weights = dict([*model.named_parameters(), *model.named_buffers()])
    # A copy is aligned, which a tensor that is mapped from a file need not be.
    tensors = [each.detach().contiguous().clone() for each in weights.values()]

    def forward(_: Any, batch: Any, given: list[Any]) -> Any:
        return torch.func.functional_call(model, dict(zip(weights, given, strict=True)), batch)

    stateless = type("Stateless", (torch.nn.Module,), {"forward": forward})()
    shapes = {0: torch.export.Dim.DYNAMIC}, [None] * len(tensors)
    exported = torch.export.export(stateless, (example, tensors), dynamic_shapes=shapes)
    ir = fx.export_and_import(exported, output_type="linalg-on-tensors", func_name="forward")
    compiled = mlir_offload.compile(str(ir), name=type(model).__name__, auto=True)["forward"]
    return lambda batch: compiled(batch, *tensors)


def load(name: str) -> tuple[Any, Callable[[int], Any]]:
    """A model, and what makes a random batch for it."""
    nn = torch.nn
    if name == "resnet18":
        import timm

        model = timm.create_model("resnet18.a1_in1k", pretrained=True)
        return model, lambda size: torch.randn(size, 3, 224, 224)
    if name == "distilgpt2":
        from transformers import AutoModelForCausalLM

        model = AutoModelForCausalLM.from_pretrained(
            "distilbert/distilgpt2", attn_implementation="eager", use_cache=False
        )
        # Without a mask it calls cumsum, which torch-mlir leaves in a dialect of its own.
        model.register_forward_pre_hook(
            lambda _, given, named: (given, {"attention_mask": torch.ones_like(given[0])}),
            with_kwargs=True,
        )
        model.register_forward_hook(lambda _, given, output: output.logits)
        return model, lambda size: torch.randint(model.config.vocab_size, (size, 32))
    layers = nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten()
    model = nn.Sequential(*layers, nn.Linear(8 * 7 * 7, 10), nn.Softmax(1))
    return model, lambda size: torch.randn(size, 3, 16, 16)


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", choices=["small", "resnet18", "distilgpt2"])
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    model, make_batch = load(parser.parse_args().model)
    ours, seconds = timed(compile_model, model.eval(), make_batch(2))
    print(f"Exported and compiled in {seconds:.1f} s")
    for size in (1, 3):
        batch = make_batch(size)
        (got, our_time), (wanted, their_time) = timed(ours, batch.numpy()), timed(model, batch)
        error = np.abs(got - wanted.numpy()).max() / np.abs(wanted.numpy()).max()
        print(f"Batch {size}: {our_time:.3f} s, PyTorch {their_time:.3f} s, error {error:.1e}")
        if not error < 1e-4:
            raise SystemExit("That is not PyTorch's result.")


if __name__ == "__main__":
    main()
