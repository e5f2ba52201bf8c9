"""Fails if upstream, whose include folder is the argument, has an op that no case holds."""

import re
import sys
from fnmatch import fnmatchcase
from pathlib import Path

from cases import generate

DIALECTS = ["Arith", "Math", "Complex", "Index", "Vector", "MemRef", "GPU"]
# What docs/safety.md does not allow in a kernel, and what is only a part of another op.
LEFT_OUT = {
    "vector": "scalable.extract scalable.insert type_cast yield",
    "memref": """alloc alloca_scope* assume_alignment dealloc distinct_objects dma_* extract_*
        global memory_space_cast prefetch realloc reinterpret_cast reshape""",
    "gpu": """all_reduce alloc binary cluster_* create_* dealloc destroy_* func host_* launch*
        memcpy memset module num_subgroups return rotate sddmm* set_* sp* subgroup_* terminator
        wait warp_execute_on_lane_0 yield""",
}


def main() -> int:
    held = set(re.findall(r"\w+\.[\w.]+", "\n".join(case.text for case in generate())))
    left_out = [f"{dialect}.{op}" for dialect, ops in LEFT_OUT.items() for op in ops.split()]
    lacking = []
    for dialect in DIALECTS:
        header = Path(sys.argv[1], "mlir", "Dialect", dialect, "IR", f"{dialect}Ops.h.inc")
        ops = set(
            re.findall(rf'StringLiteral\("({dialect.lower()}\.[\w.]+)"\)', header.read_text())
        )
        if not ops & held:
            sys.exit(f"found no ops in {header}")
        lacking += [op for op in ops - held if not any(fnmatchcase(op, p) for p in left_out)]
    for op in sorted(lacking):
        print(f"no case holds {op}")
    return int(bool(lacking))


if __name__ == "__main__":
    sys.exit(main())
