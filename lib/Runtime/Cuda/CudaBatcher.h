//===- CudaBatcher.h - Launches, and graphs of them -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_CUDA_CUDABATCHER_H
#define OFFLOAD_LIB_RUNTIME_CUDA_CUDABATCHER_H

#include "ABI/ABI.h"
#include "Runtime/Cuda/CudaDriver.h"

#include <map>
#include <thread>
#include <vector>

namespace offloadrt::cuda {

/// Puts launches on a stream. Launches that it may hold back are gathered into
/// sequences, and a sequence that recurs is replayed as a CUDA graph.
class Batcher {
public:
  explicit Batcher(Handle stream) : stream(stream) {}

  void launch(Handle function, bool startsEarly, uint64_t *words,
              unsigned numWords, bool mayHold);
  void flush();
  /// Drops the held launches, if they are this thread's.
  void discard();
  /// Forgets every graph, as when the functions in them are unloaded.
  void dropGraphs();

private:
  /// For each launch: its function, its flag, its count of words, its words.
  using Sequence = std::vector<uint64_t>;

  static void submit(Sequence &sequence, Handle stream,
                     bool mayStartEarly = true);
  gpu::Owned instantiate(Sequence &sequence);

  Handle stream;
  gpu::Owned captureStream;
  Sequence held;
  unsigned numHeld = 0;
  std::thread::id holder;
  std::map<size_t, unsigned> times;
  std::map<Sequence, gpu::Owned> graphs;
};

} // namespace offloadrt::cuda

#endif // OFFLOAD_LIB_RUNTIME_CUDA_CUDABATCHER_H
