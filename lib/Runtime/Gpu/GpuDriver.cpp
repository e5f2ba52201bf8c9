//===- GpuDriver.cpp - What GPUs' drivers have in common ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Gpu/GpuDriver.h"

#include "Runtime/Core/Error.h"

using namespace offloadrt;
using namespace offloadrt::gpu;

bool Driver::isFault(Result result) const {
  return result == illegalAddress || result == launchTimeout ||
         result == assertion || result == launchFailed;
}

void Driver::failWith(Result result, const char *action) const {
  if (isFault(result))
    fail(OffloadErrorFault, describe(result));
  fail(result == outOfMemory ? OffloadErrorMemory : OffloadErrorDevice,
       "cannot ", action, ": ", describe(result));
}

int Driver::getDevice(int index) const {
  int device = 0;
  check(deviceGet(&device, index), "open the device");
  return device;
}

int Driver::getAttribute(int device, int attribute) const {
  int value = 0;
  check(deviceAttribute(&value, attribute, device), "query the device");
  return value;
}

Owned Driver::makeStream(bool orderedWithDefault) const {
  Handle stream = nullptr;
  check(createStream(&stream, orderedWithDefault ? 0 : nonBlockingStream),
        "create a stream");
  return {stream, {destroyStream}};
}

Owned Driver::makeEvent(bool isTimed) const {
  Handle event = nullptr;
  check(createEvent(&event, isTimed ? 0 : untimedEvent), "create an event");
  return {event, {destroyEvent}};
}

bool Driver::hasHappened(const Owned &event) const {
  Result result = queryEvent(event.get());
  if (result != notReady)
    check(result, "query the device");
  return !result;
}

PinnedMemory Driver::makePinned(size_t bytes) const {
  char *memory = nullptr;
  check(allocatePinned(&memory, bytes, 0), "allocate a staging buffer");
  return {memory, {deallocatePinned}};
}

std::optional<uint64_t> Driver::findCapture(Handle stream) const {
  int status = 0;
  uint64_t id = 0;
  check(getCapture(stream, &status, &id, nullptr, nullptr, nullptr),
        "query the caller's stream");
  if (status > activeCapture)
    fail(OffloadErrorInvalid,
         "the stream is in a capture that an earlier error has spoiled");
  return status ? std::optional(id) : std::nullopt;
}
