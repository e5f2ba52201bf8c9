//===- CudaStream.cpp - Copies and launches on one CUDA stream ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Cuda/CudaStream.h"

#include "Runtime/Core/Error.h"

#include <cstring>

using namespace offloadrt;
using namespace offloadrt::cuda;

/// Below this, waking the staging threads costs more than they save.
constexpr int64_t minStagedBytes = 4 << 20;

/// Up to this, a copy back through a buffer of ours costs less than the
/// driver's own.
constexpr int64_t maxBouncedBytes = 256 << 10;

/// The handles that stand for the default stream, and for the thread's own.
constexpr uintptr_t legacyStream = 1, threadStream = 2;

static bool isPinned(const void *host) {
  int memoryTypeAttribute = 2;
  unsigned type = 0;
  void *results[] = {&type};
  check(driver().pointerAttributes(1, &memoryTypeAttribute, results, host),
        "query a pointer");
  return type != 0;
}

namespace {

class CudaStream final : public Stream {
public:
  CudaStream(Shared &shared, Handle stream, OwnedStream owned,
             CaptureEnd capture)
      : shared(shared), stream(stream), owned(std::move(owned)),
        capture(std::move(capture)), batcher(stream) {}

  void copyToDevice(const Copy &copy, bool unused) override {
    flush();
    bool overtakes = unused && busy && owned;
    if (overtakes && !uploads) {
      uploaded = createEvent();
      uploads = createStream(/*orderedWithDefault=*/false);
    }
    Handle on = overtakes ? uploads.get() : stream;
    bool pinned = isPinned(copy.host);
    if (copy.width >= minStagedBytes && !pinned)
      for (int64_t at = 0; at < copy.rows * copy.pitch; at += copy.pitch)
        getStaging().toDevice(copy.device + at, copy.host + at, copy.width, on);
    else
      copyDirectly(copy, /*toDevice=*/true, on);
    // The driver has read pageable memory by now, but not pinned memory.
    if (pinned) {
      check(driver().waitStream(on), "copy to the device");
    } else if (overtakes) {
      check(driver().recordEvent(uploaded.get(), on), "order two streams");
      runAfter(uploaded);
    }
  }

  void copyFromDevice(const Copy &copy) override {
    flush();
    if (copy.rows == 1 && copy.width <= maxBouncedBytes) {
      if (!shared.bounce)
        shared.bounce = allocatePinned(maxBouncedBytes);
      copyDirectly(
          {shared.bounce.get(), copy.device, copy.width, 1, copy.width},
          /*toDevice=*/false, stream);
      wait();
      std::memcpy(copy.host, shared.bounce.get(), copy.width);
      return;
    }
    if (copy.width >= minStagedBytes && !isPinned(copy.host))
      for (int64_t at = 0; at < copy.rows * copy.pitch; at += copy.pitch)
        getStaging().fromDevice(copy.host + at, copy.device + at, copy.width,
                                stream);
    else
      copyDirectly(copy, /*toDevice=*/false, stream);
    wait();
  }

  void copyWithinDevice(char *to, const char *from, int64_t bytes) override {
    flush();
    check(driver().copyWithin(to, from, bytes, stream), "copy on the device");
  }

  void launch(const abi::Call &call, uint64_t *words, bool mayHold) override {
    Modules::Function function = find(call, words);
    bool early = function.waitsByItself &&
                 call.flags & abi::Call::StartsEarly &&
                 (!capture || driver().startsEarlyInGraphs);
    batcher.launch(function.handle, early, words, call.numWords, mayHold);
    busy = true;
  }

  void flush() override { batcher.flush(); }
  void discard() override { batcher.discard(); }

  void wait() override {
    flush();
    check(driver().waitStream(stream), "wait for the device");
    busy = false;
  }

  void forgetKernels() override { batcher.dropGraphs(); }

  void *share() override {
    flush();
    busy = true;
    return stream;
  }

  void load(const abi::Call &call, uint64_t *words) override {
    find(call, words);
  }

  std::unique_ptr<Timer> startTimer() override {
    flush();
    return shared.clock.startTimer(stream);
  }

  void mark() override {
    flush();
    if (!end)
      end = createEvent();
    check(driver().recordEvent(end.get(), stream), "order two streams");
  }

  bool hasReachedMark() override { return !end || hasHappened(end); }

  void waitForMark() override {
    if (end)
      check(driver().waitEvent(end.get()), "wait for the device");
  }

  void runAfterMark(Stream &other) override {
    flush();
    if (const OwnedEvent &mark = static_cast<CudaStream &>(other).end)
      runAfter(mark);
  }

  bool isPermanent() const override {
    return uintptr_t(stream) == legacyStream;
  }
  bool isThreadBound() const override {
    return uintptr_t(stream) == threadStream;
  }
  bool isGone() const override { return capture && *capture; }

private:
  Modules::Function find(const abi::Call &call, uint64_t *words) {
    return shared.modules.find(call, getGeometry(call, words).sharedBytes,
                               !owned, capture);
  }

  void runAfter(const OwnedEvent &event) {
    check(driver().streamAfterEvent(stream, event.get(), 0),
          "order two streams");
  }

  void copyDirectly(const Copy &copy, bool toDevice, Handle on) const {
    const char *action =
        toDevice ? "copy to the device" : "copy from the device";
    if (copy.rows > 1 && copy.pitch <= shared.maxPitch) {
      using Side = Memcpy2D::Side;
      auto pitch = size_t(copy.pitch);
      Side host{0, 0, Side::Host, copy.host, nullptr, nullptr, pitch};
      Side remote{0, 0, Side::Device, nullptr, copy.device, nullptr, pitch};
      Memcpy2D rows{toDevice ? host : remote, toDevice ? remote : host,
                    size_t(copy.width), size_t(copy.rows)};
      return check(driver().copyRows(&rows, on), action);
    }
    for (int64_t at = 0; at < copy.rows * copy.pitch; at += copy.pitch) {
      char *host = copy.host + at, *remote = copy.device + at;
      check(toDevice ? driver().copyToDevice(remote, host, copy.width, on)
                     : driver().copyFromDevice(host, remote, copy.width, on),
            action);
    }
  }

  Staging &getStaging() {
    if (!shared.staging)
      shared.staging = new Staging(shared.context);
    return *shared.staging;
  }

  Shared &shared;
  Handle stream;
  OwnedStream owned, uploads;
  OwnedEvent uploaded, end;
  CaptureEnd capture;
  Batcher batcher;
  /// Whether kernels may be running.
  bool busy = false;
};

} // namespace

std::unique_ptr<Stream> cuda::createOwnStream(Shared &shared) {
  OwnedStream owned = createStream(/*orderedWithDefault=*/true);
  Handle stream = owned.get();
  return std::make_unique<CudaStream>(shared, stream, std::move(owned),
                                      nullptr);
}

StreamName cuda::identifyStream(Handle stream) {
  // It is never destroyed, and never captured.
  if (uintptr_t(stream) <= legacyStream)
    return {reinterpret_cast<Handle>(legacyStream), 0, false};
  constexpr int active = 1;
  int status = 0;
  uint64_t id = 0;
  check(driver().getCapture(stream, &status, &id, nullptr, nullptr, nullptr),
        "query the caller's stream");
  if (status > active)
    fail(OffloadErrorInvalid,
         "the stream is in a capture that an earlier error has spoiled");
  if (!status)
    check(driver().getStreamId(stream, &id), "query the caller's stream");
  return {stream, id, status == active};
}

/// Has the graph that the stream is recording say when it is gone.
static CaptureEnd watchCapture(Handle stream) {
  int status = 0;
  Handle graph = nullptr, object = nullptr;
  check(driver().getCapture(stream, &status, nullptr, &graph, nullptr, nullptr),
        "query the caller's stream");
  auto end = std::make_shared<std::atomic<bool>>(false);
  auto held = std::make_unique<CaptureEnd>(end);
  constexpr unsigned noDestructorSync = 1, move = 1;
  check(driver().createUserObject(
            &object, held.get(),
            [](void *data) {
              **std::unique_ptr<CaptureEnd>(static_cast<CaptureEnd *>(data)) =
                  true;
            },
            1, noDestructorSync),
        "join the capture");
  (void)held.release(); // NOLINT(bugprone-unused-return-value)
  if (Result result = driver().giveUserObject(graph, object, 1, move)) {
    driver().releaseUserObject(object, 1);
    failWith(result, "join the capture");
  }
  return end;
}

std::unique_ptr<Stream> cuda::borrowStream(Shared &shared,
                                           const StreamName &name) {
  return std::make_unique<CudaStream>(shared, name.handle, nullptr,
                                      name.captures ? watchCapture(name.handle)
                                                    : nullptr);
}
