//===- CudaBatcher.cpp - Launches, and graphs of them ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Cuda/CudaBatcher.h"

#include <string_view>
#include <utility>

using namespace offloadrt;
using namespace offloadrt::cuda;

/// Loops of 1 to 6, 10, 12, 15, 20 or 30 launches give one sequence this long.
constexpr unsigned sequenceLength = 60;
/// A graph costs about as much to build as its launches do twice over.
constexpr unsigned repeatsBeforeGraph = 2;
constexpr size_t maxSequences = 64;

static void submitOne(Handle function, bool startsEarly, uint64_t *words,
                      size_t numWords, Handle stream) {
  const auto &geometry = *reinterpret_cast<const abi::Geometry *>(
      words + numWords - abi::geometryWords);
  LaunchAttribute early{LaunchAttribute::programmaticSerialization, {1}};
  LaunchConfig config{{},     {},     unsigned(geometry.sharedBytes),
                      stream, &early, startsEarly};
  for (int axis = 0; axis < 3; ++axis) {
    config.grid[axis] = geometry.grid[axis];
    config.block[axis] = geometry.block[axis];
  }
  size_t bytes = numWords * sizeof(uint64_t);
  constexpr uintptr_t end = 0, bufferPointer = 1, bufferSize = 2;
  uintptr_t extra[] = {bufferPointer, uintptr_t(words), bufferSize,
                       uintptr_t(&bytes), end};
  driver().check(driver().launch(&config, function, nullptr,
                                 reinterpret_cast<void **>(extra)),
                 "launch the kernel");
}

void Batcher::submit(Sequence &sequence, Handle stream, bool mayStartEarly) {
  for (size_t at = 0; at < sequence.size(); at += 3 + sequence[at + 2])
    submitOne(reinterpret_cast<Handle>(sequence[at]),
              mayStartEarly && sequence[at + 1], &sequence[at + 3],
              sequence[at + 2], stream);
}

gpu::Owned Batcher::instantiate(Sequence &sequence) {
  // After a failure the stream may still be capturing, so it is not used again.
  gpu::Owned recorder = captureStream
                            ? std::move(captureStream)
                            : driver().makeStream(/*orderedWithDefault=*/false);
  driver().check(driver().beginCapture(recorder.get(), gpu::relaxedCapture),
                 "record a graph");
  Handle graph = nullptr, executable = nullptr;
  try {
    submit(sequence, recorder.get(), driver().startsEarlyInGraphs);
  } catch (...) {
    if (!driver().endCapture(recorder.get(), &graph) && graph)
      driver().destroyGraph(graph);
    throw;
  }
  driver().check(driver().endCapture(recorder.get(), &graph), "record a graph");
  captureStream = std::move(recorder);
  Result result = driver().instantiateGraph(&executable, graph, 0);
  gpu::Owned owned(result ? nullptr : executable, {driver().destroyExecutable});
  driver().check(driver().destroyGraph(graph), "free a graph");
  driver().check(result, "build a graph");
  return owned;
}

void Batcher::launch(Handle function, bool startsEarly, uint64_t *words,
                     unsigned numWords, bool mayHold) {
  if (!mayHold) {
    flush();
    return submitOne(function, startsEarly, words, numWords, stream);
  }
  if (holder != std::this_thread::get_id())
    flush();
  holder = std::this_thread::get_id();
  held.insert(held.end(), {uint64_t(function), startsEarly, numWords});
  held.insert(held.end(), words, words + numWords);
  if (++numHeld == sequenceLength)
    flush();
}

void Batcher::flush() {
  if (held.empty())
    return;
  Sequence sequence = std::exchange(held, {});
  held.reserve(sequence.size());
  if (std::exchange(numHeld, 0) < 4)
    return submit(sequence, stream);
  auto graph = graphs.find(sequence);
  if (graph == graphs.end()) {
    // Sequences that never recur must not pile up, so only a hash is kept.
    size_t hash = std::hash<std::string_view>()(
        {reinterpret_cast<char *>(sequence.data()),
         sequence.size() * sizeof(uint64_t)});
    if (times.size() == maxSequences && !times.count(hash))
      times.clear();
    if (++times[hash] < repeatsBeforeGraph)
      return submit(sequence, stream);
    times.erase(hash);
    if (graphs.size() == maxSequences)
      dropGraphs();
    gpu::Owned executable = instantiate(sequence);
    graph = graphs.emplace(std::move(sequence), std::move(executable)).first;
  }
  driver().check(driver().launchGraph(graph->second.get(), stream),
                 "launch a graph");
}

void Batcher::discard() {
  if (holder != std::this_thread::get_id())
    return;
  held.clear();
  numHeld = 0;
}

void Batcher::dropGraphs() {
  // The driver frees a graph that is still running once it has finished.
  graphs.clear();
}
