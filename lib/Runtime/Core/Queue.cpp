//===- Queue.cpp - A stream, and the state of its kernels -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/Queue.h"

#include "Runtime/Core/Profile.h"
#include "Runtime/Core/Scope.h"

#include <algorithm>
#include <cstring>
#include <utility>

using namespace offloadrt;

constexpr size_t maxInFlight = 8;

StatePool::Memory StatePool::take(int64_t bytes) {
  int64_t size = 16 << 10;
  while (size < bytes)
    size *= 2;
  Memory memory{nullptr, size};
  {
    std::lock_guard lock(mutex);
    auto found = std::find_if(spare.begin(), spare.end(),
                              [&](Memory each) { return each.size == size; });
    if (found != spare.end()) {
      memory = *found;
      spare.erase(found);
    }
  }
  if (!memory.address && !(memory.address = backend.allocate(size)))
    return memory;
  try {
    backend.clearState(memory.address);
  } catch (const Error &) {
    give(memory);
    throw;
  }
  return memory;
}

void StatePool::give(Memory memory) {
  std::lock_guard lock(mutex);
  spare.push_back(memory);
}

Queue::Ledger *Queue::findLedger(std::optional<std::thread::id> owner) {
  for (Ledger &ledger : ledgers)
    if (ledger.owner == owner)
      return &ledger;
  return nullptr;
}

char *Queue::getState(Ledger &ledger, int64_t scratchBytes) {
  int64_t needed = int64_t(sizeof(abi::State)) + scratchBytes;
  if (ledger.memories.empty() || ledger.memories.back().size < needed) {
    StatePool::Memory memory = states.take(needed);
    if (!memory.address)
      fail(OffloadErrorMemory, "out of memory: cannot allocate ", needed,
           " bytes of scratch memory");
    ledger.memories.push_back(memory);
  }
  beginUse();
  return ledger.memories.back().address;
}

void Queue::launch(const abi::Call &call, uint64_t *words, uint64_t number,
                   bool mayHold, abi::Hook *sanitizer, Profile *profile) {
  abi::Geometry &geometry = getGeometry(call, words);
  Ledger *ledger = geometry.state ? &unchecked : nullptr;
  // CPU code also checks its divisions.
  bool mayFault = backend.isHost() || call.flags & abi::Call::MayFault;
  std::thread::id self = std::this_thread::get_id();
  if (mayFault && !(ledger = findLedger(self)) &&
      !(ledger = findLedger(std::nullopt)))
    ledger = &ledgers.emplace_back();
  char *state = ledger ? getState(*ledger, int64_t(geometry.state)) : nullptr;
  geometry.state = uint64_t(state);
  if (backend.isHost())
    reinterpret_cast<abi::State *>(state)->hook =
        sanitizer ? reinterpret_cast<void *>(sanitizer)
                  : reinterpret_cast<void *>(backend.getTeam());
  if (mayFault) {
    const Scope *scope = Scope::get();
    ledger->owner = self;
    ledger->isWatched = scope && !scope->defersFaults && !captures;
    ledger->suspects.try_emplace(&call, number);
  }

  bool prints = call.flags & abi::Call::Prints;
  if (prints)
    std::fflush(stdout);
  if (profile)
    profile->launch(*stream, captures, call, words);
  else
    stream->launch(call, words,
                   mayHold && !captures && !stream->isThreadBound());
  if (inFlight.empty() || inFlight.back() != &call) {
    auto earlier = std::find(inFlight.begin(), inFlight.end(), &call);
    if (earlier != inFlight.end() || inFlight.size() == maxInFlight)
      inFlight.erase(earlier != inFlight.end() ? earlier : inFlight.begin());
    inFlight.push_back(&call);
  }
  // In place, the host could see a failed kernel's output without waiting.
  if (prints || backend.sharesHostMemory())
    wait();
}

/// The ledger's kernels have finished.
std::optional<Error> Queue::takeFault(Ledger &ledger) {
  std::optional<Error> fault;
  for (StatePool::Memory memory : ledger.memories) {
    abi::State record;
    backend.readState(record, memory.address);
    if (!record.faulted)
      continue;
    backend.clearState(memory.address);
    if (fault)
      continue;
    const char *message = record.text + std::strlen(record.text) + 1;
    fault = Error{OffloadErrorFault, substitute(message, record.values),
                  record.text};
    std::optional<uint64_t> first;
    for (auto [call, number] : ledger.suspects)
      if (record.faulted ==
          abi::getFaultCode(call->module->kernelSymbols[call->kernel]))
        first = std::min(first.value_or(number), number);
    fault->firstSuspect = first.value_or(0);
  }
  // A graph can run again.
  if (captures)
    return fault;
  for (; ledger.memories.size() > 1;
       ledger.memories.erase(ledger.memories.begin()))
    states.give(ledger.memories.front());
  ledger.close();
  return fault;
}

bool Queue::isUnsettled(std::thread::id thread) {
  return !captures && findLedger(thread);
}

void Queue::settle(std::thread::id thread) {
  if (isUnsettled(thread))
    wait(thread);
}

void Queue::wait(std::thread::id thread) {
  if (captures)
    return;
  Ledger *ledger = findLedger(thread);
  bool isClear = false;
  if (ledger && ledger->memories.size() == 1)
    isClear = !stream->waitForVerdict(ledger->memories[0].address);
  else
    stream->wait();
  noteIdle();
  if (isClear)
    ledger->close();
  else if (std::optional<Error> fault =
               ledger ? takeFault(*ledger) : std::nullopt)
    throw Error(*fault);
}

void Queue::collectFaults(std::vector<Error> &faults) {
  for (Ledger &ledger : ledgers) {
    if (!ledger.owner ||
        (ledger.isWatched && ledger.owner != std::this_thread::get_id()))
      continue;
    mark();
    stream->waitForMark();
    if (std::optional<Error> fault = takeFault(ledger))
      faults.push_back(*fault);
  }
}

void Queue::retire(std::vector<Error> &faults) {
  for (Ledger &ledger : ledgers)
    ledger.isWatched = false;
  collectFaults(faults);
  stream->waitForMark();
  ledgers.push_back(std::exchange(unchecked, {}));
  for (const Ledger &ledger : std::exchange(ledgers, {}))
    for (StatePool::Memory memory : ledger.memories)
      states.give(memory);
  finished = queued;
}

void Queue::attribute(Error &error) {
  if (error.kind != OffloadErrorFault || !error.location.empty() ||
      inFlight.empty())
    return;
  const abi::Call &last = *inFlight.back();
  inFlight.pop_back();
  std::string others;
  for (const abi::Call *call : std::exchange(inFlight, {}))
    others += concat(" or '", call->text, "' (", call->location, ")");
  error.location = last.location;
  error.message =
      concat("kernel '", last.text, "'", others, " faulted: ", error.message);
}

void Queue::forgetCalls() {
  inFlight.clear();
  for (Ledger &ledger : ledgers)
    ledger.suspects.clear();
  stream->forgetKernels();
}

uint64_t Queue::beginUse() { return ++queued; }

void Queue::noteIdle() {
  finished = queued;
  inFlight.clear();
}

void Queue::mark() {
  if (marked != queued && !hasFinished(queued) && !captures)
    stream->mark();
  marked = queued;
}
