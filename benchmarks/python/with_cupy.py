"""CuPy's RawKernel: plain kernels, and hand-tuned ones that need sizes divisible by 4."""

import functools
from collections.abc import Callable

import cupy
import numpy as np
from problem import SCALAR, Launches, Problem

SOURCES = {
    "triad": """(float s, const float *__restrict__ a, const float *__restrict__ b,
                 float *__restrict__ out, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) out[i] = a[i] + s * b[i];
    }""",
    "triad4": """(float s, const float4 *__restrict__ a, const float4 *__restrict__ b,
                  float4 *__restrict__ out, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i >= n / 4) return;
      float4 x = a[i], y = b[i];
      out[i] = make_float4(x.x + s * y.x, x.y + s * y.y, x.z + s * y.z, x.w + s * y.w);
    }""",
    "stencil": """(const float *__restrict__ a, float *__restrict__ out, int n) {
      int j = blockIdx.x * blockDim.x + threadIdx.x;
      int top = (blockIdx.y * blockDim.y + threadIdx.y) * ROWS;
      if (j < 1 || j >= n - 1) return;
      #pragma unroll
      for (int row = 0; row < ROWS; ++row) {
        int i = top + row, k = i * n + j;
        if (i >= 1 && i < n - 1)
          out[k] = 0.2f * (a[k] + a[k - 1] + a[k + 1] + a[k + n] + a[k - n]);
      }
    }""",
    "dot": """(const float4 *__restrict__ a, const float4 *__restrict__ b, float *total, int n) {
      __shared__ float warps[8];
      float sum = 0;
      for (int i = blockIdx.x * 256 + threadIdx.x; i < n / 4; i += gridDim.x * 256) {
        float4 x = a[i], y = b[i];
        sum += x.x * y.x + x.y * y.y + x.z * y.z + x.w * y.w;
      }
      for (int step = 16; step; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
      if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = sum;
      __syncthreads();
      if (threadIdx.x) return;
      for (int warp = 1; warp < 8; ++warp) sum += warps[warp];
      atomicAdd(total, sum);
    }""",
}


@functools.cache
def make(name: str, rows: int) -> cupy.RawKernel:
    source = f'extern "C" __global__ void {name}{SOURCES[name]}'
    return cupy.RawKernel(source, name, (f"-DROWS={rows}",))


def bind(
    name: str, grid: tuple[int, ...], block: tuple[int, ...], *arguments: object, rows: int = 1
) -> Callable[[], object]:
    kernel = make(name, rows)
    return lambda: kernel(grid, block, arguments)


def launches(problem: Problem) -> Launches:
    a, b, out, size, side = problem.a, problem.b, problem.out, problem.size, problem.side
    vectors = np.float32(SCALAR), a, b, out, np.int32(size)
    processors = cupy.cuda.Device().attributes["MultiProcessorCount"]
    return {
        "triad": {
            "plain": bind("triad", (-(-size // 256),), (256,), *vectors),
            "float4": bind("triad4", (-(-size // 1024),), (256,), *vectors),
        },
        "stencil": {
            f"{rows} rows, block {x}x{y}": bind(
                "stencil",
                (-(-side // x), -(-side // (y * rows))),
                (x, y),
                *(a, out, np.int32(side)),
                rows=rows,
            )
            for rows, x, y in [(1, 32, 8), (1, 256, 1), (4, 128, 2), (8, 256, 1)]
        },
        "dot": {
            f"{each} blocks an SM": bind(
                "dot", (each * processors,), (256,), a, b, problem.total, np.int32(size)
            )
            for each in (8, 32)
        },
    }
