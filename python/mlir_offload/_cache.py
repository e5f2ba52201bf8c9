"""Compiled programs on disk. An entry is a checksum, and then what it covers."""

import contextlib
import hashlib
import os
import tempfile
import warnings
from pathlib import Path

# The keys spread over 256 folders, so a store need look at only one to bound them all.
FOLDER_BYTES = 4 << 20


def directory() -> Path:
    if chosen := os.environ.get("OFFLOAD_CACHE_DIR"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mlir-offload"


def make_key(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


def _checksum(key: str, payload: bytes) -> bytes:
    return hashlib.sha256(key.encode() + payload).digest()


def load(key: str) -> bytes | None:
    """None if the entry is missing or damaged."""
    try:
        path = directory() / key[:2] / key
        entry = path.read_bytes()
    except (OSError, RuntimeError):  # The second means that there is no home directory.
        return None
    with contextlib.suppress(OSError):
        os.utime(path)
    return entry[32:] if entry[:32] == _checksum(key, entry[32:]) else None


def store(key: str, payload: bytes) -> None:
    """A reader sees the whole entry or none, whoever else is writing it."""
    try:
        # Whoever can write an entry can run code as this user.
        directory().mkdir(mode=0o700, parents=True, exist_ok=True)
        folder = directory() / key[:2]
        folder.mkdir(mode=0o700, exist_ok=True)
        _make_room(folder, len(payload))
        descriptor, partial = tempfile.mkstemp(dir=folder, prefix=key)
        try:
            with open(descriptor, "wb") as file:
                file.write(_checksum(key, payload) + payload)
            os.replace(partial, folder / key)
        finally:
            Path(partial).unlink(missing_ok=True)
    except (OSError, RuntimeError) as error:
        # Python shows a text once, so this must not name the entry.
        reason = f"{directory()}: {error.strerror}" if isinstance(error, OSError) else error
        message = f"cannot write to the compile cache: {reason}; set OFFLOAD_CACHE_DIR"
        warnings.warn(message, RuntimeWarning, stacklevel=1)


def _make_room(folder: Path, needed: int) -> None:
    """Removes the entries that were used longest ago."""
    entries = []
    for path in folder.iterdir():
        # A glob would spend milliseconds of every first call on compiling its pattern.
        name = path.name
        if len(name) == 64 and name.startswith(folder.name) and not name.strip("0123456789abcdef"):
            with contextlib.suppress(FileNotFoundError):
                status = path.stat()
                entries.append((status.st_mtime_ns, status.st_size, path))
    for _, size, path in sorted(entries, reverse=True):
        needed += size
        if needed > FOLDER_BYTES:
            path.unlink(missing_ok=True)
