"""Checks the form of a profile's timeline, and prints each track, with repeats counted."""

import itertools
import json
import sys
from decimal import Decimal
from pathlib import Path

events = json.loads(Path(sys.argv[1]).read_text(), parse_float=Decimal)["traceEvents"]
devices = {e["pid"]: e["args"]["name"] for e in events if e["name"] == "process_name"}
tracks = {(e["pid"], e["tid"]): e["args"]["name"] for e in events if e["name"] == "thread_name"}
spans = [e for e in events if e["ph"] == "X"]
assert {(e["pid"], e["tid"]) for e in spans} == set(tracks)
assert len({tid for _, tid in tracks}) == len(tracks)


def describe(span):
    size = span["args"]["estimated bytes" if span["cat"] == "kernel" else "bytes"]
    return f"{span['name']}, {size} bytes, {span['args']['location']}"


for track, name in tracks.items():
    print(f"{devices[track[0]]}, {name}")
    mine = [e for e in spans if (e["pid"], e["tid"]) == track]
    end = 0
    for span in mine:
        assert span["ts"] >= end and span["dur"] >= 0, span
        end = span["ts"] + span["dur"]
    for text, group in itertools.groupby(mine, describe):
        times = [span["dur"] for span in group]
        print(f"  {len(times)} x {text}, {sum(times)} us")
