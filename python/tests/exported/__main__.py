"""Writes the models' text and their results."""

import numpy as np
import torch
from benchmarks.tensors import models

from . import FOLDER, arguments


def write(name, model, example, has_dynamic_batch=False):
    text = models.export(model.to(example.dtype), example, has_dynamic_batch)
    (FOLDER / f"{name}.mlir").write_text(text.rstrip() + "\n")
    batch, *weights = (torch.from_numpy(each).double() for each in arguments(name))
    named = dict(zip(models.weights_of(model), weights, strict=True))
    result = torch.func.functional_call(model, named, batch)
    np.savetxt(FOLDER / f"{name}.txt", result.flatten(1).numpy(), "%.8g")


torch.set_grad_enabled(False)
images, tokens = torch.empty(2, 3, 32, 32), torch.empty(2, 6, 32)
write("convolutions-f32", models.resnet(32, 2, 1, 40), images)
write("convolutions-dynamic", models.resnet(32, 2, 1, 40), images, has_dynamic_batch=True)
write("convolutions-f16", models.resnet(32, 2, 1, 40), images.half())
write("attention-f32", models.Block(32, heads=2), tokens)
write("attention-f16", models.Block(32, heads=2), tokens.half())
