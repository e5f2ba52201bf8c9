//===- Device.cpp - A device's queue, with its bookkeeping ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Device.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <utility>

using namespace offloadrt;

constexpr size_t maxInFlight = 8;

Device::Device(std::string name, std::unique_ptr<Backend> backend, bool trace)
    : name(std::move(name)), backend(std::move(backend)), pool(*this->backend),
      trace(trace), isHost(this->name.rfind("cuda", 0) != 0) {}

template <typename Visit>
static int64_t forEachCopy(const ByteSet &bytes, int64_t shift, Visit visit) {
  int64_t total = 0;
  for (const Footprint &part : bytes) {
    part.forEachPlane(
        [&](int64_t at, int64_t width, int64_t rows, int64_t pitch) {
          visit(Copy{reinterpret_cast<char *>(at),
                     reinterpret_cast<char *>(at + shift), width, rows, pitch});
        });
    total += part.bytes();
  }
  return total;
}

void Device::traceCopy(const char *direction, int64_t bytes,
                       const abi::Call &call) {
  if (trace)
    std::fprintf(stderr, "offload: %s: copy %" PRId64 " bytes %s %s\n",
                 call.location, bytes, direction, name.c_str());
}

void Device::copyIn(const ByteSet &bytes, MemoryPool::Block &block,
                    int64_t shift, const abi::Call &call) {
  if (bytes.empty() || backend->sharesHostMemory())
    return;
  bool unused = block.lastUse <= finished;
  markUsed(block);
  int64_t total = forEachCopy(bytes, shift, [&](const Copy &copy) {
    backend->copyToDevice(copy, unused);
  });
  statistics.toDeviceBytes += total;
  traceCopy("to", total, call);
}

void Device::copyOut(const ByteSet &bytes, int64_t shift,
                     const abi::Call &call) {
  if (bytes.empty() || backend->sharesHostMemory())
    return;
  // A failed kernel's output must not reach the host.
  settle();
  int64_t total = forEachCopy(
      bytes, shift, [&](const Copy &copy) { backend->copyFromDevice(copy); });
  finished = queued;
  inFlight.clear();
  statistics.fromDeviceBytes += total;
  traceCopy("from", total, call);
}

void Device::clearState() {
  constexpr int64_t bytes = offsetof(abi::State, text);
  char zeros[bytes] = {};
  markUsed(state);
  backend->copyToDevice({zeros, state.memory, bytes, 1, bytes}, false);
}

char *Device::getState(int64_t scratchBytes) {
  int64_t needed = int64_t(sizeof(abi::State)) + scratchBytes;
  if (needed <= state.size)
    return state.memory;
  if (state.memory) {
    wait();
    pool.release(std::exchange(state, {}));
  }
  MemoryPool::Block block = pool.allocate(std::max<int64_t>(needed, 64 << 10));
  if (!block.memory)
    fail(OffloadErrorMemory, "out of memory on ", name, ": cannot allocate ",
         needed, " bytes of scratch memory");
  state = block;
  clearState();
  return state.memory;
}

void Device::launch(const abi::Call &call, uint64_t *words, bool mayHold,
                    abi::Hook *sanitizer) {
  abi::Geometry &geometry = getGeometry(call, words);
  geometry.state = uint64_t(getState(int64_t(geometry.state)));
  // Only a CPU has sanitized code.
  if (sanitizer && isHost)
    reinterpret_cast<abi::State *>(state.memory)->sanitizer =
        reinterpret_cast<void *>(sanitizer);
  if (trace)
    std::fprintf(stderr, "%s\n",
                 concat("offload: ", call.location, ": launch ", call.text,
                        " on ", name, " with threads (", geometry.threads[0],
                        ", ", geometry.threads[1], ", ", geometry.threads[2],
                        ")")
                     .c_str());
  bool prints = call.flags & abi::Call::Prints;
  if (prints)
    std::fflush(stdout);
  // CPU code also checks its divisions.
  bool mayFault = isHost || call.flags & abi::Call::MayFault;
  if (mayFault && mayHaveFaulted && suspect != Scope::get())
    wait();
  backend->launch(call, words, mayHold);
  ++statistics.launches;
  if (mayFault) {
    suspects.try_emplace(&call, statistics.launches - 1);
    mayHaveFaulted = true;
    suspect = Scope::get();
  }
  if (inFlight.empty() || inFlight.back() != &call) {
    auto earlier = std::find(inFlight.begin(), inFlight.end(), &call);
    if (earlier != inFlight.end() || inFlight.size() == maxInFlight)
      inFlight.erase(earlier != inFlight.end() ? earlier : inFlight.begin());
    inFlight.push_back(&call);
  }
  // In place, the host could see a failed kernel's output without waiting.
  if (prints || (mayHaveFaulted && backend->sharesHostMemory()))
    wait();
}

void Device::settle() {
  if (isUnsettled())
    wait();
}

void Device::readFault(
    const std::unordered_map<const abi::Call *, uint64_t> &among) {
  abi::State record;
  constexpr int64_t bytes = sizeof record;
  backend->copyFromDevice(
      {reinterpret_cast<char *>(&record), state.memory, bytes, 1, bytes});
  if (!record.faulted)
    return;
  clearState();
  const char *message = record.text + std::strlen(record.text) + 1;
  uint64_t first = UINT64_MAX;
  for (auto [call, number] : among)
    if (record.faulted ==
        abi::getFaultCode(call->module->kernelSymbols[call->kernel]))
      first = std::min(first, number);
  keptFaults.emplace(
      suspect, Error{OffloadErrorFault, substitute(message, record.values),
                     record.text, first == UINT64_MAX ? 0 : first});
}

void Device::wait() {
  bool suspected = std::exchange(mayHaveFaulted, false);
  auto among = std::exchange(suspects, {});
  backend->wait();
  finished = queued;
  inFlight.clear();
  if (suspected)
    readFault(among);
  if (auto kept = keptFaults.extract(Scope::get()))
    throw Error(kept.mapped());
}

void Device::attribute(Error &error) {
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
