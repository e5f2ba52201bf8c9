//===- CudaClock.cpp - Timing work with CUDA events -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Cuda/CudaClock.h"

using namespace offloadrt;
using namespace offloadrt::cuda;

/// The driver gives a time as a float, which loses microseconds after a while.
constexpr std::chrono::seconds anchorLife(1);

constexpr const char *action = "time the device";

static Clock::duration getElapsed(const OwnedEvent &from,
                                  const OwnedEvent &to) {
  float milliseconds = 0;
  check(driver().elapsedTime(&milliseconds, from.get(), to.get()), action);
  return std::chrono::round<Clock::duration>(
      std::chrono::duration<double, std::milli>(milliseconds));
}

namespace {

class EventTimer final : public Timer {
public:
  EventTimer(std::shared_ptr<const DeviceClock::Anchor> anchor, Handle stream)
      : anchor(std::move(anchor)), stream(stream) {
    check(driver().recordEvent(start.get(), stream), action);
  }

  void stop() override {
    check(driver().recordEvent(end.get(), stream), action);
  }

  bool hasFinished() override { return hasHappened(end); }

  Interval read() override {
    check(driver().waitEvent(end.get()), action);
    return {anchor->time + getElapsed(anchor->event, start),
            getElapsed(start, end)};
  }

private:
  std::shared_ptr<const DeviceClock::Anchor> anchor;
  Handle stream;
  OwnedEvent start = createEvent(/*isTimed=*/true),
             end = createEvent(/*isTimed=*/true);
};

} // namespace

std::shared_ptr<const DeviceClock::Anchor> DeviceClock::getAnchor() {
  std::lock_guard lock(mutex);
  if (anchor && Clock::now() < anchor->time + anchorLife)
    return anchor;
  if (!idle)
    idle = createStream(/*orderedWithDefault=*/false);
  OwnedEvent event = createEvent(/*isTimed=*/true);
  check(driver().recordEvent(event.get(), idle.get()), action);
  check(driver().waitEvent(event.get()), action);
  anchor = std::make_shared<Anchor>(Anchor{std::move(event), Clock::now()});
  return anchor;
}

std::unique_ptr<Timer> DeviceClock::startTimer(Handle stream) {
  return std::make_unique<EventTimer>(getAnchor(), stream);
}
