//===- Device.cpp - What all kinds of device share ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/Device.h"

#include "Runtime/Core/Scope.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstring>

using namespace offloadrt;

/// Callers can make streams without end, and do not say when one is gone.
constexpr size_t maxBorrowedStreams = 64;

Device::Device(std::string name, std::unique_ptr<Backend> backend, bool trace)
    : name(std::move(name)), backend(std::move(backend)), pool(*this->backend),
      trace(trace), states(*this->backend) {
  Backend::Use use(*this->backend);
  ownQueue = std::make_shared<Queue>(this->backend->createStream(),
                                     *this->backend, states, false);
}

std::shared_ptr<Queue> Device::findQueue(void *handle) {
  std::optional<StreamName> stream = backend->identify(handle);
  if (!stream) {
    ++ownQueue->numCalls;
    return ownQueue;
  }
  std::unique_lock lock(borrowedMutex);
  auto found = borrowed.find(*stream);
  if (found == borrowed.end()) {
    retireQueues();
    auto added = std::make_shared<Queue>(backend->borrow(*stream), *backend,
                                         states, stream->captures);
    found = borrowed.emplace(*stream, Borrowed{added}).first;
  }
  found->second.lastCall = ++numCalls;
  std::shared_ptr<Queue> named = found->second.queue;
  ++named->numCalls;
  lock.unlock();
  // The destroyed stream's kernels may still be using the queue's memory.
  if (stream->mayBeReused) {
    std::lock_guard queueLock(named->mutex);
    try {
      named->stream->runAfterMark(*named->stream);
    } catch (const Error &) {
      --named->numCalls;
      throw;
    }
  }
  return named;
}

/// Drops the captures whose graphs are gone and, if there are too many streams,
/// those that were named longest ago and have finished.
void Device::retireQueues() {
  auto retire = [&](auto entry) {
    std::shared_ptr<Queue> idle = entry->second.queue;
    std::unique_lock lock(idle->mutex, std::try_to_lock);
    if (idle->numCalls || !lock || !idle->stream->hasReachedMark())
      return false;
    idle->retire(lateFaults);
    borrowed.erase(entry);
    return true;
  };
  std::vector<decltype(borrowed)::iterator> streams;
  for (auto next = borrowed.begin(); next != borrowed.end();) {
    auto entry = next++;
    if (entry->second.queue->stream->isPermanent())
      continue;
    if (!entry->first.captures)
      streams.push_back(entry);
    else if (entry->second.queue->stream->isGone())
      retire(entry);
  }
  if (streams.size() < maxBorrowedStreams)
    return;
  std::sort(streams.begin(), streams.end(), [](auto a, auto b) {
    return a->second.lastCall < b->second.lastCall;
  });
  for (size_t i = 0, left = streams.size();
       i < streams.size() && left >= maxBorrowedStreams; ++i)
    left -= retire(streams[i]);
}

std::vector<std::shared_ptr<Queue>> Device::getQueues() {
  std::lock_guard lock(borrowedMutex);
  std::vector<std::shared_ptr<Queue>> all = {ownQueue};
  for (const auto &[stream, entry] : borrowed)
    all.push_back(entry.queue);
  return all;
}

void Device::launch(Queue &on, const abi::Call &call, uint64_t *words,
                    uint64_t number, bool mayHold, abi::Hook *sanitizer) {
  const abi::Geometry &geometry = getGeometry(call, words);
  if (trace)
    std::fprintf(stderr, "%s\n",
                 concat("offload: ", call.location, ": launch ", call.text,
                        " on ", name, " with threads (", geometry.threads[0],
                        ", ", geometry.threads[1], ", ", geometry.threads[2],
                        ")")
                     .c_str());
  statistics.launches.fetch_add(1, std::memory_order_relaxed);
  on.launch(call, words, number, mayHold, sanitizer, profile.get());
}

void Device::waitForAll() {
  std::vector<std::shared_ptr<Queue>> all = getQueues();
  std::vector<Error> faults;
  try {
    {
      std::lock_guard lock(ownQueue->mutex);
      ownQueue->stream->wait();
    }
    if (all.size() > 1)
      backend->waitForAll();
    for (const std::shared_ptr<Queue> &each : all) {
      std::lock_guard lock(each->mutex);
      each->collectFaults(faults);
    }
  } catch (Error &error) {
    for (const std::shared_ptr<Queue> &each : all) {
      std::lock_guard lock(each->mutex);
      each->attribute(error);
    }
    throw;
  }
  std::lock_guard lock(borrowedMutex);
  retireQueues();
  faults.insert(faults.begin(), lateFaults.begin(), lateFaults.end());
  lateFaults.clear();
  if (!faults.empty())
    throw Error(faults.front());
}

void Device::unload(const abi::Module &module) {
  // A fault must not keep the module's calls in our books.
  std::optional<Error> failure;
  for (const std::shared_ptr<Queue> &each : getQueues()) {
    std::lock_guard lock(each->mutex);
    auto attempt = [&](auto &&action) {
      try {
        action();
      } catch (Error &error) {
        each->attribute(error);
        failure = failure.value_or(error);
      }
    };
    if (each == ownQueue)
      attempt([&] { each->wait(); });
    attempt([&] { each->forgetCalls(); });
  }
  backend->unload(module);
  if (failure)
    throw Error(*failure);
}

void Device::markUsed(MemoryPool::Block &block) {
  if (block.queue != queue) {
    if (!block.isUnused()) {
      if (block.queue->captures || queue->captures)
        fail(OffloadErrorInvalid, "a captured call cannot share an array with "
                                  "a call that is not in the capture");
      std::lock_guard lock(block.queue->mutex);
      block.queue->mark();
      queue->stream->runAfterMark(*block.queue->stream);
    }
    block.queue = queue;
  }
  block.lastUse = queue->beginUse();
}

void Device::refuseUnderCapture(const std::string &what) const {
  if (queue->captures)
    fail(OffloadErrorInvalid, "cannot ", what,
         " while the stream is being captured");
}

int64_t Device::copy(const ByteSet &bytes, int64_t shift, bool toDevice,
                     bool unused, const abi::Call &call) {
  int64_t total = 0;
  for (const Footprint &part : bytes)
    total += part.bytes();
  auto copyPlane = [&](int64_t at, int64_t width, int64_t rows, int64_t pitch) {
    Copy plane{reinterpret_cast<char *>(at),
               reinterpret_cast<char *>(at + shift), width, rows, pitch};
    // A copy that overtook the stream's work would escape its timer.
    if (toDevice)
      queue->stream->copyToDevice(plane, unused && !profile);
    else
      queue->stream->copyFromDevice(plane);
  };
  auto copyAll = [&] {
    for (const Footprint &part : bytes)
      if (toDevice || !queue->stream->gatherFromDevice(part, shift))
        part.forEachPlane(copyPlane);
  };
  if (profile)
    profile->copy(*queue->stream, call, toDevice, total, copyAll);
  else
    copyAll();
  traceCopy(total, toDevice, call);
  return total;
}

void Device::traceCopy(int64_t bytes, bool toDevice,
                       const abi::Call &call) const {
  if (trace)
    std::fprintf(stderr, "offload: %s: copy %" PRId64 " bytes %s %s\n",
                 call.location, bytes, toDevice ? "to" : "from", name.c_str());
}

void Device::failToAllocate(int64_t bytes) const {
  fail(OffloadErrorMemory, "out of memory on ", name, ": cannot allocate ",
       bytes, " bytes");
}

MemoryPool::Block Device::snapshot(int64_t begin, int64_t end,
                                   const abi::Call &call) {
  int64_t skew = begin % alignment, bytes = end - begin;
  MemoryPool::Block block =
      pool.allocate(skew + bytes, *queue, queue->captures);
  if (!block.memory)
    return block;
  try {
    if (queue->captures) {
      backend->upload(block.memory + skew, reinterpret_cast<char *>(begin),
                      bytes);
      traceCopy(bytes, /*toDevice=*/true, call);
      statistics.toDeviceBytes += bytes;
    } else {
      copyIn(ByteSet(Footprint::contiguous(begin, end)), block,
             int64_t(block.memory) + skew - begin, call);
      queue->mark();
      queue->stream->waitForMark();
    }
  } catch (const Error &) {
    pool.release(block);
    throw;
  }
  return {block.memory, block.size, nullptr};
}

/// The graph keeps what the host has computed, as it does a kernel's scalars.
void Device::copyInGraph(const Footprint &part, int64_t shift,
                         const abi::Call &call) {
  MemoryPool::Block kept = snapshot(part.begin, part.end(), call);
  if (!kept.memory)
    failToAllocate(part.end() - part.begin);
  pool.setAside(kept, {queue});
  char *first = kept.memory + part.begin % alignment;
  part.forEachPlane(
      [&](int64_t at, int64_t width, int64_t rows, int64_t pitch) {
        for (; rows--; at += pitch)
          queue->stream->copyWithinDevice(reinterpret_cast<char *>(at + shift),
                                          first + (at - part.begin), width);
      });
}

void Device::copyIn(const ByteSet &bytes, MemoryPool::Block &block,
                    int64_t shift, const abi::Call &call) {
  if (bytes.empty() || backend->sharesHostMemory())
    return;
  if (queue->captures && Scope::get()->results) {
    markUsed(block);
    for (const Footprint &part : bytes)
      copyInGraph(part, shift, call);
    return;
  }
  refuseUnderCapture("copy an array to the device");
  bool unused = block.isUnused();
  markUsed(block);
  statistics.toDeviceBytes +=
      copy(bytes, shift, /*toDevice=*/true, unused, call);
}

const char *Device::peek(const ByteSet &bytes, MemoryPool::Block &block,
                         int64_t shift) {
  const Footprint &part = *bytes.begin();
  if (backend->isHost() || profile || !queue->isUnsettled() ||
      std::next(bytes.begin()) != bytes.end() || part.rank)
    return nullptr;
  markUsed(block);
  return queue->stream->peek(reinterpret_cast<char *>(part.begin + shift),
                             part.width);
}

void Device::copyOut(const ByteSet &bytes, MemoryPool::Block &block,
                     int64_t shift, const abi::Call &call, const char *peeked) {
  if (peeked) {
    const Footprint &part = *bytes.begin();
    std::memcpy(reinterpret_cast<char *>(part.begin), peeked, part.width);
    traceCopy(part.width, /*toDevice=*/false, call);
    statistics.fromDeviceBytes += part.width;
    return;
  }
  if (bytes.empty() || backend->sharesHostMemory())
    return;
  refuseUnderCapture("copy an array to the host");
  markUsed(block);
  statistics.fromDeviceBytes +=
      copy(bytes, shift, /*toDevice=*/false, /*unused=*/false, call);
  queue->noteIdle();
}
