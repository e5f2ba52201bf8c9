//===- Backend.h - What each kind of device must do -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_BACKEND_H
#define OFFLOAD_LIB_RUNTIME_BACKEND_H

#include "Runtime/ABI.h"

#include <memory>
#include <string>

namespace offloadrt {

/// Rows of bytes at the same pitch on the host and on the device.
struct Copy {
  char *host, *device;
  int64_t width, rows, pitch;
};

/// One device, with one in-order queue. Its caller holds the device's lock.
/// Failures are thrown as `Error`.
class Backend {
public:
  virtual ~Backend() = default;

  /// Bracket every use, for a backend with state in the calling thread.
  virtual void enter() {}
  virtual void leave() {}

  /// Whether kernels work on the host's own buffers.
  virtual bool sharesHostMemory() const { return false; }
  virtual int64_t getMemorySize() const = 0;

  /// Returns memory aligned to 256 bytes, or null if there is too little.
  virtual char *allocate(int64_t bytes) = 0;
  virtual void deallocate(char *memory) = 0;
  /// Called on memory whose contents have become undefined.
  virtual void poison(char * /*memory*/, int64_t /*bytes*/) {}

  /// Has read the host's bytes when it returns. `unused` says that no queued
  /// work touches the destination, so the copy need not wait its turn.
  virtual void copyToDevice(const Copy &copy, bool unused) = 0;
  /// Has written the host's bytes when it returns.
  virtual void copyFromDevice(const Copy &copy) = 0;
  virtual void copyWithinDevice(char *to, const char *from, int64_t bytes) = 0;

  /// Queues a kernel, loading its module if need be. If `mayHold`, it may keep
  /// the launch back until its next call of another kind, or `flush`.
  virtual void launch(const abi::Call &call, uint64_t *words, bool mayHold) = 0;
  virtual void flush() {}
  virtual void wait() {}
  virtual void unload(const abi::Module &module) = 0;

  /// Readies the queue for work that other code adds, and returns its handle.
  virtual void *shareQueue() { return nullptr; }
  /// Order this queue and another's, at their present ends.
  virtual void runAfter(void * /*other*/) {}
  virtual void runBefore(void * /*other*/) {}
};

inline abi::Geometry &getGeometry(const abi::Call &call, uint64_t *words) {
  return *reinterpret_cast<abi::Geometry *>(words + call.numWords -
                                            abi::geometryWords);
}

std::unique_ptr<Backend> createHostBackend(bool discrete);
bool hostCanRun(const abi::Module &module);

std::unique_ptr<Backend> createCudaBackend(int index);
bool cudaCanRun(const abi::Module &module, int index);
/// Returns 0, and says why, if the driver is missing or finds no device.
int countCudaDevices(std::string &whyNone);

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_BACKEND_H
