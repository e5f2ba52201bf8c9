//===- GpuStaging.cpp - Fast copies of pageable memory --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Gpu/GpuStaging.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <sched.h>
#include <thread>
#include <utility>

using namespace offloadrt::gpu;

constexpr int64_t slotBytes = 1 << 20, minChunk = 128 << 10;
constexpr int maxLanes = 8;
/// Copies come in groups, so a thread stays awake this long after one.
constexpr std::chrono::microseconds linger(200);

Staging::Staging(const Driver &driver, Handle context)
    : driver(driver), context(context) {
  cpu_set_t cpus;
  int available =
      sched_getaffinity(0, sizeof cpus, &cpus) ? 1 : CPU_COUNT(&cpus);
  int64_t lanes = std::clamp(available / 2, 1, maxLanes);
  memory = driver.makePinned(2 * lanes * slotBytes);
  for (int64_t i = 0; i < 2 * lanes; ++i)
    slots.push_back({memory.get() + i * slotBytes, driver.makeEvent()});
  for (unsigned lane = 1; lane < lanes; ++lane)
    std::thread([this, lane] { serve(lane); }).detach();
}

void Staging::toDevice(char *device, char *host, int64_t bytes, Handle stream) {
  run({true, Footprint::contiguous(int64_t(host), int64_t(host + bytes)),
       device, bytes, 0, stream});
}

void Staging::fromDevice(const Footprint &host, char *device, Handle stream) {
  run({false, host, device, host.end() - host.begin, 0, stream});
}

void Staging::run(Job next) {
  // After a failure, a slot's event may not speak for its last copy.
  if (isInDoubt)
    driver.check(driver.waitContext(), "wait for the device");
  isInDoubt = false;
  next.chunk = std::clamp(next.bytes / int64_t(slots.size()) & ~int64_t(4095),
                          minChunk, slotBytes);
  std::unique_lock lock(mutex);
  job = next;
  cursor = 0;
  open = true;
  ++generation;
  lock.unlock();
  wake.notify_all();
  // The caller works too, and does not wait for threads that wake too late.
  work(0);
  lock.lock();
  open = false;
  lock.unlock();
  while (working)
    std::this_thread::yield();
  isInDoubt = bool(failure);
  if (failure)
    std::rethrow_exception(std::exchange(failure, nullptr));
}

void Staging::serve(unsigned lane) {
  for (uint64_t served = 0;;) {
    auto until = std::chrono::steady_clock::now() + linger;
    while (generation == served && std::chrono::steady_clock::now() < until) {
    }
    std::unique_lock lock(mutex);
    wake.wait(lock, [&] { return generation != served; });
    served = generation;
    if (!open)
      continue;
    ++working;
    lock.unlock();
    work(lane);
    --working;
  }
}

void Staging::work(unsigned lane) {
  try {
    driver.check(driver.setContext(context), "select the device");
    int mode = relaxedCapture;
    driver.check(driver.exchangeCaptureMode(&mode), "select the device");
    Slot *pair = &slots[size_t(2) * lane];
    job.toDevice ? upload(pair) : download(pair);
  } catch (...) {
    std::lock_guard lock(mutex);
    failure = std::current_exception();
  }
}

void Staging::upload(Slot *pair) {
  for (int64_t at; (at = cursor.fetch_add(job.chunk)) < job.bytes;
       std::swap(pair[0], pair[1])) {
    int64_t bytes = std::min(job.chunk, job.bytes - at);
    driver.check(driver.waitEvent(pair->done.get()), "copy to the device");
    std::memcpy(pair->memory, reinterpret_cast<char *>(job.host.begin + at),
                bytes);
    driver.check(
        driver.copyToDevice(job.device + at, pair->memory, bytes, job.stream),
        "copy to the device");
    driver.check(driver.recordEvent(pair->done.get(), job.stream),
                 "copy to the device");
  }
}

void Staging::download(Slot *pair) {
  auto sizeAt = [&](int64_t at) { return std::min(job.chunk, job.bytes - at); };
  for (int64_t inFlight = job.bytes;; std::swap(pair[0], pair[1])) {
    int64_t at = cursor.fetch_add(job.chunk);
    if (at < job.bytes) {
      // An upload on another stream may still be reading the slot.
      driver.check(driver.waitEvent(pair[0].done.get()),
                   "copy from the device");
      driver.check(driver.copyFromDevice(pair[0].memory, job.device + at,
                                         sizeAt(at), job.stream),
                   "copy from the device");
      driver.check(driver.recordEvent(pair[0].done.get(), job.stream),
                   "copy from the device");
    }
    if (inFlight < job.bytes) {
      driver.check(driver.waitEvent(pair[1].done.get()),
                   "copy from the device");
      int64_t low = job.host.begin + inFlight;
      job.host.forEachRunBetween(
          low, low + sizeAt(inFlight), [&](int64_t to, int64_t bytes) {
            std::memcpy(reinterpret_cast<char *>(to),
                        pair[1].memory + (to - low), bytes);
          });
    }
    if (at >= job.bytes)
      return;
    inFlight = at;
  }
}
