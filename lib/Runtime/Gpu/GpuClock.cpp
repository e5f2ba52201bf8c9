//===- GpuClock.cpp - Timing work with events -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Gpu/GpuClock.h"

using namespace offloadrt;
using namespace offloadrt::gpu;

/// The driver gives a time as a float, which loses microseconds after a while.
constexpr std::chrono::seconds anchorLife(1);

constexpr const char *action = "time the device";

static Clock::duration getElapsed(const Driver &driver, const Owned &from,
                                  const Owned &to) {
  float milliseconds = 0;
  driver.check(driver.elapsedTime(&milliseconds, from.get(), to.get()), action);
  return std::chrono::round<Clock::duration>(
      std::chrono::duration<double, std::milli>(milliseconds));
}

namespace {

class EventTimer final : public Timer {
public:
  EventTimer(const Driver &driver,
             std::shared_ptr<const DeviceClock::Anchor> anchor, Handle stream)
      : driver(driver), anchor(std::move(anchor)), stream(stream) {
    driver.check(driver.recordEvent(start.get(), stream), action);
  }

  void stop() override {
    driver.check(driver.recordEvent(end.get(), stream), action);
  }

  bool hasFinished() override { return driver.hasHappened(end); }

  Interval read() override {
    driver.check(driver.waitEvent(end.get()), action);
    return {anchor->time + getElapsed(driver, anchor->event, start),
            getElapsed(driver, start, end)};
  }

private:
  const Driver &driver;
  std::shared_ptr<const DeviceClock::Anchor> anchor;
  Handle stream;
  Owned start = driver.makeEvent(/*isTimed=*/true),
        end = driver.makeEvent(/*isTimed=*/true);
};

} // namespace

std::shared_ptr<const DeviceClock::Anchor> DeviceClock::getAnchor() {
  std::lock_guard lock(mutex);
  if (anchor && Clock::now() < anchor->time + anchorLife)
    return anchor;
  if (!idle)
    idle = driver.makeStream(/*orderedWithDefault=*/false);
  Owned event = driver.makeEvent(/*isTimed=*/true);
  driver.check(driver.recordEvent(event.get(), idle.get()), action);
  driver.check(driver.waitEvent(event.get()), action);
  anchor = std::make_shared<Anchor>(Anchor{std::move(event), Clock::now()});
  return anchor;
}

std::unique_ptr<Timer> DeviceClock::startTimer(Handle stream) {
  return std::make_unique<EventTimer>(driver, getAnchor(), stream);
}
