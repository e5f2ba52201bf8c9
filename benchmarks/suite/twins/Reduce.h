//===- Reduce.h - Reductions, in CUDA or in OpenMP --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// As in RAJAPerf, the blocks that the GPU runs at once stride over the terms.
// Each combines its threads' values by a tree, and updates the result
// atomically. The result stays on the device, so nothing waits for it.

#ifndef OFFLOAD_BENCHMARKS_SUITE_TWINS_REDUCE_H
#define OFFLOAD_BENCHMARKS_SUITE_TWINS_REDUCE_H

#include "Loops.h"

namespace twin {

/// Sets `*to` to `value` for as long as `wins` prefers it to what is there.
template <typename T, typename Wins>
DEVICE void replaceIf(T *to, T value, Wins wins) {
#ifdef __CUDACC__
  using Bits = unsigned long long;
  union {
    T value;
    Bits bits;
  } seen{*static_cast<volatile T *>(to)}, wanted{value};
  while (wins(seen.value)) {
    Bits expected = seen.bits;
    seen.bits = atomicCAS(reinterpret_cast<Bits *>(to), expected, wanted.bits);
    if (seen.bits == expected)
      break;
  }
#else
  if (wins(*to))
    *to = value;
#endif
}

/// A result has a `Value`, its identity and its combiner. `reset` and
/// `publish` write it; on the CPU, one thread publishes at a time.
struct Sum {
  using Value = double;
  double *to;

  static DEVICE Value identity() { return 0; }
  static DEVICE Value combine(Value a, Value b) { return a + b; }
  DEVICE void reset() const { *to = 0; }
  DEVICE void publish(Value value) const { addAtomically(to, value); }
};

#ifdef __CUDACC__
template <typename Result>
DEVICE void resetResult(Index, Result result) {
  result.reset();
}

template <auto term, typename Result, typename... Args>
__launch_bounds__(256) __global__
    void reduceKernel(Index n, Result result, Args... args) {
  __shared__ typename Result::Value values[256];
  auto own = Result::identity();
  for (Index i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256)
    own = Result::combine(own, term(i, args...));
  values[threadIdx.x] = own;
  for (unsigned half = 128; half; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half)
      values[threadIdx.x] =
          Result::combine(values[threadIdx.x], values[threadIdx.x + half]);
  }
  if (threadIdx.x == 0)
    result.publish(values[0]);
}

template <auto term, typename Result, typename... Args>
void reduce(Index n, Result result, Args... args) {
  constexpr auto kernel = reduceKernel<term, Result, decltype(raw(args))...>;
  forEach<resetResult<Result>>(1, result);
  kernel<<<blocksAtOnce<kernel>(n), 256, 0, getStream()>>>(n, result,
                                                           raw(args)...);
}
#else
template <auto term, typename Result, typename... Args>
void reduce(Index n, Result result, Args... args) {
  auto at = [=](Index i) { return term(i, raw(args)...); };
  result.reset();
#pragma omp parallel firstprivate(at)
  {
    auto own = Result::identity();
#pragma omp for nowait
    for (Index i = 0; i < n; ++i)
      own = Result::combine(own, at(i));
#pragma omp critical
    result.publish(own);
  }
}
#endif

} // namespace twin

#endif // OFFLOAD_BENCHMARKS_SUITE_TWINS_REDUCE_H
