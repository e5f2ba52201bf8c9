"""Random steps of a schedule, and which are legal. It shares nothing with the compiler."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING

from kernel_parts import Array, Part, Writer, count_bytes
from model import Node, walk

if TYPE_CHECKING:
    from schedules import Plan

WORKGROUP_BYTES = 48 << 10


@dataclass(frozen=True)
class Step(Node):
    """It names buffers by name, which lasts when a reduction removes other parts."""

    kind: str
    fields: dict

    def __hash__(self) -> int:
        return hash(self.kind)

    def spell(self, names: Sequence[str]) -> str:
        places = {name: str(number) for number, name in enumerate(names)}
        if self.kind == "vectorize":
            text = ", ".join(places[name] for name in self.fields["buffers"])
        elif self.kind == "occupancy":
            text = str(self.fields["blocks"])
        else:
            text = ", ".join(
                f"{key} = {places[value] if key == 'input' else value}"
                for key, value in self.fields.items()
            )
        return f"#offload.{self.kind}" + f"<{text}>" * bool(text)


# The parts whose branches and loops go the same way in every thread.
LOCKSTEP = {"element_of", "broadcast", "transposed", "lookup", "position", "table_row", "variable"}
LOCKSTEP |= {"uniform_guard", "uniform_loop", "product", "product_in_place", "accumulate"}


class Rules:
    """Which step may come next. Where it cannot tell, it says no."""

    def __init__(self, plan: "Plan", kernel: Writer) -> None:
        self.arrays, self.products = {a.name: a for a in kernel.arrays}, kernel.products
        kinds = {node.kind for node in walk(plan.body) if isinstance(node, Part)}
        self.axes, self.element_bytes = plan.count_axes(), count_bytes(plan.element)
        self.has_checks = "gather" in kinds
        self.is_product = (
            kinds <= LOCKSTEP
            and not (plan.shared or plan.counts or plan.stores_some)
            and any(depth is None or depth >= 8 for depth, *_ in self.products)
        )
        self.needs_promote = "product_in_place" in kinds
        self.has_blocks = self.spreads = self.starts_early = self.has_fast_path = False
        self.workgroup_bytes, self.batches, self.apart = 0, 1, 1
        # This is about the count of ops. Its limit is for time, and far below the compiler's.
        self.size = len(kernel.out.lines) + 40 * ("stencil" in kinds) * plan.rank

    def admit(self, step: Step) -> bool:
        """Takes the step. After a refusal the rules are of no more use."""
        fits = getattr(self, step.kind, lambda **_: True)(**step.fields)
        return fits and self.size <= 2500 and self.workgroup_bytes <= WORKGROUP_BYTES

    def promote(self) -> bool:
        # It finds only an element that the kernel holds once.
        self.needs_promote &= self.has_fast_path
        return True

    def load_early(self) -> bool:
        return not self.has_checks

    def coarsen(self, axis: str, items: int, apart: int = 1) -> bool:
        self.size *= items + 1
        self.apart *= apart
        self.has_fast_path = True
        self.is_product &= axis == "z"
        self.batches *= items
        return not self.has_blocks and "xyz".index(axis) < self.axes and self.apart <= 4096

    def narrow(self) -> bool:
        self.size *= 1 if self.has_fast_path else 2
        self.has_fast_path = True
        return not self.has_blocks

    def vectorize(self, buffers: Sequence[str]) -> bool:
        return self.narrow() and all(name in self.arrays for name in buffers)

    def make_blocks(self) -> bool:
        had_none, self.has_blocks = not self.has_blocks, True
        return had_none

    def distribute(self, block: Sequence[int] = (), spread: int = 0, **_: int) -> bool:
        self.spreads = spread > 0
        is_flat = math.prod(block[self.axes :]) == 1
        return self.make_blocks() and is_flat and (self.axes == 1 or not spread)

    def block_tile(self, rows: int, columns: int) -> bool:
        self.size *= max(rows * columns // 4, 1)
        # A load holds 16 padded lines. Whichever copy of a loop is tiled loads at most 20 bytes.
        row, column = (16 * (n + 4) * self.element_bytes for n in (8 * rows, 32 * columns))
        self.workgroup_bytes += max(
            (
                (n if a else 1) * row + (n if b else 1) * column
                for _, a, b in self.products
                for n in range(1, self.batches + 1)
                if ((n if a else 1) + (n if b else 1)) * self.element_bytes <= 20
            ),
            default=0,
        )
        return self.make_blocks() and self.is_product and self.axes > 1 and not self.needs_promote

    def stage(self, input: str, bytes: int) -> bool:
        self.make_blocks()
        self.size = 2 * self.size + 30
        self.workgroup_bytes += -(-bytes // 16) * 16
        array = self.arrays.get(input)
        is_table = array is not None and len(array.shape) == 2 and not array.strategy
        return is_table and not self.spreads and not self.starts_early

    def early_start(self) -> bool:
        self.make_blocks()
        self.workgroup_bytes += 0 if self.starts_early else 16
        self.starts_early = True
        return True


def draw_step(rng: Random, kind: str, plan: "Plan", arrays: Sequence[Array]) -> Step:
    fields: dict = {}
    if kind == "coarsen":
        fields["axis"] = rng.choice("xyz"[: plan.rank])
        fields["items"] = rng.choice([2, 2, 2, 3, 3, 4, 4, 5, 7, 8, 16, rng.randint(2, 64)])
        if rng.random() < 0.4:
            fields["apart"] = rng.choice([2, 3, 8, 32, 33, 256, rng.randint(1, 4096)])
    elif kind == "vectorize":
        fields["buffers"] = [a.name for a in rng.sample(arrays, rng.randint(1, len(arrays)))]
    elif kind == "distribute":
        if rng.random() < 0.5:
            extents = [1, 1, 2, 3, 4, 7, 8, 16, 32, 33, 64]
            block = [rng.choice([*extents, 96, 256, 1024])]
            for _ in range(rng.randrange(3)):
                block.append(rng.choice([n for n in extents if n * math.prod(block) <= 1024]))
            fields["block"] = block
        else:
            fields["threads"] = 32 << rng.randrange(6)
            if rng.random() < 0.4:
                fields["spread"] = rng.choice([1, 2, 7, 132, 65535])
        if rng.random() < 0.4:
            fields["max_blocks"] = rng.choice([1, 2, 3, 7, 100, 65535])
    elif kind == "block_tile":
        fields = {"rows": rng.choice([2, 2, 4, 4, 8, 16]), "columns": rng.choice([1, 2, 2, 4, 8])}
    elif kind == "stage":
        array = rng.choice([a for a in arrays if len(a.shape) == 2] or arrays)
        # What one of the runs needs exactly, or a little less.
        sizes = [rng.choice(plan.runs)[size] for size in array.shape[:2]] or [1]
        needed = sizes[0] * (sizes[-1] | 1) * count_bytes(array.element)
        bytes = rng.choice([needed, needed - 1, 16, 1000, 8192, 24576, WORKGROUP_BYTES])
        fields = {"input": array.name, "bytes": max(bytes, 16)}
    elif kind == "occupancy":
        fields["blocks"] = rng.choice([1, 2, 4, 8, 32])
    return Step(kind, fields)


# Cases
