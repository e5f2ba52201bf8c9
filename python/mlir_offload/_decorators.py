"""`@kernel` and `@host`."""

import contextlib
import functools
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from types import FunctionType, MethodType
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, Self, TypeVar, Unpack, overload

import numpy as np
from numpy.typing import DTypeLike

from . import _native, _structures
from ._errors import ArgumentTypeError
from ._frontend import module
from ._frontend.assumptions import Assumption, still_hold
from ._frontend.builder import Arithmetic
from ._frontend.records import Wanted
from ._frontend.signature import Decorated, Definition, KernelOptions
from ._interpreter import Program, host_options
from ._options import Options, to_text
from ._specializations import Specializations, Version
from ._types import ArgumentType

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")

_MAX_STRUCTURES = 64


class Compiled(_native.Dispatcher, Decorated, Generic[P, R]):
    """A `@kernel` or `@host` function.

    It is compiled when it meets new argument types, or when a global that it uses has changed.
    """

    __name__: str

    def __init__(
        self,
        function: Callable[P, R],
        kernel: KernelOptions | None,
        arithmetic: Arithmetic,
        remarks: bool,
        options: Options,
    ) -> None:
        if not isinstance(function, FunctionType):
            raise TypeError(f"expected a Python function, not {function!r}")
        to_text(options)  # A bad option fails here, rather than at the first call.
        self._define = functools.partial(module.define, function, kernel, arithmetic)
        self._options = options
        self._remake = functools.partial(type(self), function, kernel, arithmetic, remarks)
        self._elsewhere: dict[str, Compiled[P, R]] = {}
        self._remarks = bool(remarks)
        self._origin: tuple[Compiled[P, R], str] | None = None
        self._prepare()
        self._program = Program(function, kernel.block if kernel else None, options)
        self._names = [each.name for each in self._program.parameters]
        self._is_method = self._names[:1] == ["self"]
        super().__init__(function.__name__, self._names)
        functools.update_wrapper(self, function)
        self._specializations = Specializations(self._remarks)
        self._wanted: tuple[str, ...] = function.__code__.co_names
        self._flattened: dict[module.Structure, _structures.Flattened] = {}

    def _prepare(self) -> None:
        self._definition = self._define()

    if TYPE_CHECKING:

        def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R: ...  # type: ignore[override]

    def on(self, device: str, /) -> "Compiled[P, R]":
        """The same function with the option `device`, as in `saxpy.on("cpu")(a, x, y)`."""
        if (other := self._elsewhere.get(device)) is None:
            other = self._elsewhere[device] = self._remake({**self._options, "device": device})
            other._origin = self, device
        return other

    def mlir(self, *args: P.args, **kwargs: P.kwargs) -> str:
        """The module that a call with these arguments would compile, as text."""

        def translate(structure: module.Structure, leaves: list[Any]) -> str:
            types = _native.describe_all(tuple(leaves))
            types = module.without_idle_twins(self._definition, types, structure)
            return module.translate(self._definition, types, structure).text

        return self._taken_apart(self._positional(args, kwargs), translate)

    @overload
    def __get__(self, instance: None, owner: type | None = None, /) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type | None = None, /) -> Callable[..., R]: ...
    def __get__(self, instance: object, owner: type | None = None, /) -> Any:
        return MethodType(self, instance) if self._is_method and instance is not None else self

    def __repr__(self) -> str:
        return f"<{'host function' if self._program.block is None else 'kernel'} {self.__name__}>"

    def __reduce__(self) -> str | tuple[Any, ...]:
        return (Compiled.on, self._origin) if self._origin else self._program.function.__qualname__

    def _positional(self, args: Sequence[Any], kwargs: dict[str, Any]) -> list[Any]:
        """Defaults after the last given argument are left out. They become constants."""
        signature = self._definition.signature
        try:
            given = signature.bind(*args, **kwargs).arguments
        except TypeError as error:
            names_device = "device" in kwargs and "device" not in signature.parameters
            hint = f"; to choose a device, call {self.__name__}.on(device)" if names_device else ""
            raise ArgumentTypeError(f"{self.__name__}(): {error}{hint}") from None
        parameters = list(signature.parameters.values())
        while parameters and parameters[-1].name not in given:
            parameters.pop()
        return [given.get(parameter.name, parameter.default) for parameter in parameters]

    def _call_with_keywords(self, /, *args: Any, **kwargs: Any) -> Any:
        return super().__call__(*self._positional(args, kwargs))

    def _taken_apart(
        self, args: Sequence[Any], act: Callable[[module.Structure, list[Any]], T]
    ) -> T:
        """Only a translation shows which attributes of an object the function uses."""
        while True:
            wanted, leaves = self._wanted, list[Any]()
            outlines = tuple([_structures.outline(each, wanted, leaves) for each in args])
            try:
                return act(module.Structure(outlines, wanted), leaves)
            except Wanted as error:
                self._wanted = tuple(dict.fromkeys((*self._wanted, *error.args)))

    def _call_with_structures(self, /, *args: Any) -> Any:
        return self._taken_apart(args, self._call_flattened)

    def _call_flattened(self, structure: module.Structure, leaves: list[Any]) -> Any:
        if not (function := self._flattened.get(structure)):
            # A lambda that is made anew for each call must not keep code loaded for ever.
            if len(self._flattened) >= _MAX_STRUCTURES:
                self._flattened.clear()
            versions = Specializations(self._remarks, structure)
            get, generalize = (
                functools.partial(method, self._definition, self._options)
                for method in (versions.get, versions.generalize)
            )
            function = self._flattened[structure] = _structures.Flattened(
                self.__name__, self._names, structure.outlines, get, generalize, still_hold
            )
        return function(*leaves)

    def _specialize(
        self, types: tuple[ArgumentType, ...]
    ) -> tuple[_native.Function, list[Assumption]]:
        return self._specializations.get(self._definition, self._options, types)

    def _choose(self, types: tuple[ArgumentType, ...], stand_ins: list[object]) -> _native.Function:
        return self._specializations.choose(self._definition, self._options, types, stand_ins)

    def _generalize(self, failure: tuple[tuple[ArgumentType, ...], Exception]) -> Version | None:
        return self._specializations.generalize(self._definition, self._options, failure)

    _still_hold = staticmethod(still_hold)


class Interpreted(Compiled[P, R]):
    """Runs as Python. The front end reads it only for `mlir`, or for a compiled host function."""

    def _prepare(self) -> None:
        pass

    @functools.cached_property
    def _definition(self) -> Definition:  # type: ignore[override]
        return self._define()

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        with _interpreting_callees() if self._program.block is None else contextlib.nullcontext():
            return self._program(args, kwargs)


def _route(self: Compiled[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    if host_options() is None:
        return _native.Dispatcher.__call__(self, *args, **kwargs)
    return self._program(args, kwargs)


_routing_lock = threading.Lock()
_interpreted_hosts = 0


@contextlib.contextmanager
def _interpreting_callees() -> Iterator[None]:
    """Has an interpreted host function interpret the compiled functions that it calls.

    The test for that is in place only while one runs, so that other calls go straight to C++.
    """
    global _interpreted_hosts
    with _routing_lock:
        _interpreted_hosts += 1
        Compiled.__call__ = _route  # type: ignore[method-assign, assignment]
    try:
        yield
    finally:
        with _routing_lock:
            _interpreted_hosts -= 1
            if not _interpreted_hosts:
                del Compiled.__call__


def _arithmetic(fma: bool, fastmath: bool, default_float: DTypeLike) -> Arithmetic:
    if np.dtype(default_float) not in (np.float32, np.float64):
        raise ValueError(f"default_float must be np.float32 or np.float64, not {default_float!r}")
    return Arithmetic(fma, fastmath, np.dtype(default_float) == np.float32)


def _kind(interpret: bool | None) -> type[Compiled[Any, Any]]:
    if interpret is None:
        interpret = os.environ.get("OFFLOAD_INTERPRET", "0") not in ("", "0")
    return Interpreted if interpret else Compiled


@overload
def kernel(function: Callable[P, None], /) -> Compiled[P, None]: ...
@overload
def kernel(
    *,
    block: int | tuple[int, ...] = (),
    unsafe: bool = False,
    fma: bool = False,
    fastmath: bool = False,
    default_float: DTypeLike = float,
    interpret: bool | None = None,
    remarks: bool = False,
    **options: Unpack[Options],
) -> Callable[[Callable[P, None]], Compiled[P, None]]: ...
def kernel(
    function: Callable[P, None] | None = None,
    /,
    *,
    block: int | tuple[int, ...] = (),
    unsafe: bool = False,
    fma: bool = False,
    fastmath: bool = False,
    default_float: DTypeLike = float,
    interpret: bool | None = None,
    remarks: bool = False,
    **options: Unpack[Options],
) -> Any:
    """Makes a function run on the device, in many threads. Call it like any function.

        @kernel
        def saxpy(a: float, x: In, y: Out) -> None:
            for i in each(y):
                y[i] = a * x[i] + y[i]

    `block` is the shape of a block of threads, x first. Only kernels whose threads cooperate need
    it. `unsafe` waives the proofs about barriers and shared arrays. `fma` lets a multiply and an
    add round once, and `fastmath` allows other orders and quicker functions. With `default_float`
    as np.float32, a float is one unless the code asks for more. Those three depart from NumPy.
    `interpret` runs it as Python, for debugging, and follows OFFLOAD_INTERPRET by default.
    `remarks` prints what the optimisations did to standard error, once for each version. `options`
    are those of `compile`.
    """
    shape = block if isinstance(block, tuple) else (block,)
    if len(shape) > 3 or not all(type(size) is int and 0 < size <= 1024 for size in shape):
        raise ValueError(f"block must be one to three ints from 1 to 1024, not {block!r}")
    arithmetic = _arithmetic(fma, fastmath, default_float)

    def decorate(function: Callable[P, None]) -> Compiled[P, None]:
        return _kind(interpret)(
            function, KernelOptions(shape, unsafe), arithmetic, remarks, options
        )

    return decorate if function is None else decorate(function)


@overload
def host(function: Callable[P, R], /) -> Compiled[P, R]: ...
@overload
def host(
    *,
    fastmath: bool = False,
    default_float: DTypeLike = float,
    interpret: bool | None = None,
    remarks: bool = False,
    **options: Unpack[Options],
) -> Callable[[Callable[P, R]], Compiled[P, R]]: ...
def host(
    function: Callable[P, R] | None = None,
    /,
    *,
    fastmath: bool = False,
    default_float: DTypeLike = float,
    interpret: bool | None = None,
    remarks: bool = False,
    **options: Unpack[Options],
) -> Any:
    """Compiles a function together with the kernels that it calls.

    Its arrays then stay on the device from one kernel to the next, and neighbouring kernels can
    fuse. `interpret` and `remarks` are as for `kernel`, and `options` are those of `compile`. All
    replace the kernels' own. `fastmath` and `default_float` apply to its kernels too.
    """
    arithmetic = _arithmetic(False, fastmath, default_float)

    def decorate(function: Callable[P, R]) -> Compiled[P, R]:
        return _kind(interpret)(function, None, arithmetic, remarks, options)

    return decorate if function is None else decorate(function)
