//===- Target.cpp - An op's device and buffers ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/Target.h"

#include <algorithm>
#include <utility>

using namespace offloadrt;

Footprint *offloadrt::measureAll(const abi::Call &call, const uint64_t *words) {
  // An exit handler may call after this thread's destructors have run.
  static thread_local std::vector<Footprint> *storage;
  if (!storage) {
    static thread_local struct Owner {
      ~Owner() { delete std::exchange(storage, nullptr); }
    } owner;
    storage = new std::vector<Footprint>();
  }
  std::vector<Footprint> &footprints = *storage;
  if (footprints.size() < call.numBuffers)
    footprints.resize(call.numBuffers);
  for (unsigned i = 0; i < call.numBuffers; ++i)
    if (const char *problem = measure(call.buffers[i], words, footprints[i]))
      fail(OffloadErrorInvalid, call.buffers[i].name, " ", problem);
  return footprints.data();
}

void offloadrt::joinCaller(Scope &scope, OpenDevice &open) {
  Backend::Use use(*open.device.backend);
  scope.queue = open.device.findQueue(scope.stream);
  scope.lender = &open;
  if (scope.queue->captures && scope.hasHostArrays)
    fail(OffloadErrorInvalid,
         "a call that takes or returns a host array cannot be captured; pass "
         "arrays that are on the device");
}

/// Lent memory needs no transfer, so residency takes it for empty.
static void hideLent(Scope &scope, OpenDevice &open, const abi::Call &call,
                     Footprint *footprints) {
  if (!scope.lender &&
      &open == &Platform::get().open(call.module, abi::selectedDevice))
    joinCaller(scope, open);
  for (unsigned i = 0; i < call.numBuffers; ++i) {
    if (footprints[i].empty() || !scope.isLent(footprints[i].begin))
      continue;
    if (&open != scope.lender || call.flags & abi::Call::Sanitized)
      fail(OffloadErrorInvalid, call.buffers[i].name, " is in the memory of ",
           scope.device, ", which ",
           &open != scope.lender ? "another device" : "the sanitizer",
           " cannot use");
    if (call.buffers[i].flags & abi::Buffer::Written)
      scope.verdicts.forget(footprints[i]);
    footprints[i].width = 0;
  }
}

Target offloadrt::findTarget(const abi::Call &call, int64_t index,
                             uint64_t *words, Purpose purpose) {
  Footprint *footprints = measureAll(call, words);
  unsigned first = 0, second = 0;
  if (purpose == Purpose::Launch && findAlias(call, footprints, first, second))
    fail(OffloadErrorInvalid, call.buffers[first].name,
         " shares elements with ", call.buffers[second].name, " [no-alias]");
  OpenDevice &open = Platform::get().open(call.module, index);
  Scope *scope = Scope::get();
  if (!scope || !scope->device)
    return {open, footprints, false};
  hideLent(*scope, open, call, footprints);
  bool isAllLent = std::all_of(footprints, footprints + call.numBuffers,
                               std::mem_fn(&Footprint::empty));
  scope->usesHostMemory |= !isAllLent;
  return {open, footprints, isAllLent};
}
