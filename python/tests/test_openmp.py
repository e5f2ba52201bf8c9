"""Kernels beside another package's OpenMP runtime."""

import ctypes.util
from pathlib import Path

import pytest
from support import run_python


@pytest.fixture(scope="module")
def bundled(tmp_path_factory):
    """A copy of LLVM's runtime under another name, as a wheel would bundle it."""
    original = run_python(
        """
        import ctypes
        ctypes.CDLL("libomp.so.5")
        print(next(line.split()[-1] for line in open("/proc/self/maps") if "libomp" in line))
        """
    )
    copy = tmp_path_factory.mktemp("openmp") / "copy.so"
    copy.write_bytes(Path(original.strip()).read_bytes().replace(b"libomp.so.5", b"libcopy.so5"))
    return copy


@pytest.mark.skipif(not ctypes.util.find_library("omp"), reason="needs LLVM's OpenMP runtime")
@pytest.mark.parametrize("scope", ["RTLD_LOCAL", "RTLD_GLOBAL"])
@pytest.mark.parametrize("order", [("theirs", "ours"), ("ours", "theirs")], ids="-".join)
def test_both_work(bundled, order, scope):
    code = f"""
        import ctypes

        def theirs():
            members = []
            join = ctypes.CFUNCTYPE(None)(lambda: members.append(1))
            ctypes.CDLL({str(bundled)!r}, ctypes.{scope}).GOMP_parallel(join, None, 3, 0)
            assert len(members) == 3

        def ours():
            x, y = ramp(1 << 22), ramp(1 << 22)
            mlir_offload.compile(BASICS).once(1.0, x, y)
            assert (y == 2 * x).all()

        for step in [{", ".join(order)}] * 2:
            step()
        """
    assert run_python(code, OFFLOAD_DEVICE="cpu", KMP_DUPLICATE_LIB_OK=None) == ""
