"""A decorated function, as the interpreter calls it."""

import contextlib
import inspect
import itertools
import threading
from collections.abc import Iterator
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import ArgumentError, ArgumentTypeError, Error, KernelFault
from .._language import Affine, In, Out, Stride, running
from .._options import Options
from .arrays import Array, HostArray
from .borrowing import borrow
from .launch import Launch
from .outputs import Accumulated, Inferred, Owned, Twin, Watched
from .parameters import ATOMIC, NUMBERS, REDUCE, UNSAFE, Parameter, read_parameter
from .partitions import make_partition
from .places import here, raised_at
from .regularity import is_regular
from .structs import with_fields


class _Host(threading.local):
    options: Options | None = None


_host = _Host()


def host_options() -> Options | None:
    """The options of the host function that this thread is interpreting, if there is one."""
    return _host.options


@contextlib.contextmanager
def _reporting(kind: type[Error]) -> Iterator[None]:
    """Gives the package's type to those of Python's errors that compiled code reports too."""
    try:
        yield
    except (AssertionError, IndexError, OverflowError) as error:
        if not (place := raised_at(error.__traceback__.tb_next if error.__traceback__ else None)):
            raise
        message = str(error) + " [in-bounds]" * isinstance(error, IndexError)
        located = place.error(kind, message or "assertion failed")
        # A post-mortem debugger then opens in the user's frame.
        raise located.with_traceback(error.__traceback__) from error


def _overlaps_itself(array: NDArray[Any]) -> bool:
    if array.flags.forc:
        return False
    steps = (np.arange(size) * step for size, step in zip(array.shape, array.strides, strict=True))
    return bool(np.unique(sum(np.ix_(*steps))).size < array.size)


def _place(array: NDArray[Any]) -> object:
    return array.ctypes.data, array.dtype, array.shape, array.strides


def _is_array(value: Any) -> bool:
    try:
        return hasattr(value, "__dlpack__") or memoryview(value) is not None
    except TypeError:
        return False


def _plain(result: Any) -> Any:
    if isinstance(result, tuple):
        return tuple(map(_plain, result))
    if isinstance(result, np.ndarray):
        return np.array(result)
    return result.item() if isinstance(result, np.generic) else result


class Program:
    def __init__(
        self, function: FunctionType, block: tuple[int, ...] | None, options: Options
    ) -> None:
        """`block` is None for a host function, and empty for a kernel that states none."""
        self.function, self.name = function, function.__name__
        self.block, self.options = block, options
        names = inspect.signature(function, follow_wrapped=False).parameters
        self.parameters = [read_parameter(function, name) for name in names]

    def __call__(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if running.thread:
            message = "a kernel cannot launch another; call a plain function, or use @host"
            raise here().error(KernelFault, message)
        with contextlib.ExitStack() as stack:
            try:
                bound = self._bind(stack, args, kwargs)
                outputs = [] if self.block is None else self._wrap_for_kernel(bound.arguments)
            except (ArgumentError, ArgumentTypeError) as error:
                raise here().error(type(error), str(error)) from error.__cause__
            if self.block is None:
                return self._run_host(bound)
            return self._run_kernel(bound, outputs)

    def _bind(
        self, stack: contextlib.ExitStack, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> inspect.BoundArguments:
        try:
            bound = inspect.signature(self.function, follow_wrapped=False).bind(*args, **kwargs)
        except TypeError as error:
            raise ArgumentTypeError(f"{self.name}(): {error}") from None
        given = set(bound.arguments)
        bound.apply_defaults()
        for parameter in self.parameters:
            value = bound.arguments[parameter.name]
            if not isinstance(value, NUMBERS):
                if parameter.name not in given or value is None:
                    continue
                if not parameter.kind and not _is_array(value):
                    continue
                is_record = isinstance(value, np.recarray)
                if isinstance(value, np.void):
                    continue
                if _host.options is None or not isinstance(value, np.ndarray):
                    writes = parameter.kind is Out or (self.block is None and parameter.kind != In)
                    subject = f"{self.name}() argument '{parameter.name}'"
                    value = borrow(stack, value, subject, writes)
                value = np.asarray(value).view(np.recarray if is_record else np.ndarray)
            bound.arguments[parameter.name] = parameter.fit(self.name, value)
        return bound

    def _run_host(self, bound: inspect.BoundArguments) -> Any:
        for parameter in self.parameters:
            if isinstance(value := bound.arguments[parameter.name], np.ndarray):
                array: Any = value.view(type(value) if value.dtype.names else HostArray)
                bound.arguments[parameter.name] = array
                if not value.dtype.names:
                    array.label = f"'{parameter.name}'"
                if parameter.kind is In:
                    array.flags.writeable = False
        outer = _host.options
        _host.options = self.options if outer is None else outer
        try:
            with _reporting(ArgumentError), np.errstate(all="ignore"):
                result = self.function(*bound.args, **bound.kwargs)
        finally:
            _host.options = outer
        return _plain(result) if outer is None else result

    @property
    def _sanitize(self) -> bool:
        return (self.options if _host.options is None else _host.options).get("sanitize", False)

    def _wrap_for_kernel(self, arguments: dict[str, Any]) -> list[Array]:
        """Puts a checking array in the place of each of NumPy's, and returns the outputs."""
        given = dict(arguments)
        arrays = [x for x in self.parameters if isinstance(given[x.name], np.ndarray)]
        twins: set[str] = set()
        for output, other in itertools.product((x for x in arrays if x.kind is Out), arrays):
            subject, data = f"{self.name}() argument '{output.name}'", given[output.name]
            if other is output and _overlaps_itself(data):
                raise ArgumentError(f"{subject} has two indices for one element [one-owner]")
            is_plain = output.strategy is None and other.kind is not Out
            if is_plain and data.size and _place(data) == _place(given[other.name]):
                twins |= {other.name, output.name}
            elif other is not output and np.shares_memory(data, given[other.name]):
                raise ArgumentError(f"{subject} shares elements with '{other.name}' [no-alias]")
        watched: dict[object, Inferred] = {}

        def wrap_twin(is_output: bool, data: NDArray[Any], label: str) -> Array:
            both = watched.setdefault(_place(data), Inferred(data, label, "one-owner"))
            return both if is_output else Twin(both, label)

        for parameter in sorted(arrays, key=lambda each: each.kind is not Out):
            name, wrap = parameter.name, partial(self._wrap, parameter, given)
            if name in twins:
                wrap = partial(wrap_twin, parameter.kind is Out)
            arguments[name] = with_fields(given[name], name, wrap)
        return [arguments[x.name] for x in arrays if x.kind is Out]

    def _wrap(
        self, parameter: Parameter, given: dict[str, Any], data: NDArray[Any], label: str
    ) -> Array:
        if parameter.kind is not Out:
            return Array(data, label)
        if parameter.strategy in (REDUCE, ATOMIC):
            return Accumulated(data, label)
        ranks = {name: x.ndim for name, x in given.items() if isinstance(x, np.ndarray)}
        is_field = bool(given[parameter.name].dtype.names)
        if parameter.strategy is None and (
            is_field or not is_regular(self.function, parameter.name, ranks)
        ):
            return Inferred(data, label, "one-owner")
        if parameter.strategy == UNSAFE:
            return Watched(data, label, "one-owner" * self._sanitize)
        try:
            partition = make_partition(parameter.strategy, data.shape, given)
            return Owned(data, label, partition, is_plain=parameter.strategy is None)
        except (TypeError, ValueError) as error:
            kind = ArgumentTypeError if isinstance(error, TypeError) else ArgumentError
            raise kind(f"{self.name}() argument {label} {error}") from None

    def _run_kernel(self, bound: inspect.BoundArguments, outputs: list[Array]) -> None:
        block = self.block or ()
        for parameter in self.parameters:
            if isinstance(parameter.strategy, Stride) and not block:
                block = tuple(step or 1 for step in reversed(parameter.strategy.strides))
        if not block and any(isinstance(x.strategy, Affine) for x in self.parameters):
            message = "an Affine strategy needs the shape of a block, as in @kernel(block=256)"
            raise here().error(ArgumentError, message)
        args, kwargs = bound.args, bound.kwargs
        with _reporting(KernelFault):
            Launch(lambda: self.function(*args, **kwargs), outputs, block, self._sanitize).run()
