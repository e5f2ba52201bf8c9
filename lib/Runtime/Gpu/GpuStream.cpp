//===- GpuStream.cpp - Copies on one of a GPU's streams -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Gpu/GpuStream.h"

#include <cstring>

using namespace offloadrt;
using namespace offloadrt::gpu;

/// Below this, waking the staging threads costs more than they save.
constexpr int64_t minStagedBytes = 4 << 20;

/// Up to this, a copy back through a buffer of ours costs less than the
/// driver's own.
constexpr int64_t maxBouncedBytes = 256 << 10;

void GpuStream::copyToDevice(const Copy &copy, bool unused) {
  flush();
  bool overtakes = unused && busy && owned;
  if (overtakes && !uploads) {
    uploaded = driver.makeEvent();
    uploads = driver.makeStream(/*orderedWithDefault=*/false);
  }
  Handle on = overtakes ? uploads.get() : stream;
  bool pinned = driver.isPinned(copy.host);
  if (copy.width >= minStagedBytes && !pinned)
    for (int64_t at = 0; at < copy.rows * copy.pitch; at += copy.pitch)
      getStaging().toDevice(copy.device + at, copy.host + at, copy.width, on);
  else
    copyDirectly(copy, /*toDevice=*/true, on);
  // The driver has read pageable memory by now, but not pinned memory.
  if (pinned) {
    driver.check(driver.waitStream(on), "copy to the device");
  } else if (overtakes) {
    driver.check(driver.recordEvent(uploaded.get(), on), "order two streams");
    runAfter(uploaded);
  }
}

const char *GpuStream::peek(const char *device, int64_t bytes) {
  if (bytes > maxBouncedBytes)
    return nullptr;
  flush();
  if (!shared.bounce)
    shared.bounce = driver.makePinned(maxBouncedBytes);
  driver.check(
      driver.copyFromDevice(shared.bounce.get(), device, bytes, stream),
      "copy from the device");
  return shared.bounce.get();
}

void GpuStream::copyFromDevice(const Copy &copy) {
  if (const char *bytes =
          copy.rows == 1 ? peek(copy.device, copy.width) : nullptr) {
    wait();
    std::memcpy(copy.host, bytes, copy.width);
    return;
  }
  flush();
  if (copy.width >= minStagedBytes && !driver.isPinned(copy.host))
    for (int64_t at = 0; at < copy.rows * copy.pitch; at += copy.pitch)
      getStaging().fromDevice(
          Footprint::contiguous(int64_t(copy.host + at),
                                int64_t(copy.host + at + copy.width)),
          copy.device + at, stream);
  else
    copyDirectly(copy, /*toDevice=*/false, stream);
  wait();
}

bool GpuStream::gatherFromDevice(const Footprint &part, int64_t shift) {
  // Each plane would cost a call of the driver, and a wait.
  constexpr int64_t manyPlanes = 16;
  int64_t span = part.end() - part.begin;
  if (!part.rank || part.bytes() < span / 2 ||
      (part.bytes() / part.width / part.dims[0].count < manyPlanes &&
       (span < minStagedBytes ||
        driver.isPinned(reinterpret_cast<char *>(part.begin)))))
    return false;
  flush();
  getStaging().fromDevice(part, reinterpret_cast<char *>(part.begin + shift),
                          stream);
  wait();
  return true;
}

void GpuStream::copyWithinDevice(char *to, const char *from, int64_t bytes) {
  flush();
  driver.check(driver.copyWithin(to, from, bytes, stream),
               "copy on the device");
}

void GpuStream::launch(const abi::Call &call, uint64_t *words, bool mayHold) {
  submit(call, find(call, words), words, mayHold);
  busy = true;
}

void GpuStream::wait() {
  flush();
  driver.check(driver.waitStream(stream), "wait for the device");
  busy = false;
}

bool GpuStream::waitForVerdict(const char *state) {
  // Another thread's kernels must not hold this one up.
  std::unique_lock lock(shared.verdictMutex, std::try_to_lock);
  if (!lock)
    return Stream::waitForVerdict(state);
  decltype(abi::State::faulted) faulted = 0;
  if (!shared.verdict)
    shared.verdict = driver.makePinned(sizeof faulted);
  flush();
  driver.check(driver.copyFromDevice(shared.verdict.get(),
                                     state + offsetof(abi::State, faulted),
                                     sizeof faulted, stream),
               "wait for the device");
  wait();
  std::memcpy(&faulted, shared.verdict.get(), sizeof faulted);
  return faulted;
}

void *GpuStream::share() {
  flush();
  busy = true;
  return stream;
}

std::unique_ptr<Timer> GpuStream::startTimer() {
  flush();
  return shared.clock.startTimer(stream);
}

void GpuStream::mark() {
  flush();
  if (!end)
    end = driver.makeEvent();
  driver.check(driver.recordEvent(end.get(), stream), "order two streams");
}

void GpuStream::waitForMark() {
  if (end)
    driver.check(driver.waitEvent(end.get()), "wait for the device");
}

void GpuStream::runAfterMark(Stream &other) {
  flush();
  if (const Owned &mark = static_cast<GpuStream &>(other).end)
    runAfter(mark);
}

Modules::Function GpuStream::find(const abi::Call &call, uint64_t *words) {
  return shared.modules->find(call, getGeometry(call, words).sharedBytes,
                              !owned, capture);
}

void GpuStream::runAfter(const Owned &event) {
  driver.check(driver.streamAfterEvent(stream, event.get(), 0),
               "order two streams");
}

void GpuStream::copyDirectly(const Copy &copy, bool toDevice, Handle on) const {
  const char *action = toDevice ? "copy to the device" : "copy from the device";
  if (copy.rows > 1 && copy.pitch <= shared.maxPitch)
    return driver.check(driver.copyRows(copy, toDevice, on), action);
  for (int64_t at = 0; at < copy.rows * copy.pitch; at += copy.pitch) {
    char *host = copy.host + at, *remote = copy.device + at;
    driver.check(toDevice ? driver.copyToDevice(remote, host, copy.width, on)
                          : driver.copyFromDevice(host, remote, copy.width, on),
                 action);
  }
}

Staging &GpuStream::getStaging() {
  if (!shared.staging)
    shared.staging = new Staging(driver, shared.context);
  return *shared.staging;
}
