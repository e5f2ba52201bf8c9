//===- CudaQueue.cpp - Launches, one by one or as graphs ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/CudaQueue.h"

#include <string_view>
#include <utility>

using namespace offloadrt;
using namespace offloadrt::cuda;

/// Loops of 1 to 6, 10, 12, 15, 20 or 30 launches give one sequence this long.
constexpr unsigned sequenceLength = 60;
/// A graph costs about as much to build as its launches do three times over.
constexpr unsigned repeatsBeforeGraph = 3;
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
  check(driver().launch(&config, function, nullptr,
                        reinterpret_cast<void **>(extra)),
        "launch the kernel");
}

void Queue::submit(Sequence &sequence, Handle stream) {
  for (size_t at = 0; at < sequence.size(); at += 3 + sequence[at + 2])
    submitOne(reinterpret_cast<Handle>(sequence[at]), sequence[at + 1],
              &sequence[at + 3], sequence[at + 2], stream);
}

Handle Queue::instantiate(Sequence &sequence) {
  if (!captureStream)
    captureStream = createStream(/*orderedWithDefault=*/false);
  constexpr int relaxed = 2;
  check(driver().beginCapture(captureStream, relaxed), "record a graph");
  Handle graph = nullptr, executable = nullptr;
  try {
    submit(sequence, captureStream);
  } catch (...) {
    driver().endCapture(captureStream, &graph);
    throw;
  }
  check(driver().endCapture(captureStream, &graph), "record a graph");
  Result result = driver().instantiateGraph(&executable, graph, 0);
  check(driver().destroyGraph(graph), "free a graph");
  check(result, "build a graph");
  return executable;
}

void Queue::launch(Handle function, bool startsEarly, uint64_t *words,
                   unsigned numWords, bool mayHold) {
  if (!mayHold) {
    flush();
    return submitOne(function, startsEarly, words, numWords, stream);
  }
  held.insert(held.end(), {uint64_t(function), startsEarly, numWords});
  held.insert(held.end(), words, words + numWords);
  if (++numHeld == sequenceLength)
    flush();
}

void Queue::flush() {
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
    Handle executable = instantiate(sequence);
    graph = graphs.emplace(std::move(sequence), executable).first;
  }
  check(driver().launchGraph(graph->second, stream), "launch a graph");
}

void Queue::dropGraphs() {
  // The driver frees a graph that is still running once it has finished.
  for (auto &[sequence, graph] : std::exchange(graphs, {}))
    check(driver().destroyExecutable(graph), "free a graph");
}
