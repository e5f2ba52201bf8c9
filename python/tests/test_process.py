"""Threads, exit and fork."""

import pytest
from support import DEVICE, run_python

needs_fork = pytest.mark.skipif(DEVICE == "cuda", reason="CUDA does not survive a fork")


@pytest.mark.parametrize(
    "work",
    [
        "basics.once(1.0, x, y)",
        "mlir_offload.compile(BASICS, cache=False)",
        "filling('1')[0](y=y)",
    ],
)
def test_exit_while_a_daemon_thread_works(work):
    code = f"""
        import threading
        from test_kernel_changes import filling

        basics, x, y = mlir_offload.compile(BASICS), ramp(100000), ramp(100000)
        started = threading.Event()

        def forever():
            while True:
                {work}
                started.set()

        threading.Thread(target=forever, daemon=True).start()
        started.wait()
        """
    assert run_python(code) == ""


@needs_fork
def test_a_forked_process_can_call():
    run_python(
        """
        basics = mlir_offload.compile(BASICS)
        basics.once(1.0, ramp(100000), ramp(100000))
        if not os.fork():
            basics.once(1.0, ramp(100000), ramp(100000))
            assert_works(basics)
            sys.exit()
        assert os.wait()[1] == 0
        """,
        PYTHONWARNINGS="ignore",
    )


@needs_fork
def test_a_fork_during_another_threads_call_is_an_error():
    run_python(
        """
        import threading

        basics = mlir_offload.compile(BASICS)
        waiting = mlir_offload.compile('''
            func.func private @read(i32, !llvm.ptr, i64) -> i64
            func.func private @write(i32, !llvm.ptr, i64) -> i64
            func.func @f(%tell: i32, %hear: i32) {
              %one = arith.constant 1 : i64
              %byte = llvm.alloca %one x i8 : (i64) -> !llvm.ptr
              func.call @write(%tell, %byte, %one) : (i32, !llvm.ptr, i64) -> i64
              func.call @read(%hear, %byte, %one) : (i32, !llvm.ptr, i64) -> i64
              return
            }''')
        inside, leave = os.pipe(), os.pipe()
        threading.Thread(target=waiting.f, args=(inside[1], leave[0])).start()
        os.read(inside[0], 1)
        if not os.fork():
            with pytest.raises(mlir_offload.DeviceError, match="forked .* 'spawn'"):
                assert_works(basics)
            sys.exit()
        os.write(leave[1], b".")
        assert os.wait()[1] == 0
        assert_works(basics)
        """,
        PYTHONWARNINGS="ignore",
    )


@pytest.mark.skipif(DEVICE == "cuda", reason="CUDA reserves more addresses than that")
@pytest.mark.parametrize("kernels", [1, 32])
def test_simultaneous_first_calls_in_little_memory(kernels, tmp_path):
    code = f"""
        import resource, threading
        from concurrent.futures import ThreadPoolExecutor
        from test_kernel_changes import filling, value_of

        resource.setrlimit(resource.RLIMIT_AS, (6_000_000 * 1024,) * 2)
        compiled, real = [], mlir_offload._native.compile
        mlir_offload._native.compile = lambda *given: compiled.append(given) or real(*given)
        made, together = [filling(k)[0] for k in range({kernels})], threading.Barrier(32)

        def call(k):
            together.wait()
            return value_of(made[k % len(made)])

        with ThreadPoolExecutor(32) as pool:
            assert list(pool.map(call, range(32))) == [k % len(made) for k in range(32)]
        print(len(compiled))
        """
    # A machine with many cores gives each thread an arena of its own.
    output = run_python(code, OFFLOAD_CACHE_DIR=str(tmp_path), MALLOC_ARENA_MAX="64")
    assert output == f"{kernels}\n"
