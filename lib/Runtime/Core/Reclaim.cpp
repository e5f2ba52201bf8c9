//===- Reclaim.cpp - Giving buffers back to the host ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/Reclaim.h"

#include "Runtime/Core/Fresh.h"
#include "Runtime/Core/Target.h"

#include <utility>

using namespace offloadrt;

bool offloadrt::mayHaveCached() {
  const Scope *scope = Scope::get();
  return !scope || !scope->device || scope->usesHostMemory;
}

void offloadRtFresh(const abi::Call *call, int64_t, uint64_t *words) {
  if (Footprint footprint; !measure(call->buffers[0], words, footprint))
    FreshSpans::get().add(footprint.begin, footprint.end());
}

/// Forgets what is known of the bytes that the host is about to write or free.
static void expectHostWrites(const abi::Call &call, const uint64_t *words) {
  FreshSpans &fresh = FreshSpans::get();
  Scope *scope = Scope::get();
  if (fresh.empty() && (!scope || scope->verdicts.empty()))
    return;
  bool mayBeAny = call.numBuffers == 0;
  for (unsigned i = 0; i < call.numBuffers; ++i) {
    if (call.buffers[i].flags == abi::Buffer::CopyOut)
      continue;
    Footprint footprint;
    mayBeAny = measure(call.buffers[i], words, footprint);
    if (mayBeAny)
      break;
    fresh.take(footprint.begin, footprint.end());
    if (scope)
      scope->verdicts.forget(footprint);
  }
  if (mayBeAny)
    fresh.clear();
  if (mayBeAny && scope)
    scope->verdicts.clear();
}

static void reclaim(const abi::Call &call, const uint64_t *words) {
  if (!mayHaveCached())
    return;
  // A failure cuts an attempt short, but nothing may stay cached.
  bool isDone = false;
  for (int attempt = 0; attempt < 2 && !isDone; ++attempt)
    guard(call.location, [&] {
      const Footprint *footprints = measureAll(call, words);
      Platform::get().forEachUsed([&](OpenDevice &open) {
        open.use([&](Device &, Residency &residency) {
          residency.reclaim(call, footprints);
        });
      });
      isDone = true;
    });
  if (!isDone)
    Platform::get().forEachUsed(std::mem_fn(&OpenDevice::abandonCached));
}

void offloadRtReclaim(const abi::Call *call, int64_t, uint64_t *words) {
  expectHostWrites(*call, words);
  reclaim(*call, words);
}

void offloadrt::reclaimElsewhere(const abi::Call *call, int64_t index) {
  static thread_local int64_t previous = abi::selectedDevice;
  if (index == abi::usualDevice)
    index = abi::selectedDevice;
  if (std::exchange(previous, index) != index)
    reclaim({call->module, call->location, "", nullptr, 0, 0, 0, 0}, nullptr);
}
