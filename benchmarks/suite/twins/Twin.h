//===- Twin.h - How the harness calls a twin --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A twin does one repetition of a benchmark. Its source serves twice: nvcc
// makes it CUDA, and a C++ compiler makes it OpenMP.

#ifndef OFFLOAD_BENCHMARKS_SUITE_TWINS_TWIN_H
#define OFFLOAD_BENCHMARKS_SUITE_TWINS_TWIN_H

#include <cstddef>
#include <cstdint>
#include <utility>

namespace twin {

using Index = int64_t;
using In = const double *;
using Out = double *;

template <typename T>
struct ArrayOf {
  T *data;
  const Index *shape;

  Index size(int dim = 0) const { return shape[dim]; }
};
using Array = ArrayOf<double>;

/// An array in C order, or a number. baselines.py has the same layout.
struct Argument {
  void *data;
  Index shape[5];
  double real;
  Index integer;

  template <typename T>
  operator T *() const {
    return static_cast<T *>(data);
  }
  template <typename T>
  operator ArrayOf<T>() const {
    return {static_cast<T *>(data), shape};
  }
  operator double() const { return real; }
  operator Index() const { return integer; }
};

template <typename Signature>
struct Unpack;

template <typename... Parameters>
struct Unpack<void(Parameters...)> {
  template <typename T>
  static T as(T value) {
    return value;
  }
  template <typename Function, size_t... k>
  static void call(Function function, const Argument *arguments,
                   std::index_sequence<k...>) {
    function(as<Parameters>(arguments[k])...);
  }
  template <typename Function>
  static void call(Function function, const Argument *arguments) {
    call(function, arguments, std::index_sequence_for<Parameters...>());
  }
};

enum class Action : int { Run, Capture, Replay };

#ifdef __CUDACC__
inline cudaStream_t getStream() {
  static cudaStream_t stream = [] {
    cudaStream_t made = nullptr;
    cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking);
    return made;
  }();
  return stream;
}

inline cudaGraphExec_t captured;

/// Waits for the device, unless its work is being captured as a graph.
inline void waitIfQueued() {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  cudaStreamIsCapturing(getStream(), &status);
  if (status == cudaStreamCaptureStatusNone)
    cudaStreamSynchronize(getStream());
}

/// Returns when the device has finished, with a message if it failed.
template <typename Step>
const char *repeat(Index reps, Action action, Step step) {
  cudaStream_t stream = getStream();
  if (action == Action::Capture) {
    if (captured)
      cudaGraphExecDestroy(std::exchange(captured, nullptr));
    // A relaxed capture lets a library's scratch memory be allocated.
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
  }
  if (action == Action::Replay)
    cudaGraphLaunch(captured, stream);
  else
    for (Index rep = 0; rep < reps; ++rep)
      step();
  if (cudaGraph_t graph = nullptr;
      action == Action::Capture &&
      cudaStreamEndCapture(stream, &graph) == cudaSuccess) {
    cudaGraphInstantiate(&captured, graph);
    cudaGraphUpload(captured, stream);
    cudaGraphDestroy(graph);
  }
  cudaStreamSynchronize(stream);
  cudaError_t error = cudaGetLastError();
  return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}
#else
template <typename Step>
const char *repeat(Index reps, Action, Step step) {
  for (Index rep = 0; rep < reps; ++rep)
    step();
  return nullptr;
}
#endif

} // namespace twin

/// Makes `function`, which has these parameters, the twin of a benchmark.
#define EXPORT(NAME, function, ...)                                            \
  extern "C" __attribute__((visibility("default"))) const char *twin_##NAME(   \
      const twin::Argument *arguments, twin::Index reps,                       \
      twin::Action action) {                                                   \
    return twin::repeat(reps, action, [=] {                                    \
      twin::Unpack<void(__VA_ARGS__)>::call(function, arguments);              \
    });                                                                        \
  }

/// Starts the definition of a twin, which takes the benchmark's arguments.
#define TWIN(NAME, ...)                                                        \
  static void step##NAME(__VA_ARGS__);                                         \
  EXPORT(NAME, step##NAME, __VA_ARGS__)                                        \
  static void step##NAME(__VA_ARGS__)

#endif // OFFLOAD_BENCHMARKS_SUITE_TWINS_TWIN_H
