"""Checks that frozen files in the generic form use all of the public dialect.

    llvm-tblgen --dump-json Offload.td | coverage.py FILE...

Bytecode stores an op's properties by position. Reading them in a wrong order shows only if their
values differ, so each property must be set in some op, and each pair must differ in some op.
"""

import itertools
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

records = json.load(sys.stdin)
text = "".join(Path(file).read_text() for file in sys.argv[1:])


def definitions(kind: str) -> list[dict]:
    return [records[name] for name in records["!instanceof"][kind]]


def property_names(op: dict) -> Iterator[str]:
    for argument, name in op["arguments"]["args"]:
        record = records[argument["def"]]
        if "OpVariable" in record["!superclasses"]:
            record = records[record["constraint"]["def"]]
        if {"Attr", "Property"} & set(record["!superclasses"]):
            yield name


def stored_value(properties: str, name: str) -> str | None:
    """The text from the name to that of the next property. That of a unit attribute is empty."""
    found = re.search(rf"(?:^|, ){name}\b(.*?)(?=, \w+(?: =|, |$)|$)", properties)
    return found and found[1]


def find_gaps() -> Iterator[str]:
    for sigil, kind in (("#", "AttrDef"), ("!", "TypeDef")):
        for record in definitions(kind):
            name = f"{sigil}offload.{record['mnemonic']}"
            if record["dialect"]["def"] == "Offload_Dialect" and not re.search(rf"{name}\b", text):
                yield f"no file uses {name}"
    for op in definitions("Offload_Op"):
        if op["summary"].startswith("(internal)"):
            continue
        name = f"offload.{op['opName']}"
        uses = re.findall(rf'"{name}"\(.*?\)(?: <{{(.*?)}}>)? [:(]', text)
        if not uses:
            yield f"no file uses {name}"
        values = {key: [stored_value(use, key) for use in uses] for key in property_names(op)}
        for key, stored in values.items():
            if all(value is None for value in stored):
                yield f"no {name} sets '{key}'"
        for first, second in itertools.combinations(values, 2):
            if values[first] == values[second]:
                yield f"no {name} tells '{first}' from '{second}'"


sys.exit("\n".join(find_gaps()) or 0)
