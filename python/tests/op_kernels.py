"""Kernels that the tests make into ops of PyTorch and of JAX."""

import numpy as np

from mlir_offload import Atomic, In, Out, Reduce, each, host, kernel


@kernel
def saxpy(a: float, x: In, y: Out) -> None:
    for i in each(y):
        y[i] += a * x[i]


@kernel
def gate(x: In, w: In, y: Out, beta: float = 1.0) -> None:
    for i, j in each(y):
        y[i, j] = w[j] * np.tanh(beta * x[i, j])


@kernel
def gate_backward(x: In, w: In, beta: float, grad_y: In, grad_x: Out, grad_w: Atomic) -> None:
    for i, j in each(grad_x):
        t = np.tanh(beta * x[i, j])
        grad_x[i, j] = grad_y[i, j] * w[j] * beta * (1 - t * t)
        grad_w[j] += grad_y[i, j] * t


@kernel
def gate_backward_without_w(x: In, w: In, beta: float, grad_y: In, grad_x: Out) -> None:
    for i, j in each(grad_x):
        grad_x[i, j] = grad_y[i, j] * w[j] * beta * (1 - np.tanh(beta * x[i, j]) ** 2)


@host
def normalize(x: In, y: Out, total: Out, sign: Out) -> None:
    y[:] = np.exp(x)
    total.fill(y.sum())
    y[:] = y / total
    sign[:] = x > 0


@host
def normalize_backward(y: In, total: In, grad_y: In, grad_total: In, grad_x: Out) -> None:
    grad_x[:] = y * (grad_y - (y * grad_y).sum() + grad_total * total)


@kernel
def gather(at: In, x: In, y: Out) -> None:
    for i in each(y):
        y[i] = x[at[i]]


@kernel
def gather_backward(at: In, grad_y: In, grad_x: Atomic) -> None:
    for i in each(at):
        grad_x[at[i]] += grad_y[i]


@kernel
def largest(x: In, top: Reduce) -> None:
    for i in each(x):
        top[()] = max(top[()], x[i])


@kernel
def numbers(y: Out, on: bool, n: np.int8, z: complex, *, f: np.float32 = 0.5) -> None:
    for i in each(y):
        y[i] = n * z + f if on else 0


@host
def count(x: In, y: Out) -> int:
    y[:] = x
    return len(x)


@kernel
def shrink(x: In, y: Out, by: int = 0) -> None:
    for i in each(len(x) - by):
        y[i] = 2 * x[i]


@kernel
def turn(x: In, y: Out, by: complex = 2 + 1j, most: float = np.inf) -> None:
    for i in each(y):
        y[i] = by * x[i] * x[i] if abs(x[i]) < most else 0


@kernel
def turn_backward(x: In, by: complex, most: float, grad_y: In, grad_x: Out) -> None:
    for i in each(grad_x):
        grad_x[i] = grad_y[i] * (2 * by * x[i]).conjugate() if abs(x[i]) < most else 0


@kernel
def gather_backward_reordered(grad_y: In, at: In, grad_x: Atomic) -> None:
    for i in each(at):
        grad_x[at[i]] += grad_y[i]


@kernel
def scale(a: In, x: In, y: Out) -> None:
    for i in each(y):
        y[i] = a[()] * x[i]
