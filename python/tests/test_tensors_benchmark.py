"""benchmarks/tensors runs at small sizes on the CPU, and its check can fail."""

import importlib

import pytest
from support import HERE

pytest.importorskip("torch")


@pytest.fixture
def main(monkeypatch):
    for folder in HERE.parents[1], HERE.parents[1] / "benchmarks":
        monkeypatch.syspath_prepend(folder)
    command = importlib.import_module("benchmarks.tensors.__main__").main
    return lambda *words: command([*map(str, words)])


def test_products(main, tmp_path, capsys):
    only = "--only=square-(bf16|f64)|python|transposed-.-f32|batched-f16"
    assert main("export", tmp_path, "--small", "--target=cpu", only) == 0
    assert main("run", tmp_path, only) == 0
    assert main("run", tmp_path, "--only=odd-f16") == 1
    assert "odd-f16 failed: it has not been exported" in capsys.readouterr().out


def test_a_wrong_result(main, tmp_path, capsys):
    programs = importlib.import_module("benchmarks.tensors.programs")
    right = programs.product_text
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(programs, "product_text", lambda x: right(x).replace(" 0.0 ", " 0.01 "))
        main("export", tmp_path, "--small", "--target=cpu", "--only=square-f32")
    assert main("run", tmp_path, "--only=square-f32") == 1
    assert "square-f32: cpu is wrong by" in capsys.readouterr().out


@pytest.mark.heavy
def test_models(main, tmp_path, capsys):
    pytest.importorskip("torch_mlir")
    only = "--only=resnet|block-f32"
    assert main("export", tmp_path, "--small", "--target=cpu", only) == 0
    assert main("run", tmp_path, only) == 0
    assert "bytes go to the device beyond the arguments" in capsys.readouterr().out
