"""Puts many cases in one module, so that a run of the compiler judges them all."""

import re
from collections.abc import Sequence

from cases import FLOATS, WORKGROUP, Case

# A line of text, and the case whose op it holds.
Line = tuple[str, Case | None]


class Kernel:
    """Loads each operand and stores each result, so that no op is folded or dropped."""

    def __init__(self) -> None:
        self.buffers: dict[tuple[str, str], str] = {}
        self.slots: dict[tuple[str, str], int] = {}
        self.body: list[Line] = []

    def buffer(self, kind: str, shape: str) -> str:
        return self.buffers.setdefault((kind, shape), f"%b{len(self.buffers)}")

    def slot(self, kind: str, element: str) -> str:
        """A place that no other case uses, and that differs from thread to thread."""
        count = self.slots[kind, element] = self.slots.get((kind, element), 0) + 1
        shape = f"128x32x{element}"
        return f"{self.buffer(kind, shape)}[%c{count}, %t] : memref<{shape}>"

    def add(self, case: Case) -> None:
        prefix = f"%v{len(self.body)}_"
        text = case.text.replace("$m", self.buffer(*case.buffer)) if case.buffer else case.text
        lines = [f"${i} = memref.load {self.slot('input', t)}" for i, t in enumerate(case.operands)]
        lines += text.splitlines()
        lines += [
            f"memref.store $r#{i}, {self.slot('region', t)}" for i, t in enumerate(case.results)
        ]
        self.body += [(line.replace("$", prefix), case) for line in lines]

    def finish(self, name: str) -> list[Line]:
        parameters, shared, views = [], [], []
        for (kind, shape), buffer in self.buffers.items():
            if kind == "input":
                parameters.append(f"{buffer}: memref<{shape}>")
            elif kind == "workgroup":
                shared.append(f"{buffer}: memref<{shape}, {WORKGROUP}>")
            else:
                region = f"!offload.region<{shape}, #offload.{kind.replace('region', 'unsafe')}>"
                parameters.append(f"{buffer}_all: {region}")
                views.append(
                    f"offload.view {buffer} = {buffer}_all[] : {region} as memref<{shape}> {{"
                )
        workgroup = f"workgroup({', '.join(shared)}) " if shared else ""
        head = [f"offload.kernel @{name}({', '.join(parameters)}) block(32) {workgroup}unsafe {{"]
        head += [
            f"%c{i} = arith.constant {i} : index" for i in range(max([1, *self.slots.values()]) + 1)
        ]
        head += ["%t = gpu.thread_id x", *views]
        tail = ["}" * len(views), "offload.return }"]
        return [(line, None) for line in head] + self.body + [(line, None) for line in tail]


def table(case: Case) -> Line:
    (element,) = case.types
    literal = "{}.0" if element in FLOATS else "({}.0, 1.0)" if "complex" in element else "{}"
    numbers = ", ".join(literal.format(i % 2 + (element != "i1")) for i in range(32))
    name = re.search(r"@\w+", case.text)[0]
    return (
        f'memref.global "private" constant {name} : memref<32x{element}> = dense<[{numbers}]>',
        case,
    )


def write_module(cases: Sequence[Case], together: int) -> list[Line]:
    """Each kernel holds `together` cases."""
    lines = [table(case) for case in cases if case.op == "memref.get_global"]
    for start in range(0, len(cases), together):
        kernel = Kernel()
        for case in cases[start : start + together]:
            kernel.add(case)
        lines += kernel.finish(f"k{start}")
    return lines
