//===- Backend.h - What each device must do ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_CORE_BACKEND_H
#define OFFLOAD_LIB_RUNTIME_CORE_BACKEND_H

#include "ABI/ABI.h"

#include "Runtime/Core/Footprint.h"
#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <tuple>

namespace offloadrt {

/// Rows of bytes at the same pitch on the host and on the device.
struct Copy {
  char *host, *device;
  int64_t width, rows, pitch;
};

using Clock = std::chrono::steady_clock;

struct Interval {
  Clock::time_point start;
  Clock::duration length;
};

/// Times the work that a stream is given until `stop`. It outlives the stream.
class Timer {
public:
  virtual ~Timer() = default;

  virtual void stop() = 0;
  virtual bool hasFinished() = 0;
  /// Waits for the work.
  virtual Interval read() = 0;
};

/// Work that a device does in order. Its caller holds its queue's lock.
/// Failures are thrown as `Error`, here and in `Backend`.
class Stream {
public:
  virtual ~Stream() = default;

  /// Has read the host's bytes when it returns. `unused` says that no queued
  /// work touches the destination, so the copy need not wait its turn.
  virtual void copyToDevice(const Copy &copy, bool unused) = 0;
  /// Has written the host's bytes when it returns.
  virtual void copyFromDevice(const Copy &copy) = 0;
  /// Copies the host's bytes `part` back from `shift` bytes further on, unless
  /// it is better to copy each plane. It may read the gaps too.
  virtual bool gatherFromDevice(const Footprint & /*part*/, int64_t /*shift*/) {
    return false;
  }
  /// Starts a small copy, and gives the place that has its bytes after the next
  /// wait and until the next copy. Null if that would not spare a wait.
  virtual const char *peek(const char * /*device*/, int64_t /*bytes*/) {
    return nullptr;
  }
  virtual void copyWithinDevice(char *to, const char *from, int64_t bytes) = 0;

  /// Queues a kernel, loading its module if need be. If `mayHold`, it may keep
  /// the launch back until its next call of another kind, or `flush`.
  virtual void launch(const abi::Call &call, uint64_t *words, bool mayHold) = 0;
  virtual void flush() {}
  /// Drops this thread's held launches. It alone needs no `Backend::Use`.
  virtual void discard() {}
  virtual void wait() {}
  /// Waits, and says whether a kernel may have left a fault in the state.
  virtual bool waitForVerdict(const char * /*state*/) {
    wait();
    return true;
  }
  /// Drops what it remembers of kernels, since some are about to be unloaded.
  virtual void forgetKernels() {}
  /// Readies it for work that other code adds, and returns its handle.
  virtual void *share() { return nullptr; }

  /// Does the part of a launch that only a kernel's first one needs.
  virtual void load(const abi::Call &call, uint64_t *words) = 0;
  /// Not for a capture.
  virtual std::unique_ptr<Timer> startTimer() = 0;

  /// Notes its present end. A mark outlives a stream that the caller destroys.
  virtual void mark() {}
  virtual bool hasReachedMark() { return true; }
  virtual void waitForMark() {}
  virtual void runAfterMark(Stream & /*other*/) {}

  /// Whether the caller cannot destroy it, so that a mark can be made later.
  virtual bool isPermanent() const { return false; }
  /// Whether only the thread that named it can add to it.
  virtual bool isThreadBound() const { return false; }
  /// For a capture: whether every graph that was made of it is gone.
  virtual bool isGone() const { return false; }
};

/// Tells one of the caller's streams, or one capture on it, from all others.
struct StreamName {
  void *handle;
  uint64_t id;
  bool captures;
  /// Whether a new stream may have taken the name of one that was destroyed.
  bool mayBeReused = false;

  bool operator<(const StreamName &other) const {
    return std::tie(id, handle, captures) <
           std::tie(other.id, other.handle, other.captures);
  }
};

/// One device. Any thread may use it.
class Backend {
public:
  virtual ~Backend() = default;

  /// Brackets every use, for a backend with state in the calling thread.
  class Use {
  public:
    explicit Use(Backend &backend) : backend(backend) { backend.enter(*this); }
    Use(const Use &) = delete;
    ~Use() { backend.leave(*this); }

    void *context = nullptr;
    int mode = 0;

  private:
    Backend &backend;
  };

  /// Whether its kernels run on the host's processor, and whether they also
  /// work on the host's own buffers.
  virtual bool isHost() const { return false; }
  virtual bool sharesHostMemory() const { return false; }
  /// The threads among which kernels on the host share their work.
  virtual abi::Team *getTeam() const { return nullptr; }
  virtual int64_t getMemorySize() const = 0;
  /// That of its memory, in bytes a second; 0 if it is unknown.
  virtual double getPeakBandwidth() const { return 0; }

  /// Returns memory aligned to 256 bytes, or null if there is too little.
  virtual char *allocate(int64_t bytes) = 0;
  /// No queued work touches it.
  virtual void deallocate(char *memory) = 0;
  /// Called on memory whose contents have become undefined.
  virtual void poison(char * /*memory*/, int64_t /*bytes*/) {}
  /// Host memory that every device of the kind copies without staging, or null
  /// if there is too little.
  virtual char *allocatePinned(size_t /*bytes*/) { return nullptr; }
  virtual void deallocatePinned(void * /*memory*/) {}
  /// These three have finished when they return, and wait for no stream.
  virtual void upload(char *to, const char *from, int64_t bytes) = 0;
  virtual void clearState(char *state) = 0;
  virtual void readState(abi::State &into, const char *state) = 0;

  virtual std::unique_ptr<Stream> createStream() = 0;
  /// Nothing if the device has no streams but its own.
  virtual std::optional<StreamName> identify(void * /*handle*/) {
    return std::nullopt;
  }
  virtual std::unique_ptr<Stream> borrow(const StreamName & /*name*/) {
    return nullptr;
  }
  /// Waits for the caller's streams and graphs too.
  virtual void waitForAll() {}

  /// The index of the image that it runs. It loads the module, since a driver
  /// may refuse the first choice. It needs no `Use`, and touches no stream.
  virtual uint32_t findImage(const abi::Module &module) = 0;
  /// Our own stream has finished. The code stays while others may run it.
  virtual void unload(const abi::Module &module) = 0;

private:
  virtual void enter(Use & /*use*/) {}
  virtual void leave(Use & /*use*/) noexcept {}
};

inline abi::Geometry &getGeometry(const abi::Call &call, uint64_t *words) {
  return *reinterpret_cast<abi::Geometry *>(words + call.numWords -
                                            abi::geometryWords);
}

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_CORE_BACKEND_H
