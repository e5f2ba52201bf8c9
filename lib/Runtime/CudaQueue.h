//===- CudaQueue.h - Launches, one by one or as graphs ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_CUDAQUEUE_H
#define OFFLOAD_LIB_RUNTIME_CUDAQUEUE_H

#include "Runtime/ABI.h"
#include "Runtime/CudaDriver.h"

#include <map>
#include <vector>

namespace offloadrt::cuda {

/// Puts launches on a stream. Launches that it may hold back are gathered into
/// sequences, and a sequence that recurs is replayed as a CUDA graph.
class Queue {
public:
  explicit Queue(Handle stream) : stream(stream) {}

  void launch(Handle function, bool startsEarly, uint64_t *words,
              unsigned numWords, bool mayHold);
  void flush();
  /// Forgets every graph, as when the functions in them are unloaded.
  void dropGraphs();

private:
  /// For each launch: its function, its flag, its count of words, its words.
  using Sequence = std::vector<uint64_t>;

  static void submit(Sequence &sequence, Handle stream);
  Handle instantiate(Sequence &sequence);

  Handle stream, captureStream = nullptr;
  Sequence held;
  unsigned numHeld = 0;
  std::map<size_t, unsigned> times;
  std::map<Sequence, Handle> graphs;
};

} // namespace offloadrt::cuda

#endif // OFFLOAD_LIB_RUNTIME_CUDAQUEUE_H
