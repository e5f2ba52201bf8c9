"""The compile cache."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import output_of, run_python, start_python

import mlir_offload as mo
from mlir_offload import _cache, _native


def constant(value):
    return f"func.func @get() -> i32 {{ %v = arith.constant {value} : i32 return %v : i32 }}"


def entries(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("OFFLOAD_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def compiles(monkeypatch):
    """A list that grows whenever the compiler runs."""
    calls, compile = [], _native.compile
    monkeypatch.setattr(_native, "compile", lambda *args: calls.append(args) or compile(*args))
    return calls


def test_another_process_finds_the_entry(folder, compiles):
    run_python(f"mlir_offload.compile({constant(1)!r})")
    assert mo.compile(constant(1)).get() == 1
    assert not compiles
    assert folder.stat().st_mode & 0o777 == 0o700


def test_everything_is_in_the_key(folder, compiles, monkeypatch):
    variants = [
        {},
        {"name": "other.mlir"},
        {"remarks": True},
        {"target": "x86-64"},
        {"opt_level": 1},
        {"disable": "fusion"},
        {"bounds_checks": False},
        {"debug": True},
        {"sanitize": True},
        {"contract": True},
        {"tf32": True},
    ]
    for options in 2 * variants:
        mo.compile(constant(1), **options)
    assert len(compiles) == len(variants)
    assert mo.compile(constant(2)).get() == 2
    toolchain = _native.describe_toolchain()
    assert b"libMLIROffload" in toolchain or b"libOffloadCAPI" in toolchain
    monkeypatch.setattr(_native, "describe_toolchain", lambda: toolchain + b"newer")
    mo.compile(constant(1))
    assert len(compiles) == len(variants) + 2


@pytest.mark.parametrize(
    "damage",
    [
        lambda entry: b"",
        lambda entry: entry[:32],
        lambda entry: entry[:-1],
        lambda entry: entry[:200] + bytes([entry[200] ^ 1]) + entry[201:],
    ],
)
def test_a_damaged_entry_is_replaced(folder, compiles, damage):
    mo.compile(constant(1))
    (path,) = entries(folder)
    path.write_bytes(damage(path.read_bytes()))
    for _ in range(2):
        assert mo.compile(constant(1)).get() == 1
    assert len(compiles) == 2


def test_an_entry_under_another_key_is_ignored(folder):
    mo.compile(constant(1))
    mo.compile(constant(2))
    first, second = entries(folder)
    second.write_bytes(first.read_bytes())
    assert [mo.compile(constant(value)).get() for value in (1, 2)] == [1, 2]


def test_concurrent_processes(folder):
    sources = [constant(value) for value in range(5)]
    code = f"print([mlir_offload.compile(source).get() for source in {sources}])"
    for process in [start_python(code) for _ in range(4)]:
        assert output_of(process) == "[0, 1, 2, 3, 4]\n"
    assert len(entries(folder)) == 5


def test_a_reader_never_sees_half_a_write(folder):
    key, payloads = _cache.make_key(b"key"), [bytes([n]) * 500_000 for n in range(4)]

    def work(payload):
        for _ in range(20):
            _cache.store(key, payload)
            assert _cache.load(key) in payloads

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, payloads))


def test_the_least_recently_used_entry_goes(folder):
    keys, payload = [f"{n:064x}" for n in range(3)], bytes(_cache.FOLDER_BYTES * 2 // 5)
    for age, key in enumerate(keys[:2]):
        _cache.store(key, payload)
        os.utime(folder / "00" / key, (age, age))
    (folder / "00" / "not ours").write_bytes(payload)
    _cache.load(keys[0])
    _cache.store(keys[2], payload)
    assert {path.name for path in entries(folder)} == {keys[0], keys[2], "not ours"}


def test_an_unusable_folder_only_warns(folder):
    folder.touch()
    with pytest.warns(RuntimeWarning, match="cannot write to the compile cache"):
        assert mo.compile(constant(1)).get() == 1


def test_the_warning_is_the_same_for_every_entry(folder, monkeypatch):
    def refuse(dir, prefix):  # Permissions would not stop root.
        raise PermissionError(13, "Permission denied", f"{dir}/{prefix}")

    monkeypatch.setattr(_cache.tempfile, "mkstemp", refuse)
    with pytest.warns(RuntimeWarning) as caught:
        assert [mo.compile(constant(n)).get() for n in (1, 2)] == [1, 2]
    assert {str(each.message) for each in caught} == {
        f"cannot write to the compile cache: {folder}: Permission denied; set OFFLOAD_CACHE_DIR"
    }


def test_nothing_is_stored_on_request_or_on_failure(folder):
    assert mo.compile(constant(1), cache=False).get() == 1
    with pytest.raises(mo.CompileError):
        mo.compile("nonsense")
    assert not folder.exists()
