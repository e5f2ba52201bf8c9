//===- Queue.h - A stream, and the state of its kernels ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_CORE_QUEUE_H
#define OFFLOAD_LIB_RUNTIME_CORE_QUEUE_H

#include "Runtime/Core/Backend.h"
#include "Runtime/Core/Error.h"

#include <atomic>
#include <list>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <vector>

namespace offloadrt {

class Profile;

/// Device memory for an `abi::State` and the scratch memory after it. It is
/// used again rather than freed, since freeing waits for the whole device.
class StatePool {
public:
  struct Memory {
    char *address;
    int64_t size;
  };

  explicit StatePool(Backend &backend) : backend(backend) {}

  /// Its state is clear. The address is null if the device has too little.
  Memory take(int64_t bytes);
  /// No queued work touches it.
  void give(Memory memory);

private:
  Backend &backend;
  std::mutex mutex;
  std::vector<Memory> spare;
};

/// Our own stream, one of the caller's, or one capture. It owns the scratch
/// memory, tickets and fault words of its launches.
///
/// Hold `mutex` to call a method. Only a thread that holds the device's lock
/// may hold two queues' locks.
class Queue {
public:
  Queue(std::unique_ptr<Stream> stream, Backend &backend, StatePool &states,
        bool captures)
      : stream(std::move(stream)), captures(captures), backend(backend),
        states(states) {}

  /// A fault of this launch will spare what was written before `number`.
  void launch(const abi::Call &call, uint64_t *words, uint64_t number,
              bool mayHold, abi::Hook *sanitizer, Profile *profile);

  /// Waits, and throws the fault of a kernel that `thread` launched.
  void wait(std::thread::id thread = std::this_thread::get_id());
  /// Does that only if such a kernel may have failed a check.
  void settle(std::thread::id thread = std::this_thread::get_id());
  bool isUnsettled(std::thread::id thread = std::this_thread::get_id());
  /// Takes the faults that no running call will report. It does not touch the
  /// stream, which may be gone. A capture's graphs must have finished.
  void collectFaults(std::vector<Error> &faults);
  /// Waits for what it has queued, and gives up its memory.
  void retire(std::vector<Error> &faults);

  /// Blames a fault that the hardware reported on the launches in flight.
  void attribute(Error &error);
  /// Some of the calls that it has seen are about to be unloaded.
  void forgetCalls();

  /// Numbers an operation, about to be queued, on memory of the runtime's.
  uint64_t beginUse();
  /// Needs no lock.
  bool hasFinished(uint64_t use) const { return use <= finished; }
  void noteIdle();
  /// Brings the stream's mark up to date.
  void mark();

  std::recursive_mutex mutex;
  const std::unique_ptr<Stream> stream;
  const bool captures;
  /// How many calls run on it.
  std::atomic<int> numCalls = 0;

private:
  /// A fault leaves a ticket part-way, so each thread that launches kernels
  /// with checks has a state to itself until it has looked at it.
  struct Ledger {
    /// The last is in use. Queued kernels may have the others.
    std::vector<StatePool::Memory> memories;
    std::optional<std::thread::id> owner;
    /// Whether a running call will look at it.
    bool isWatched = false;
    /// The number of the first run of each launch.
    std::unordered_map<const abi::Call *, uint64_t> suspects;

    void close() {
      owner.reset();
      suspects.clear();
    }
  };

  Ledger *findLedger(std::optional<std::thread::id> owner);
  char *getState(Ledger &ledger, int64_t scratchBytes);
  std::optional<Error> takeFault(Ledger &ledger);

  Backend &backend;
  StatePool &states;
  Ledger unchecked;
  std::list<Ledger> ledgers;
  uint64_t queued = 0, marked = 0;
  std::atomic<uint64_t> finished = 0;
  /// The distinct launches since the last wait, up to a few; the latest last.
  std::vector<const abi::Call *> inFlight;
};

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_CORE_QUEUE_H
