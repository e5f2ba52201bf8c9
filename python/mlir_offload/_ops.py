"""A kernel as a framework sees it: what it takes, what it gives, and what gives its gradients."""

import contextlib
import inspect
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from ._decorators import Compiled
from ._errors import ArgumentTypeError
from ._frontend.signature import Parameter

Results: TypeAlias = Mapping[str, Callable[..., Any]]
GRADIENT = "grad_"


class Op:
    """`arguments` are the parameters that a caller gives, and `results` those that the op makes."""

    def __init__(self, function: Compiled[..., Any], results: Results | None = None) -> None:
        if not isinstance(function, Compiled):
            raise TypeError(f"expected a @kernel or @host function, not {function!r}")
        self.function, self.name = function, function.__name__
        self.parameters = function._definition.parameters
        for each in self.parameters:
            if each.role not in ("scalar", "input", "output"):
                raise self.refusal(f"must annotate '{each.name}' as In, Out or a number", each)
        self.outputs = [each.name for each in self.parameters if each.role == "output"]
        if not self.outputs:
            raise self.refusal("has no Out parameter, so the op would do nothing")

        results = {} if results is None else results
        if not isinstance(results, Mapping):
            raise TypeError(f"results must be a dict of functions, not {results!r}")
        for name in results:
            if name not in self.outputs:
                raise self.refusal(f"has no Out parameter {name!r} to be a result")
        self.results = [name for name in self.outputs if name in results]
        self.arguments = [each for each in self.parameters if each.name not in results]
        self._makers = {name: self._read_maker(name, results[name]) for name in self.results}

        # As in a call of the kernel, only a default with none missing after it can be left out.
        declared = function._definition.signature.parameters
        self.defaults: dict[str, Any] = {}
        for each in reversed(self.arguments):
            if each.role != "scalar" or declared[each.name].default is inspect.Parameter.empty:
                break
            self.defaults[each.name] = declared[each.name].default
        self._keywords = [name for name, each in declared.items() if each.kind == each.KEYWORD_ONLY]
        self._positional = [name for name in declared if name not in self._keywords]

    def _read_maker(self, result: str, maker: Any) -> tuple[Callable[..., Any], list[str]]:
        known = [each.name for each in self.arguments]
        try:
            signature = inspect.signature(maker)
            parameters = signature.parameters.values()
            names = [x.name for x in parameters if x.name in known or x.default is x.empty]
            signature.bind(**dict.fromkeys(names))
        except (TypeError, ValueError):
            names = [""]
        if not set(names) <= set(known):
            raise self.refusal(
                f"needs results[{result!r}] to be a function whose parameters are among "
                f"({', '.join(known)}), such as a lambda"
            )
        return maker, names

    def refusal(self, problem: str, parameter: Parameter | None = None) -> ArgumentTypeError:
        at = (parameter or self.function._definition).location
        return ArgumentTypeError(f"{at.file}:{at.line}: {self.name}() {problem}", at.file, at.line)

    def refuse_returning(self) -> ArgumentTypeError:
        return self.refusal("returns a value, which an op cannot; write it to an Out parameter")

    def make_results(self, given: Mapping[str, Any]) -> dict[str, Any]:
        return {
            result: maker(**{name: given[name] for name in names})
            for result, (maker, names) in self._makers.items()
        }

    def describe_results(self) -> list[str]:
        """The source of each function in `results`, where Python has it."""
        sources = []
        for maker, _ in self._makers.values():
            with contextlib.suppress(OSError, TypeError):
                sources.append(inspect.getsource(maker))
        return sources

    def call(self, values: Mapping[str, Any]) -> None:
        args = [values[name] for name in self._positional]
        if self.function(*args, **{name: values[name] for name in self._keywords}) is not None:
            raise self.refuse_returning()


class Backward(Op):
    """Each parameter is named after one of `forward`'s, or is `grad_` and such a name.

    `saved` are the former. `incoming` maps each result whose gradient it reads, and `outgoing` each
    input whose gradient it writes, to the parameter.
    """

    def __init__(self, function: Compiled[..., Any], forward: Op) -> None:
        super().__init__(function)
        self._forward = forward
        if changed := [name for name in forward.outputs if name not in forward.results]:
            raise forward.refusal(f"can have a backward only if '{changed[0]}' is in results")
        roles = {each.name: each.role for each in forward.parameters}
        wanted = {name: "scalar" if role == "scalar" else "input" for name, role in roles.items()}
        for name, role in roles.items():
            if role != "scalar":
                wanted.setdefault(GRADIENT + name, "output" if role == "input" else "input")
        self.saved: list[str] = []
        self.incoming: dict[str, str] = {}
        self.outgoing: dict[str, str] = {}
        for each in self.parameters:
            if each.name not in wanted:
                raise self.refusal(f"cannot take '{each.name}', only {', '.join(wanted)}", each)
            if each.role != wanted[each.name]:
                word = {"scalar": "a number", "input": "In", "output": "Out"}[wanted[each.name]]
                raise self.refusal(f"must annotate '{each.name}' as {word}", each)
            if each.name in roles:
                self.saved.append(each.name)
            else:
                group = self.outgoing if each.role == "output" else self.incoming
                group[each.name.removeprefix(GRADIENT)] = each.name
        if not self.incoming:
            raise self.refusal(f"must take a result's gradient, as {GRADIENT}{forward.results[0]}")

    def require(self, name: str) -> None:
        """A gradient that is asked for and not computed must not pass for zero."""
        if name not in self.outgoing:
            raise self.refusal(
                f"has no parameter '{GRADIENT}{name}: Out', but the gradient of "
                f"{self._forward.name}()'s '{name}' is needed"
            )
