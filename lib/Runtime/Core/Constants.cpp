//===- Constants.cpp - Modules' constants on a device ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/Constants.h"

using namespace offloadrt;

Constants::Binding::Binding(Constants &constants, const abi::Call &call,
                            Footprint *footprints, uint64_t *words) {
  if (constants.device.backend->sharesHostMemory())
    return;
  for (unsigned i = 0; i < call.numBuffers; ++i) {
    if (!(call.buffers[i].flags & abi::Buffer::Constant) ||
        footprints[i].empty())
      continue;
    if (char *copy = constants.find(call, footprints[i])) {
      uint64_t &word = words[call.buffers[i].word];
      addresses.emplace_back(&word,
                             word + uint64_t(copy) - footprints[i].begin);
      footprints[i].width = 0;
    }
  }
}

void Constants::Binding::bind() const {
  for (auto [word, address] : addresses)
    *word = address;
}

char *Constants::find(const abi::Call &call, const Footprint &footprint) {
  // A copy keeps the host's alignment, up to the widest access that a GPU
  // makes.
  int64_t skew = footprint.begin % 16,
          bytes = footprint.end() - footprint.begin;
  std::pair span(footprint.begin, footprint.end());
  auto &own = copies[call.module];
  if (auto known = own.find(span); known != own.end())
    return known->second.memory + skew;
  // They cannot be evicted, so they leave room for all that can.
  if (device.queue->captures ||
      totalBytes + bytes > device.backend->getMemorySize() / 2)
    return nullptr;
  MemoryPool::Block block = device.pool.allocate(skew + bytes, *device.queue);
  if (!block.memory)
    return nullptr;
  try {
    device.copyIn(ByteSet(footprint), block,
                  int64_t(block.memory) + skew - footprint.begin, call);
    // From now on any queue may read it, in any order.
    device.queue->mark();
    device.queue->stream->waitForMark();
  } catch (const Error &) {
    device.pool.release(block);
    throw;
  }
  totalBytes += block.size;
  own[span] = block;
  return block.memory + skew;
}

void Constants::forget(const abi::Module &module) {
  auto own = copies.extract(&module);
  if (!own)
    return;
  // A caller's graph may still read them, and so may its streams.
  if (device.hasCaptures())
    return;
  device.backend->waitForAll();
  for (auto &[span, block] : own.mapped()) {
    totalBytes -= block.size;
    device.pool.release(block);
  }
}
