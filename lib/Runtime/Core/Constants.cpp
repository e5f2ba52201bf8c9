//===- Constants.cpp - Modules' constants on a device ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/Constants.h"

#include <algorithm>

using namespace offloadrt;

Constants::Constants(Device &device) : device(device) {
  device.pool.onShortage = [this] { evict(); };
}

Constants::Binding::Binding(Constants &constants, Residency &residency,
                            const abi::Call &call, Footprint *footprints,
                            uint64_t *words)
    : constants(constants) {
  // The sanitizer must see every buffer that a kernel may touch.
  if (constants.device.backend->sharesHostMemory() ||
      call.flags & abi::Call::Sanitized)
    return;
  for (unsigned i = 0; i < call.numBuffers; ++i) {
    Footprint &footprint = footprints[i];
    if (!(call.buffers[i].flags & abi::Buffer::Constant) || footprint.empty())
      continue;
    Copy *copy = constants.find(residency, call, footprint);
    if (!copy)
      continue;
    uint64_t &word = words[call.buffers[i].word];
    char *first = copy->block.memory + footprint.begin % Device::alignment;
    all.push_back({std::unique_ptr<Copy, Unbind>(copy), &word,
                   word + uint64_t(first) - footprint.begin});
    copy->isBound = true;
    footprint.width = 0;
  }
}

void Constants::Binding::bind() const {
  for (const Bound &bound : all) {
    *bound.word = bound.address;
    constants.noteReader(*bound.copy);
  }
}

Constants::Copy *Constants::find(Residency &residency, const abi::Call &call,
                                 const Footprint &footprint) {
  std::pair span(footprint.begin, footprint.end());
  auto &own = copies[call.module];
  if (auto known = own.find(span); known != own.end())
    return &known->second;
  // Leave room for other libraries, which cannot evict them.
  if (totalBytes + span.second - span.first >
          device.backend->getMemorySize() / 2 ||
      residency.countHolds(footprint))
    return nullptr;
  MemoryPool::Block block = device.snapshot(span.first, span.second, call);
  if (!block.memory)
    return nullptr;
  totalBytes += block.size;
  return &(own[span] = {block, {}});
}

void Constants::noteReader(Copy &copy) {
  auto &readers = copy.readers;
  readers.erase(std::remove_if(readers.begin(), readers.end(),
                               [&](const auto &reader) {
                                 return reader.first == device.queue ||
                                        reader.first->hasFinished(
                                            reader.second);
                               }),
                readers.end());
  readers.emplace_back(device.queue, device.queue->beginUse());
}

void Constants::drop(Copy &copy) {
  totalBytes -= copy.block.size;
  std::vector<std::shared_ptr<Queue>> captures;
  int numBusy = 0;
  for (const auto &[queue, use] : copy.readers) {
    if (queue->hasFinished(use))
      continue;
    copy.block.queue = queue;
    ++numBusy;
    if (queue->captures)
      captures.push_back(queue);
  }
  if (numBusy != 1 || !captures.empty())
    copy.block.queue = numBusy ? nullptr : device.ownQueue;
  device.pool.setAside(copy.block, std::move(captures));
}

void Constants::evict() {
  for (auto &[module, own] : copies) {
    for (auto next = own.begin(); next != own.end();) {
      Copy &copy = next->second;
      bool stays = copy.isBound;
      for (const auto &[queue, use] : copy.readers) {
        stays |= queue->captures && !queue->stream->isGone();
        // No wait covers a launch that another thread holds back.
        std::lock_guard lock(queue->mutex);
        queue->stream->flush();
      }
      if (!stays)
        drop(copy);
      next = stays ? std::next(next) : own.erase(next);
    }
  }
}

bool Constants::forget(const abi::Module &module) {
  auto own = copies.extract(&module);
  if (!own)
    return false;
  for (auto &[span, copy] : own.mapped())
    drop(copy);
  return true;
}
