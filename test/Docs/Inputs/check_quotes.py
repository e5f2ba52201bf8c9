#!/usr/bin/env python3
"""check_quotes.py PAGE FOLDER... checks that the page's code is quoted from the folders' files.

It leaves out the blocks that check_page.py runs, and shell commands. Indentation may differ.
"""

import sys
from pathlib import Path

from check_page import BLOCK, FILE_NAME


def flatten(text: str) -> str:
    return "".join(f"\n{line.strip()}" for line in text.splitlines()) + "\n"


page, *folders = map(Path, sys.argv[1:])
sources = [
    flatten(file.read_text(encoding="utf-8"))
    for folder in folders
    for file in folder.rglob("*")
    if file.is_file()
]
sys.exit(
    "\n".join(
        f"{page}: error: no tested file has this code:\n{body}"
        for language, body in BLOCK.findall(page.read_text(encoding="utf-8"))
        if language not in ("console", "sh")
        and not FILE_NAME.match(body)
        and not any(flatten(body) in source for source in sources)
    )
    or 0
)
